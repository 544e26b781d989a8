/* The text of `perf annotate --stdio`: for each function, a title, a label, and instructions among source. */
#ifndef KG_READERS_PERF_ANNOTATION_H
#define KG_READERS_PERF_ANNOTATION_H

#include "base/arena.h"
#include "base/vec.h"
#include "io/source.h"
#include "model/listing.h"
#include "model/notes.h"

#define KG_ANNOTATION_TITLE "Source code & Disassembly of "

typedef struct {
    kg_str name, object;
    kg_str event;     /* as spelled; of a group, the first */
    uint64_t samples; /* 0: not stated */
    KG_VEC(kg_instruction) code;
} kg_annotated;

/* Zeroed means empty. */
typedef struct {
    KG_VEC(kg_annotated) functions; /* each has code, classified, with percentages of its own samples */
    kg_arena arena;
} kg_annotation;

/* After a failure, it holds the functions that were whole. */
kg_status kg_read_annotation(kg_source *in, kg_annotation *annotation, kg_notes *notes, kg_error *err);
void kg_annotation_free(kg_annotation *annotation);

#endif
