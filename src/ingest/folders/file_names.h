/* What profilers put into the names of files. A name only groups files; the format comes from the content. */
#ifndef KG_INGEST_FOLDERS_FILE_NAMES_H
#define KG_INGEST_FOLDERS_FILE_NAMES_H

#include "base/buffer.h"
#include "readers/descriptors.h"

/* Without its last slash; empty for a bare name. */
kg_str kg_folder_of(kg_str path);
/* Adds what the files of one recording share: "results" and "123" are not told apart by ".hip_stats.csv"
 * or "_kernel_trace.csv". */
void kg_add_stem(kg_buf *stem, kg_str path);
/* Adds the file's name without its digits, which repeat runs and ranks have in common. */
void kg_add_name_pattern(kg_buf *pattern, kg_str path);

/* Each gives KG_UNKNOWN where the name has no such number. */
int64_t kg_rank_in_name(kg_str name);
int64_t kg_process_in_name(const kg_origin *origin);
int64_t kg_last_number_in_name(kg_str path);

/* Whether a profiler wrote the whole folder for one run. */
bool kg_is_one_recording(const char *folder);
/* Such as "pmc_3". */
bool kg_names_a_counter_pass(kg_str name);
/* Such as "run2", "b" or a date, as opposed to a host. */
bool kg_names_a_repeat(kg_str name);

#endif
