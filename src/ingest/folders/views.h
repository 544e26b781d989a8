/* Files that show the same launches count once: the richest is kept, and the others complete it. */
#ifndef KG_INGEST_FOLDERS_VIEWS_H
#define KG_INGEST_FOLDERS_VIEWS_H

#include "readers/reader.h"

typedef KG_VEC(kg_trace *) kg_traces;

bool kg_is_untimed_counters(const kg_trace *trace);
/* A table of API calls, copies, ranges, counters or devices never has timed kernels. Any other file that
 * has none is a failed capture. */
bool kg_is_side_table(const kg_trace *trace);
/* API calls, copies or ranges. */
bool kg_has_side_events(const kg_trace *trace);

/* Higher is better; 0 for a trace with no work. */
int kg_view_richness(const kg_trace *trace, const kg_folder_layout *layout);
/* Takes the richest trace off a list that is not empty, with its other views, and returns them as one.
 * What remains are other recordings. In a folder of one run, nothing remains. */
kg_trace *kg_take_recording(kg_traces *traces, const kg_folder_layout *layout);

#endif
