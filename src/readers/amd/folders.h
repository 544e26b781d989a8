/* The folders that Omniperf and Omnitrace write, under these names and their later ones. */
#ifndef KG_READERS_AMD_FOLDERS_H
#define KG_READERS_AMD_FOLDERS_H

#include "readers/reader.h"

/* What rocprof's formats have in common, in a kg_input_format. */
#define KG_ROCPROF_FORMAT .vendor = KG_AMD, .per_process = true, .process_prefix = "results_"

extern const kg_folder_layout kg_omniperf_folder, kg_omnitrace_folder;

#endif
