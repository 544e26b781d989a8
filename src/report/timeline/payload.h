/* A timeline's marks, packed for its script. assets/timeline-data.js reads them.
 *
 * Base64 of a zlib stream of LEB128 numbers: the quantum in nanoseconds; whether marks are joined; the byte
 * length of the names, then the names, one a line and hottest first; then for each lane and kind of work a
 * count and a column each of starts, lengths and names, and when joined also of launch counts and busy times;
 * then each name's id in the timeline, by which a report's rows refer to it.
 * Times are in quanta. A start is the zigzag-coded distance from the end of the mark before it. */
#ifndef KG_REPORT_TIMELINE_PAYLOAD_H
#define KG_REPORT_TIMELINE_PAYLOAD_H

#include "report/timeline/timeline.h"

/* What was given up to stay within the size. */
typedef struct {
    int64_t quantum;    /* times are rounded to this; 1 is exact */
    int64_t resolution; /* launches within this are joined; 0: none are */
} kg_coarseness;

kg_coarseness kg_write_timeline_payload(const kg_timeline *timeline, size_t most_bytes, kg_buf *out);

#endif
