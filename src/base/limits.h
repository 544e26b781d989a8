/* The stated limits on input. Each is listed in docs/limits.md. */
#ifndef KG_BASE_LIMITS_H
#define KG_BASE_LIMITS_H

#define KG_MAX_NESTING 64
#define KG_MAX_NAME_BYTES 65536
#define KG_MAX_KERNELS 250000
#define KG_MAX_LAUNCHES 100000000
/* One JSON event, table row or protobuf packet. */
#define KG_MAX_RECORD_BYTES (16u << 20)
/* Unpacked bytes for each packed one, once the output passes KG_EXPANSION_FREE_BYTES. */
#define KG_MAX_EXPANSION 500
#define KG_EXPANSION_FREE_BYTES (256u << 20)
/* Keeps every difference of two stamps, and every sum of durations, within 64 bits. */
#define KG_MAX_TIME_NS (INT64_MAX / 4)

#endif
