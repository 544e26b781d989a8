#include "readers/chrome/operators.h"

#include "readers/chrome/nesting.h"

enum { PAGE_IDS = 64 };

/* Operator names by id, for the ids that launches have. Ids are mostly consecutive, so they go in pages. */
typedef struct {
    kg_intern page_numbers;
    uint32_t *names;
    uint32_t last_number, last_page;
} name_table;

/* NULL when no launch has an id on that page. */
static uint32_t *name_of(name_table *table, uint32_t id) {
    uint32_t number = id / PAGE_IDS;
    if (number != table->last_number) {
        table->last_number = number;
        table->last_page = kg_intern_find(&table->page_numbers, KG_BYTES_OF(number));
    }
    return table->last_page == KG_NO_ID ? NULL
                                        : &table->names[(size_t)table->last_page * PAGE_IDS + id % PAGE_IDS];
}

static name_table table_for(const kg_ids *ids) {
    name_table table = {.last_number = KG_NO_ID};
    uint32_t number = KG_NO_ID;
    KG_EACH (id, *ids)
        if (*id / PAGE_IDS != number) {
            number = *id / PAGE_IDS;
            kg_intern_add(&table.page_numbers, KG_BYTES_OF(number));
        }
    table.names = KG_NEW(uint32_t, table.page_numbers.keys.count * PAGE_IDS);
    return table;
}

static void offer(name_table *table, uint32_t id, uint32_t name) {
    uint32_t *slot = name_of(table, id);
    if (slot && id)
        *slot = name;
}

static void offer_by_time(const kg_harvest *harvest, name_table *table) {
    kg_held_spans spans = {0};
    KG_EACH (span, harvest->held)
        if (span->role == KG_ROLE_OPERATOR || span->role == KG_ROLE_ISSUE)
            KG_PUSH(spans, *span);
    kg_nest_spans(&spans);
    KG_EACH (span, spans)
        if (span->role == KG_ROLE_ISSUE)
            offer(table, (uint32_t)span->correlation, span->op);
    KG_FREE(spans);
}

void kg_tie_operators(kg_harvest *harvest) {
    kg_trace *trace = harvest->trace;
    kg_ids *ids = &harvest->launch_operators;
    if (!ids->count || ids->count != trace->launches.count)
        return;
    bool by_id = false;
    for (size_t i = 0; i < ids->count && !by_id; i++)
        by_id = ids->items[i] &&
                trace->catalog.kernels.items[trace->launches.items[i].kernel].kind == KG_KIND_KERNEL;
    for (size_t i = 0; i < ids->count && !by_id; i++)
        ids->items[i] = (uint32_t)trace->launches.items[i].correlation;
    name_table table = table_for(ids);
    if (by_id) {
        KG_EACH (run, harvest->operator_runs)
            KG_EACH (known, *run)
                offer(&table, known->id, known->name);
    } else {
        offer_by_time(harvest, &table);
    }
    uint32_t *texts = KG_NEW(uint32_t, harvest->held_names.texts.keys.count + 1);
    for (size_t i = 0; i < ids->count; i++) {
        const uint32_t *slot = name_of(&table, ids->items[i]);
        uint32_t name = slot ? *slot : 0;
        if (name && !texts[name])
            texts[name] = kg_catalog_text(&trace->catalog, kg_held_text(harvest, name));
        if (name)
            trace->launches.items[i].op = texts[name];
    }
    free(texts);
    kg_intern_free(&table.page_numbers);
    free(table.names);
}
