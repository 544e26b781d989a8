#include "readers/chrome/operators.h"

#include "base/buffer.h"
#include "readers/chrome/id_table.h"

/* An optimizer's operator lists hundreds of tensors. */
enum { DIMENSION_BYTES = 160, TENSORS_SHOWN = 4 };

uint32_t kg_signature_id(kg_harvest *harvest, uint32_t name, kg_str dimensions) {
    char key[sizeof name + DIMENSION_BYTES];
    size_t len = sizeof name;
    memcpy(key, &name, sizeof name);
    if (dimensions.len <= DIMENSION_BYTES) {
        memcpy(key + len, dimensions.data, dimensions.len);
        len += dimensions.len;
    } else { /* an indented file has more white space than digits */
        for (size_t at = 0; at < dimensions.len && len < sizeof key; at++)
            if (!kg_is_space(dimensions.data[at]))
                key[len++] = dimensions.data[at];
    }
    return kg_intern_add(&harvest->signatures, (kg_str){key, len}) + 1;
}

static void add_tensor(kg_buf *text, kg_str sizes) {
    kg_buf_add(text, text->len ? KG_STR(" x [") : KG_STR("["));
    while (sizes.len) {
        kg_buf_add(text, kg_str_trim(kg_str_split(&sizes, ',')));
        kg_buf_add(text, sizes.len ? KG_STR(", ") : KG_STR("]"));
    }
}

/* [[8, 4], [4, 2], []] becomes [8, 4] x [4, 2]: scalars have no shape. */
static uint32_t inputs_text(kg_catalog *catalog, kg_str dimensions) {
    kg_buf text = {0};
    size_t opened = 0;
    for (size_t at = 0, tensors = 0; at < dimensions.len && tensors < TENSORS_SHOWN; at++) {
        if (dimensions.data[at] == '[') {
            opened = at + 1;
        } else if (dimensions.data[at] == ']' && opened) {
            kg_str sizes = kg_str_trim(kg_str_slice(dimensions, opened, at));
            if (sizes.len) {
                add_tensor(&text, sizes);
                tensors++;
            }
            opened = 0;
        }
    }
    uint32_t id = kg_catalog_text(catalog, kg_buf_str(&text));
    kg_buf_free(&text);
    return id;
}

uint32_t kg_signature_caller(kg_harvest *harvest, uint32_t signature) {
    if (!signature)
        return 0;
    while (harvest->signature_callers.count < signature)
        KG_PUSH(harvest->signature_callers, KG_NO_ID);
    uint32_t *caller = &harvest->signature_callers.items[signature - 1];
    if (*caller == KG_NO_ID) {
        uint32_t inputs =
            inputs_text(&harvest->trace->catalog, kg_signature_at(harvest, signature).dimensions);
        *caller = kg_trace_caller(harvest->trace, (kg_caller){.inputs = inputs});
    }
    return *caller;
}

/* The moments of issue go behind the operators, as spans without a name. */
static void offer_by_time(kg_harvest *harvest, kg_id_table *table) {
    kg_host_spans spans = {0};
    KG_EACH (span, harvest->operators)
        KG_PUSH(spans, (kg_host_span){span->start, span->duration, span->signature, span->thread});
    size_t next = spans.count;
    KG_EACH (span, harvest->held)
        if (span->role == KG_ROLE_ISSUE)
            KG_PUSH(spans, kg_as_host_span(harvest, span));
    kg_nest_spans(&spans, harvest->threads.keys.count);
    KG_EACH (span, harvest->held)
        if (span->role == KG_ROLE_ISSUE && next < spans.count)
            kg_id_offer(table, (uint32_t)span->correlation, spans.items[next++].op);
    KG_FREE(spans);
}

static void tie_launches(kg_harvest *harvest) {
    kg_trace *trace = harvest->trace;
    kg_ids *ids = &harvest->launch_operators;
    bool by_id = false;
    for (size_t i = 0; i < ids->count && !by_id; i++)
        by_id = ids->items[i] &&
                trace->catalog.kernels.items[trace->launches.items[i].kernel].kind == KG_KIND_KERNEL;
    for (size_t i = 0; i < ids->count && !by_id; i++)
        ids->items[i] = (uint32_t)trace->launches.items[i].correlation;
    kg_id_table table = kg_id_table_for(ids);
    if (by_id) {
        KG_EACH (run, harvest->operator_runs)
            KG_EACH (known, *run)
                kg_id_offer(&table, known->id, known->signature);
    } else {
        offer_by_time(harvest, &table);
    }
    uint32_t *texts = KG_NEW(uint32_t, harvest->signatures.keys.count + 1);
    for (size_t i = 0; i < ids->count; i++) {
        uint32_t signature = kg_id_value(&table, ids->items[i]);
        if (!signature)
            continue;
        if (!texts[signature])
            texts[signature] = kg_catalog_text(
                &trace->catalog, kg_held_text(harvest, kg_signature_at(harvest, signature).name));
        trace->launches.items[i].op = texts[signature];
        trace->launches.items[i].caller = kg_signature_caller(harvest, signature) & KG_CALLER_BITS;
    }
    free(texts);
    kg_id_table_free(&table);
}

void kg_tie_operators(kg_harvest *harvest) {
    size_t count = harvest->launch_operators.count;
    if (count && count == harvest->trace->launches.count)
        tie_launches(harvest);
    KG_EACH (run, harvest->operator_runs)
        KG_FREE(*run);
}
