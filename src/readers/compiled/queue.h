/* Images wait here, to be unpacked and read on several threads. Their kernels join the build in order. */
#ifndef KG_READERS_COMPILED_QUEUE_H
#define KG_READERS_COMPILED_QUEUE_H

#include <pthread.h>

#include "readers/compiled/binary.h"
#include "readers/compiled/compiled.h"
#include "readers/compiled/unpack.h"

/* What Triton says of a kernel in a file beside it. Zeroed means nothing. */
typedef struct {
    uint32_t shared_bytes, warps;
    char version[32];
} kg_triton_launch;

typedef struct {
    kg_packed packed;
    kg_binary file;
    kg_device_code found;
    kg_intern other_archs;
} kg_queued_image;

typedef struct {
    const kg_compiled_options *options;
    kg_device_code *build;
    kg_triton_launch triton; /* for the images that wait */
    kg_str mapping;          /* whose pages are let go after each batch */
    uint64_t allowance;      /* of bytes that the file may still unpack to */
    uint64_t kernel_count;   /* also those that the build had already */
    kg_intern other_archs;   /* that the options left out */
    KG_VEC(kg_queued_image) images;
    uint64_t stored_bytes, unpacked_bytes; /* of those */
    KG_VEC(kg_unpacker) idle;
    pthread_mutex_t lock;
} kg_image_queue;

/* Spares the unpacking of a cubin whose kernels the options would leave out. */
bool kg_queue_wants_sm(kg_image_queue *queue, unsigned sm);
/* Counts `size` unpacked bytes against the limits. */
kg_status kg_queue_admit(kg_image_queue *queue, const kg_binary *file, const char *at, uint64_t size,
                         kg_error *err);
/* Its bytes, and the file's name, must last until the queue is drained. */
kg_status kg_queue_image(kg_image_queue *queue, const kg_binary *file, kg_packed image, kg_error *err);
/* Reads the images that wait, or after a failure in `status` only drops them. Returns the first failure. */
kg_status kg_queue_drain(kg_image_queue *queue, kg_status status, kg_error *err);
void kg_queue_free(kg_image_queue *queue);

#endif
