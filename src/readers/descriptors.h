/* Questions about formats and file names, answered from the readers' descriptors. A name only groups files;
 * the format comes from the content. */
#ifndef KG_READERS_DESCRIPTORS_H
#define KG_READERS_DESCRIPTORS_H

#include "readers/reader.h"

#define KG_SNAPSHOT_EXTENSIONS ".kgs|.kgsnap|.snapshot|.snap"

/* For an origin's format. Zeroed for one that has nothing to declare. */
const kg_input_format *kg_format_named(kg_str name);
/* NULL for a folder of ordinary files. */
const kg_folder_layout *kg_layout_of_folder(const kg_strs *files);

/* The file's name without the extension of its compression. */
kg_str kg_unpacked_name(kg_str path);
/* And without those of its format, as in "run1.pt.trace.json.gz". */
kg_str kg_file_stem(kg_str path);

typedef enum {
    KG_NAMED_OTHERWISE,
    KG_NAMED_LIKE_A_TRACE, /* other files may have such a name too */
    KG_NAMED_AS_A_TRACE,
    KG_NAMED_AS_A_REPORT /* a trace that only the vendor's program reads */
} kg_naming;

kg_naming kg_naming_of(kg_str path);
/* A word in a file's name that tells the tables of one recording apart. */
bool kg_names_a_table(kg_str word);
/* A file that a profiler always writes beside its trace, and that holds no times. */
bool kg_is_companion(kg_str path);
/* A profiler's raw data, which says nothing new once its export was read. */
bool kg_is_raw_data(kg_str path);
/* The second copy that a profiler writes of its trace. */
bool kg_is_twin(const kg_origin *origin);
/* An entry of a folder that is never read. */
bool kg_is_skipped(kg_str path);

#endif
