/* Warnings that travel with the data they are about. */
#ifndef KG_MODEL_NOTES_H
#define KG_MODEL_NOTES_H

#include "base/intern.h"

typedef struct {
    const char *code; /* stable, such as "skipped-events" */
    const char *message;
} kg_note;

/* Zeroed means empty. */
typedef struct {
    kg_note *items;
    size_t count, capacity;
    kg_intern texts;
} kg_notes;

/* A note that is already there is not added again. */
void kg_notes_add(kg_notes *notes, const char *code, const char *format, ...) KG_PRINTF(3, 4);
void kg_notes_add_all(kg_notes *notes, const kg_notes *more);
void kg_notes_free(kg_notes *notes);

#endif
