/* A number for each of a known set of ids. Ids are mostly consecutive, so they go in pages. */
#ifndef KG_READERS_CHROME_ID_TABLE_H
#define KG_READERS_CHROME_ID_TABLE_H

#include "base/intern.h"

enum { KG_PAGE_IDS = 64 };

typedef struct {
    kg_intern page_numbers;
    uint32_t *values;
    uint32_t last_number, last_page;
} kg_id_table;

/* Every value starts as 0. */
kg_id_table kg_id_table_for(const kg_ids *ids);
void kg_id_table_free(kg_id_table *table);

/* NULL when none of the table's ids is on that page. */
static inline uint32_t *kg_id_slot(kg_id_table *table, uint32_t id) {
    uint32_t number = id / KG_PAGE_IDS;
    if (number != table->last_number) {
        table->last_number = number;
        table->last_page = kg_intern_find(&table->page_numbers, KG_BYTES_OF(number));
    }
    return table->last_page == KG_NO_ID
               ? NULL
               : &table->values[(size_t)table->last_page * KG_PAGE_IDS + id % KG_PAGE_IDS];
}

/* Id 0 means none, and keeps the value 0. */
static inline void kg_id_offer(kg_id_table *table, uint32_t id, uint32_t value) {
    uint32_t *slot = kg_id_slot(table, id);
    if (slot && id)
        *slot = value;
}

static inline uint32_t kg_id_value(kg_id_table *table, uint32_t id) {
    const uint32_t *slot = kg_id_slot(table, id);
    return slot ? *slot : 0;
}

#endif
