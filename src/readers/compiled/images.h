/* An image is the machine code of one translation unit for one architecture: an ELF file for the device. */
#ifndef KG_READERS_COMPILED_IMAGES_H
#define KG_READERS_COMPILED_IMAGES_H

#include "model/device_code.h"
#include "readers/compiled/elf_file.h"

/* Takes each kernel, whose text it must copy. */
typedef struct {
    bool with_code;
    kg_status (*take)(void *context, kg_compiled_kernel *kernel, kg_error *err);
    void *context;
} kg_kernel_sink;

/* Both need the symbols read. */
kg_status kg_read_cubin(kg_elf *elf, const kg_kernel_sink *sink, kg_error *err);
kg_status kg_read_code_object(kg_elf *elf, const kg_kernel_sink *sink, kg_error *err);

#endif
