#include "report/inputs.h"

#include <math.h>

#include "base/quantity.h"

enum { SHOWN_PATHS = 2, SHOWN_COMMIT = 12 };

kg_field_type kg_unit_of_runs(const kg_runs *runs) {
    return kg_unit_of(kg_origin_of(runs));
}

const char *kg_row_noun(const kg_origin *origin, kg_kind kind) {
    static const char *const nouns[] = {"kernel", "graph", "copy", "API call", "host operator"};
    if (kg_is_sampled(&origin->metric))
        return "function";
    if (origin->metric.of_suite)
        return "benchmark";
    return nouns[kind];
}

kg_table *kg_add_inputs_table(kg_document *document) {
    static const kg_column columns[] = {
        {"Side", "side"},       {"Input", NULL},         {NULL, "paths"},
        {"Read as", "reading"}, {"Format", "format", 2}, {"Device", "device", 1},
        {"Steps", "steps", 3},  {"Commit", "commit"},    {0},
    };
    return kg_add_table(document, "Inputs", KG_FIELD_TIME, columns);
}

void kg_put_input(kg_document *document, kg_table *table, const char *role, const kg_runs *runs) {
    kg_arena *arena = &document->arena;
    kg_str paths = kg_join_texts(arena, &runs->paths, ", "), brief = paths;
    if (runs->paths.count > SHOWN_PATHS)
        brief = kg_str_of(
            kg_arena_printf(arena, "%.*s and %zu more", KG_FMT(runs->paths.items[0]), runs->paths.count - 1));
    uint64_t steps = kg_count_steps(runs);
    kg_put_text(table, role);
    kg_put_code(table, brief);
    kg_put_code(table, paths);
    kg_put_text(table, runs->reading);
    kg_put_text(table, kg_origin_of(runs)->format.data);
    kg_put_text(table, kg_device_models(arena, runs).data);
    kg_put_number(table, KG_FIELD_COUNT, steps ? (double)steps : NAN);
    kg_put_code(table, kg_str_slice(kg_origin_of(runs)->commit, 0, SHOWN_COMMIT));
}

json_object *kg_new_input(const kg_runs *runs) {
    kg_arena arena = {0};
    const kg_origin *origin = kg_origin_of(runs);
    json_object *input = kg_new_object();
    kg_set_texts(input, "paths", &runs->paths);
    kg_set_word(input, "reading", runs->reading);
    kg_set_number(input, "runs", (double)runs->profiles.count);
    kg_set_number(input, "steps", (double)kg_count_steps(runs));
    kg_set_text(input, "format", origin->format);
    kg_set_text(input, "producer", origin->producer);
    kg_set_text(input, "device", kg_device_models(&arena, runs));
    kg_set_text(input, "commit", origin->commit);
    kg_arena_free(&arena);
    return input;
}
