/* What images are wrapped in: fat binaries, offload bundles, host objects and archives. */
#ifndef KG_READERS_COMPILED_CONTAINERS_H
#define KG_READERS_COMPILED_CONTAINERS_H

#include "readers/compiled/queue.h"

/* Translation units with no machine code. */
typedef struct {
    uint32_t ptx, bitcode;
} kg_uncompiled;

bool kg_is_container(kg_str head);
/* Reads every image in the file, or the file itself if it is one. Anything else holds none. */
kg_status kg_read_container(kg_image_queue *queue, const kg_binary *file, kg_uncompiled *uncompiled,
                            kg_error *err);
/* Searches all of it for fat binaries that are kept as plain data, as cuFFT's are. */
kg_status kg_read_embedded(kg_image_queue *queue, const kg_binary *file, kg_uncompiled *uncompiled,
                           kg_error *err);

#endif
