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
/* Compiled code: one cubin, code object or compressed bundle once unpacked, and a code object's note. */
#define KG_MAX_IMAGE_BYTES ((1u << 31) - 1)
#define KG_MAX_KERNEL_METADATA_BYTES (128u << 20)
#define KG_MAX_BUILD_FILES 1000000
/* Past this much machine code in a build, further kernels have a fingerprint but no listing. */
#define KG_MAX_KEPT_CODE_BYTES (64u << 20)
/* Keeps every difference of two stamps, and every sum of durations, within 64 bits. */
#define KG_MAX_TIME_NS (INT64_MAX / 4)

#endif
