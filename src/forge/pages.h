/* Lists that come a page at a time. */
#ifndef KG_FORGE_PAGES_H
#define KG_FORGE_PAGES_H

#include "forge/forge.h"

typedef struct {
    const char *path, *query; /* the query may be empty */
    const char *field;        /* that holds the array; "" when the answer is the array */
    kg_permission need;
    bool oldest_first; /* and the newest are wanted: after the first page it goes back from the last */

    size_t pages_read, items_read, page_back;
    const char *next_query;
    bool done;
} kg_pages;

/* Reads a page, and sets `done` at the last. *items is an array that lasts until the forge's next call. */
kg_status kg_pages_next(kg_forge *forge, kg_pages *pages, json_object **items, kg_error *err);

#endif
