/* How long work tells its caller what it does, since only cli/ prints. */
#ifndef KG_LIBRARY_LISTENER_H
#define KG_LIBRARY_LISTENER_H

#include "model/notes.h"

typedef struct {
    void (*say)(const char *format, ...) KG_PRINTF(1, 2);
    void (*warn)(const kg_notes *notes);
} kg_listener;

#endif
