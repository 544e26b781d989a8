/* Omnitrace and rocprofiler-systems draw hardware counters as curves over time, with no kernel's name. */
#ifndef KG_READERS_PERFETTO_COUNTER_TRACKS_H
#define KG_READERS_PERFETTO_COUNTER_TRACKS_H

#include "readers/perfetto/packets.h"
#include "readers/recorder.h"

typedef struct {
    int64_t time;
    double value;
    uint32_t track;
    bool at_start; /* of its kernel; else it is in the middle */
} kg_counter_sample;

typedef KG_VEC(kg_counter_sample) kg_counter_samples;

/* Keeps the event when it is a sample of a hardware counter. */
void kg_keep_counter_sample(kg_counter_samples *samples, const kg_track_event *event);
/* Gives each sample to the kernel that was running at its time. */
void kg_attribute_counters(kg_counter_samples *samples, const kg_packets *packets, kg_recorder *recorder);

#endif
