/* GPU kernels out of a build's files, with no vendor's tool. */
#ifndef KG_READERS_COMPILED_COMPILED_H
#define KG_READERS_COMPILED_COMPILED_H

#include "model/device_code.h"
#include "model/notes.h"

/* Zero means the default everywhere. */
typedef struct {
    unsigned threads;
    kg_strs archs;  /* only these; "sm_90" takes sm_90a too */
    bool with_code; /* take fingerprints and keep the code; else kernels differ only by their resources */
    const kg_intern *fingerprints; /* only the kernels that have one of these */
} kg_compiled_options;

/* Whether it is a file that starts as a compiler's output does. */
bool kg_is_compiled_file(const char *path);

/* Adds the kernels of a file, or of every file below a folder. Fails when it has none. */
kg_status kg_read_compiled(const char *path, const kg_compiled_options *options, kg_device_code *build,
                           kg_notes *notes, kg_error *err);
/* The same for a file's content. Wheels are read only from files. */
kg_status kg_read_compiled_bytes(const char *name, kg_str bytes, const kg_compiled_options *options,
                                 kg_device_code *build, kg_notes *notes, kg_error *err);

#endif
