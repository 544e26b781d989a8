/* Python's calls, packed into a few bytes each until it is known which of them issued any work. */
#ifndef KG_READERS_CHROME_FRAME_LOG_H
#define KG_READERS_CHROME_FRAME_LOG_H

#include "readers/chrome/frames.h"

/* Zeroed means empty. */
typedef struct {
    KG_VEC(uint8_t) bytes;
    int64_t last_start;
} kg_frame_log;

typedef KG_VEC(int64_t) kg_moments;

void kg_frame_log_add(kg_frame_log *log, uint32_t thread, kg_frame frame);
/* Adds those of another log, with its threads and labels renumbered. */
void kg_frame_log_join(kg_frame_log *log, const kg_frame_log *next, const uint32_t *threads,
                       const uint32_t *labels);
/* Adds to `frames` those that hold one of the moments, which it sorts. */
void kg_frame_log_select(const kg_frame_log *log, kg_moments *moments, kg_frames *frames);

#endif
