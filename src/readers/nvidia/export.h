/* The reports of Nsight Systems and Nsight Compute, which only NVIDIA's own programs can open. */
#ifndef KG_READERS_NVIDIA_EXPORT_H
#define KG_READERS_NVIDIA_EXPORT_H

#include "readers/reader.h"

typedef struct {
    const char *product;
    const char *report_suffix, *export_suffix;
    const char *arguments[8];  /* the program and what precedes the paths; NULL-terminated */
    const char *output_option; /* takes the export's path; NULL when the export is printed */
} kg_exporter;

/* Exports into a temporary folder, and reads that. Without the program, the error gives the command. */
kg_status kg_read_exported(const kg_exporter *exporter, kg_source *in, const kg_read_options *options,
                           kg_trace *to, kg_error *err);

#endif
