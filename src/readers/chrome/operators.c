#include "readers/chrome/operators.h"

#include "readers/chrome/nesting.h"

/* Operator names by id, for the ids that launches have. */
typedef struct {
    kg_operator_id *slots;
    size_t mask;
} name_table;

/* Ids are mostly consecutive, so each run of sixteen stays together in the cache. */
static kg_operator_id *slot_of(const name_table *table, uint32_t id) {
    size_t at = (size_t)((id >> 4) * UINT64_C(0x9E3779B97F4A7C15) >> 32) * 16 + (id & 15);
    while (table->slots[at &= table->mask].id && table->slots[at].id != id)
        at += 17;
    return &table->slots[at];
}

static name_table table_for(const kg_ids *ids) {
    size_t size = 32;
    while (size < 2 * ids->count)
        size *= 2;
    name_table table = {KG_NEW(kg_operator_id, size), size - 1};
    KG_EACH (id, *ids)
        slot_of(&table, *id)->id = *id;
    return table;
}

static void offer(const name_table *table, uint32_t id, uint32_t name) {
    kg_operator_id *slot = slot_of(table, id);
    if (slot->id)
        slot->name = name;
}

static void offer_by_time(const kg_harvest *harvest, const name_table *table) {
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
        uint32_t name = slot_of(&table, ids->items[i])->name;
        if (name && !texts[name])
            texts[name] = kg_catalog_text(&trace->catalog, kg_held_text(harvest, name));
        if (name)
            trace->launches.items[i].op = texts[name];
    }
    free(texts);
    free(table.slots);
}
