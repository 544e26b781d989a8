#include <math.h>

#include "report/diff.h"
#include "report/inputs.h"
#include "report/steps.h"
#include "report/view.h"

static bool has_metric_column(const kg_diff *diff) {
    return diff->total.metric->of_suite || diff->total.metric->varies == KG_VARIES_NEVER;
}

static bool is_present(const kg_diff *diff, const kg_diff_row *row, size_t input) {
    return row == &diff->total || row->cells[input].names.count;
}

static double change_percent(const kg_diff *diff, const kg_diff_row *row, size_t input) {
    bool on_both = is_present(diff, row, 0) && is_present(diff, row, input);
    return on_both ? 100 * (row->cells[input].per_run / row->cells[0].per_run - 1) : NAN;
}

/* NULL for a row that neither side has. */
static const char *match_of(const kg_diff *diff, const kg_diff_row *row, size_t input) {
    return is_present(diff, row, 0) || is_present(diff, row, input) ? kg_match_name(row->cells[input].match)
                                                                    : NULL;
}

static const char *title_of(kg_arena *arena, const kg_diff *diff, size_t input) {
    if (!input)
        return "Baseline";
    return diff->input_count == 2 ? "Candidate" : kg_arena_printf(arena, "Candidate %zu", input);
}

static void add_input_columns(kg_arena *arena, kg_table *table, const kg_diff *diff, size_t input) {
    bool lone = diff->input_count == 2, has_calls = lone && diff->total.metric->varies != KG_VARIES_NEVER &&
                                                    kg_unit_of_runs(diff->inputs) != KG_FIELD_MILLIONTHS;
    const char *calls = kg_counts_samples(&kg_origin_of(diff->inputs)->metric) ? "Samples" : "Calls";
    const char *side = !input ? "baseline"
                       : lone ? "candidate"
                              : kg_arena_printf(arena, "candidate%zu", input);
    const kg_column columns[] = {
        {title_of(arena, diff, input), kg_arena_printf(arena, "%s_per_run", side), input && !lone, true},
        {has_calls ? calls : NULL, kg_arena_printf(arena, "%s_calls_per_run", side), 3},
        {lone ? "Difference" : NULL, kg_arena_printf(arena, "%s_difference", side), 2, true},
        {lone ? "Change" : kg_arena_printf(arena, "Change %zu", input)},
        {NULL, kg_arena_printf(arena, "%s_change_percent", side)},
        {NULL, kg_arena_printf(arena, "%s_match", side)},
    };
    for (size_t i = 0; i < (input ? KG_COUNT(columns) : 2); i++)
        KG_PUSH(table->columns, columns[i]);
}

static void put_row(kg_table *table, const kg_diff *diff, const kg_diff_row *row) {
    if (row == &diff->total)
        kg_put_text(table, row->metric->of_suite ? "Geometric mean" : "Total");
    else
        kg_put_name(table, row->name);
    kg_put_text(table, row == &diff->total ? "total" : kg_kind_name(row->kind));
    if (has_metric_column(diff))
        kg_put_code(table, row->metric->name);
    for (size_t input = 0; input < diff->input_count; input++) {
        const kg_diff_cell *cell = &row->cells[input];
        bool present = is_present(diff, row, input);
        kg_put_quantity(table, row->metric, present ? cell->per_run : NAN);
        kg_put_number(table, KG_FIELD_COUNT,
                      present ? (double)cell->calls / (double)diff->inputs[input].profiles.count : NAN);
        if (!input)
            continue;
        kg_put_change(table, kg_type_of_metric(row->metric),
                      match_of(diff, row, input) ? cell->per_run - row->cells[0].per_run : NAN);
        if (present != is_present(diff, row, 0))
            kg_put_text(table, present ? "new" : "removed");
        else
            kg_put_change(table, KG_FIELD_PERCENT, change_percent(diff, row, input));
        kg_put_change(table, KG_FIELD_PERCENT, change_percent(diff, row, input));
        kg_put_text(table, match_of(diff, row, input));
    }
}

static kg_str pairing_remark(kg_arena *arena, const kg_diff *diff, const kg_diff_row *row) {
    for (size_t input = 1; input < diff->input_count; input++) {
        const kg_diff_cell *cell = &row->cells[input];
        if (cell->match == KG_MATCH_RENAMED || cell->match == KG_MATCH_REPLACED)
            return kg_str_of(
                kg_arena_printf(arena, "%s: %s", kg_match_name(cell->match), cell->match_reason));
    }
    return KG_STR("");
}

static const char *row_noun(const kg_diff *diff) {
    return diff->by ? kg_row_key_name(diff->by) : kg_row_noun(kg_origin_of(diff->inputs), diff->kind);
}

static void add_rows(kg_document *document, const kg_diff *diff) {
    kg_arena *arena = &document->arena;
    const char *noun = kg_capitalised(arena, row_noun(diff));
    kg_table *table = kg_add_table(document, "Differences", kg_unit_of_runs(diff->inputs),
                                   (const kg_column[]){{noun, "name"}, {NULL, "kind"}, {0}});
    if (has_metric_column(diff))
        KG_PUSH(table->columns, (kg_column){"Metric", "metric"});
    KG_EACH (row, diff->rows)
        if (kg_type_of_metric(row->metric) != table->unit)
            table->unit = KG_FIELD_AMOUNT;
    for (size_t input = 0; input < diff->input_count; input++)
        add_input_columns(arena, table, diff, input);
    KG_EACH (row, diff->rows) {
        put_row(table, diff, row);
        KG_PUSH(table->details, pairing_remark(arena, diff, row));
    }
    put_row(table, diff, &diff->total);
    table->footers = 1;
    table->shown = diff->top ? diff->top : SIZE_MAX;
    table->hint = "--top 0 shows all";
}

static void add_inputs(kg_document *document, const kg_diff *diff) {
    kg_table *table = kg_add_inputs_table(document);
    for (size_t input = 0; input < diff->input_count; input++)
        kg_put_input(document, table, title_of(&document->arena, diff, input), &diff->inputs[input]);
}

static bool has_one_metric(const kg_diff *diff) {
    KG_EACH (row, diff->rows)
        if (row->metric != diff->total.metric)
            return false;
    return true;
}

static void summarise(const void *subject, kg_document *document) {
    const kg_diff *diff = subject;
    kg_arena *arena = &document->arena;
    const char **titles = KG_ARENA_NEW(arena, const char *, diff->input_count);
    const kg_runs **sides = KG_ARENA_NEW(arena, const kg_runs *, diff->input_count);
    kg_strs changes = {0};
    for (size_t input = 0; input < diff->input_count; input++) {
        titles[input] = title_of(arena, diff, input);
        sides[input] = &diff->inputs[input];
        kg_shown change = kg_show_number(KG_FIELD_PERCENT, change_percent(diff, &diff->total, input), true);
        if (input)
            KG_PUSH(changes, kg_arena_copy(arena, kg_str_of(change.text[0] ? change.text : "unknown")));
    }
    kg_add_block(document, KG_BLOCK_HEADLINE, "%s %s, over %s",
                 diff->total.metric->of_suite ? "geometric mean"
                 : has_metric_column(diff)    ? "code size"
                                              : "total",
                 kg_join_texts(arena, &changes, ", ").data,
                 kg_counted(arena, diff->rows.count, has_one_metric(diff) ? row_noun(diff) : "row"))
        ->label = "Difference";
    KG_FREE(changes);
    add_rows(document, diff);
    kg_add_warnings(document, &diff->warnings);
    kg_add_typical_steps(document, NULL, sides, titles, diff->input_count);
    kg_add_block(document, KG_BLOCK_FOLD, "What was compared");
    add_inputs(document, diff);
}

static void tabulate(const void *subject, kg_document *document) {
    const kg_diff *diff = subject;
    add_rows(document, diff);
    kg_table *steps = kg_add_steps_table(document, (const kg_column[]){{NULL, "side"}, {0}});
    for (size_t input = 0; input < diff->input_count; input++)
        kg_put_steps(steps, &diff->inputs[input],
                     (const char *const[]){title_of(&document->arena, diff, input)}, 1);
    add_inputs(document, diff);
}

static json_object *new_cell(const kg_diff *diff, const kg_diff_row *row, size_t input) {
    const kg_diff_cell *cell = &row->cells[input];
    json_object *object = kg_new_object();
    kg_set_texts(object, "names", &cell->names);
    kg_set_totals(object, kg_type_of_metric(row->metric), cell->calls, cell->total);
    kg_set_number(object, "per_run", is_present(diff, row, input) ? cell->per_run : NAN);
    if (input) {
        kg_set_number(object, "change_percent", change_percent(diff, row, input));
        kg_set_word(object, "match", match_of(diff, row, input));
        kg_set_word(object, "match_reason", cell->match_reason);
    }
    return object;
}

static json_object *new_row(const kg_diff *diff, const kg_diff_row *row) {
    json_object *object = kg_new_object();
    kg_set(object, "name", kg_new_text(row->name));
    kg_set_word(object, "kind", kg_kind_name(row->kind));
    kg_set_text(object, "metric", row->metric->name);
    kg_set_text(object, "unit", row->metric->unit);
    kg_set(object, "baseline", new_cell(diff, row, 0));
    json_object *candidates = kg_set(object, "candidates", kg_new_array());
    for (size_t input = 1; input < diff->input_count; input++)
        kg_append(candidates, new_cell(diff, row, input));
    return object;
}

static void write_json(const void *subject, kg_buf *out) {
    const kg_diff *diff = subject;
    json_object *report = kg_report_object();
    kg_set_word(report, "kind", kg_kind_name(diff->kind));
    kg_set_text(report, "unit", kg_origin_of(diff->inputs)->metric.unit);
    json_object *inputs = kg_set(report, "inputs", kg_new_array());
    for (size_t input = 0; input < diff->input_count; input++)
        kg_append(inputs, kg_new_input(&diff->inputs[input]));
    kg_set_warnings(report, &diff->warnings);
    kg_set(report, "total", new_row(diff, &diff->total));
    json_object *rows = kg_set(report, "kernels", kg_new_array());
    KG_EACH (row, diff->rows)
        kg_append_row(rows, new_row(diff, row));
    json_object *steps = kg_set(report, "steps", kg_new_array());
    for (size_t input = 0; input < diff->input_count; input++)
        kg_append(steps, kg_new_steps(&diff->inputs[input]));
    kg_finish_report(report, out);
}

const kg_report kg_diff_report = {summarise, tabulate, {[KG_FORMAT_JSON] = write_json}};
