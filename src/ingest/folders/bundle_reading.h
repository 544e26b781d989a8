/* Reads one bundle's files, and reduces what has work at once, so that few traces are ever in memory. */
#ifndef KG_INGEST_FOLDERS_BUNDLE_READING_H
#define KG_INGEST_FOLDERS_BUNDLE_READING_H

#include "ingest/folders/part.h"
#include "ingest/folders/views.h"
#include "ingest/load.h"

#define KG_TOTALS_ONLY_LAUNCHES 400000

/* Zeroed means empty. */
typedef struct {
    kg_parts parts;
    kg_traces without_work;  /* counters, devices, API calls or nothing; a neighbour may want them */
    kg_strs passed_over;     /* files that are not traces */
    kg_error *first_unknown; /* why the first of those is none */
} kg_bundle_content;

kg_status kg_read_bundle(const kg_bundle *bundle, const kg_load_options *options, kg_bundle_content *content,
                         kg_error *err);
/* Adds the trace as a part. It takes the trace, also when it fails. */
kg_status kg_add_part(kg_bundle_content *content, const kg_bundle *bundle, kg_trace *trace,
                      const kg_load_options *options, kg_error *err);
/* Frees the content, and leaves it zeroed. */
void kg_bundle_content_free(kg_bundle_content *content);

#endif
