/* What profilers put into the names of files. A name only groups files; the format comes from the content. */
#ifndef KG_INGEST_FOLDERS_FILE_NAMES_H
#define KG_INGEST_FOLDERS_FILE_NAMES_H

#include "base/buffer.h"

/* Without its last slash; empty for a bare name. */
kg_str kg_folder_of(kg_str path);
/* The file's name without the extension of its compression. */
kg_str kg_unpacked_name(kg_str path);
/* Adds what the files of one recording share: "results" and "123" are not told apart by ".hip_stats.csv"
 * or "_kernel_trace.csv". */
void kg_add_stem(kg_buf *stem, kg_str path);
/* Adds the file's name without its digits, which repeat runs and ranks have in common. */
void kg_add_name_pattern(kg_buf *pattern, kg_str path);

/* Each gives KG_UNKNOWN where the name has no such number. */
int64_t kg_rank_in_name(kg_str name);
int64_t kg_process_in_name(kg_str path);
int64_t kg_last_number_in_name(kg_str path);

/* What `perf record --threads` writes: one recording, in the files data, data.0 and so on. */
bool kg_is_perf_folder(const char *path);
/* Such as "pmc_3". */
bool kg_names_a_counter_pass(kg_str name);
/* Such as "run2", "b" or a date, as opposed to a host. */
bool kg_names_a_repeat(kg_str name);
/* A file that a profiler always writes beside its trace, and that holds no times. */
bool kg_is_companion(kg_str path);

#endif
