/* What AMD's profilers say about a slice, in its annotations or else in its track's name. */
#ifndef KG_READERS_PERFETTO_ANNOTATIONS_H
#define KG_READERS_PERFETTO_ANNOTATIONS_H

#include "readers/perfetto/packets.h"
#include "readers/recorder.h"

/* For the event of the last packet. */
kg_queue kg_slice_queue(const kg_packets *packets, kg_kind kind);
kg_shape kg_slice_shape(const kg_track_event *event);
uint64_t kg_slice_correlation(const kg_track_event *event);
/* Omnitrace mixes kernels, copies and barriers. KG_KIND_COUNT for a barrier. */
kg_kind kg_slice_device_kind(const kg_track_event *event);

#endif
