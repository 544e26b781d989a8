#include "readers/chrome/id_table.h"

kg_id_table kg_id_table_for(const kg_ids *ids) {
    kg_id_table table = {.last_number = KG_NO_ID};
    uint32_t number = KG_NO_ID;
    KG_EACH (id, *ids)
        if (*id / KG_PAGE_IDS != number) {
            number = *id / KG_PAGE_IDS;
            kg_intern_add(&table.page_numbers, KG_BYTES_OF(number));
        }
    table.values = KG_NEW(uint32_t, table.page_numbers.keys.count * KG_PAGE_IDS);
    return table;
}

void kg_id_table_free(kg_id_table *table) {
    kg_intern_free(&table->page_numbers);
    free(table->values);
}
