/* Puts a history in order. */
#include "ingest/launches/order.h"
#include "ingest/load.h"

void kg_order_by_date(kg_runs *runs) {
    size_t count = 0;
    kg_timed *dated = KG_NEW(kg_timed, runs->profiles.count);
    kg_profile **given = KG_NEW(kg_profile *, runs->profiles.count);
    for (uint32_t i = 0; i < runs->profiles.count; i++) {
        given[i] = runs->profiles.items[i];
        if (given[i]->origin.date)
            dated[count++] = (kg_timed){given[i]->origin.date, i};
    }
    kg_sort_timed(dated, count);
    for (size_t i = 0, next = 0; i < runs->profiles.count; i++)
        if (given[i]->origin.date)
            runs->profiles.items[i] = given[dated[next++].index];
    free(dated);
    free(given);
}
