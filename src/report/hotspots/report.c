#include <math.h>

#include "model/flops.h"
#include "report/hotspots/depth.h"
#include "report/hotspots/suite.h"
#include "report/inputs.h"
#include "report/steps.h"
#include "report/view.h"

static const char *const show_all = "--top 0 shows all";

static size_t rows_shown(const kg_hotspots *found) {
    size_t shown = 0, top = found->query.top ? found->query.top : SIZE_MAX;
    while (shown < KG_MIN(found->rows.count, top) &&
           found->rows.items[shown].share_percent >= found->query.min_share)
        shown++;
    return shown;
}

static const char *noun_of(const kg_hotspots *found) {
    return found->query.by ? kg_row_key_name(found->query.by)
                           : kg_row_noun(kg_origin_of(found->runs), found->query.kind);
}

static double tflops_of(const kg_hotspot *row) {
    return row->flops_time > 0 ? kg_tflops(row->flops, row->flops_time) : NAN;
}

static void add_rows(kg_document *document, const kg_hotspots *found) {
    const kg_origin *origin = kg_origin_of(found->runs);
    bool shares_only = kg_unit_of_runs(found->runs) == KG_FIELD_MILLIONTHS;
    bool sampled = kg_is_sampled(&origin->metric);
    bool has_flops = false;
    KG_EACH (row, found->rows)
        has_flops |= row->flops_time > 0;
    const kg_column columns[] = {
        {"#", "rank", 3},
        {kg_capitalised(&document->arena, noun_of(found)), "name"},
        {shares_only ? NULL
         : sampled   ? "Samples"
                     : "Calls",
         "calls", 1},
        {shares_only ? NULL : "Total", "total", 0, true},
        {sampled ? NULL : "Mean", "mean", 2, true},
        {"Share", "share_percent"},
        {"Running", "running_share_percent", 4},
        {NULL, "raw_names"},
        {has_flops ? "TFLOP/s" : NULL, has_flops ? "tflops" : NULL, 2},
        {0},
    };
    kg_table *table = kg_add_table(document, "Hotspots", kg_unit_of_runs(found->runs), columns);
    table->shown = rows_shown(found);
    table->hint = found->query.min_share > 0 ? NULL : show_all;
    double running = 0;
    KG_EACH (row, found->rows) {
        kg_put_count(table, (uint64_t)(row - found->rows.items) + 1);
        kg_put_name(table, row->name);
        kg_put_count(table, row->calls);
        kg_put_number(table, kg_unit_of_runs(found->runs), row->exact_total);
        kg_put_number(table, kg_unit_of_runs(found->runs),
                      sampled ? NAN : row->exact_total / (double)row->calls);
        kg_put_number(table, KG_FIELD_PERCENT, row->share_percent);
        kg_put_number(table, KG_FIELD_PERCENT, running += row->share_percent);
        kg_put_code(table, kg_join_texts(&document->arena, &row->raw_names, " | "));
        if (has_flops)
            kg_put_number(table, KG_FIELD_AMOUNT, tflops_of(row));
    }
}

static void add_headline(kg_document *document, const kg_hotspots *found) {
    kg_arena *arena = &document->arena;
    const kg_origin *origin = kg_origin_of(found->runs);
    const char *rows = kg_counted(arena, found->rows.count, noun_of(found));
    const char *calls =
        kg_counted(arena, found->calls, kg_counts_samples(&origin->metric) ? "sample" : "call");
    kg_shown total = kg_show_number(kg_unit_of_runs(found->runs), (double)found->total, false);
    kg_block *headline = NULL;
    if (found->query.pattern)
        headline = kg_add_block(document, KG_BLOCK_HEADLINE, "%s matching %s", rows, found->query.pattern);
    else if (found->metrics.count)
        headline = kg_add_block(document, KG_BLOCK_HEADLINE, "%s, by %s", rows,
                                kg_counted(arena, found->metrics.count, "metric"));
    else if (kg_unit_of_runs(found->runs) == KG_FIELD_MILLIONTHS)
        headline = kg_add_block(document, KG_BLOCK_HEADLINE, "%s, by share alone", rows);
    else
        headline = kg_add_block(document, KG_BLOCK_HEADLINE, "%s%s%s in %s of %s", total.text,
                                kg_unit_of_runs(found->runs) == KG_FIELD_TIME ? "" : " ",
                                kg_unit_of_runs(found->runs) == KG_FIELD_TIME ? "" : origin->metric.unit.data,
                                calls, rows);
    headline->label = "Hotspots";
    kg_str device = kg_device_models(arena, found->runs),
           paths = kg_join_texts(arena, &found->runs->paths, ", ");
    kg_add_block(document, KG_BLOCK_TEXT, "%.*s (%s): %s%s%s", KG_FMT(kg_abridge(arena, paths, 200)),
                 origin->format.data, found->runs->reading, device.len ? ", on " : "", device.data);
}

/* Takes back a table that got no rows. */
static void drop_if_empty(kg_document *document, kg_table *table) {
    if (kg_table_rows(table))
        return;
    kg_table_free(table);
    document->blocks.count--;
}

static void add_depth(kg_document *document, const kg_hotspots *found) {
    kg_depth *depth = kg_depth_new(found);
    for (size_t i = 0, shown = rows_shown(found); i < shown; i++) {
        const kg_hotspot *row = &found->rows.items[i];
        kg_add_block(document, KG_BLOCK_SECTION, "Number %zu in depth", i + 1);
        kg_add_block(document, KG_BLOCK_CODE, "%.*s", KG_FMT(row->name));
        kg_table *shapes = kg_add_shapes_table(document, depth, i, 1);
        shapes->shown = found->query.top ? found->query.top : SIZE_MAX;
        shapes->hint = show_all;
        drop_if_empty(document, shapes);
        drop_if_empty(document, kg_add_counters_table(document, depth, i, 1));
    }
    kg_depth_free(depth);
}

static void add_steps(kg_document *document, const kg_hotspots *found) {
    kg_put_steps(kg_add_steps_table(document, (const kg_column[]){{0}}), found->runs, NULL, 0);
}

static void summarise(const void *subject, kg_document *document) {
    const kg_hotspots *found = subject;
    add_headline(document, found);
    if (found->metrics.count)
        kg_add_benchmarks_table(document, found, rows_shown(found))->hint = show_all;
    else
        add_rows(document, found);
    if (found->query.pattern)
        add_depth(document, found);
    if (found->query.launches) {
        kg_add_block(document, KG_BLOCK_SECTION, "Longest launches");
        kg_add_launches_table(document, found, found->query.top ? found->query.top : SIZE_MAX)->hint =
            show_all;
    }
    if (found->query.steps) {
        kg_add_block(document, KG_BLOCK_SECTION, "Steps");
        add_steps(document, found);
    }
    kg_add_warnings(document, &found->warnings);
}

/* The first table is what the options asked for most specifically, since a CSV file holds only that. */
static void tabulate(const void *subject, kg_document *document) {
    const kg_hotspots *found = subject;
    if (found->query.launches)
        kg_add_launches_table(document, found, SIZE_MAX);
    if (found->query.steps)
        add_steps(document, found);
    bool adds_up = !found->metrics.count || kg_is_time(&kg_origin_of(found->runs)->metric);
    if (adds_up)
        add_rows(document, found);
    if (found->metrics.count)
        kg_add_benchmarks_table(document, found, SIZE_MAX);
    if (found->query.pattern) {
        kg_depth *depth = kg_depth_new(found);
        drop_if_empty(document, kg_add_shapes_table(document, depth, 0, found->rows.count));
        drop_if_empty(document, kg_add_counters_table(document, depth, 0, found->rows.count));
        kg_depth_free(depth);
    }
    kg_put_input(document, kg_add_inputs_table(document), "input", found->runs);
}

static void set_extras(json_object *report, const kg_hotspots *found) {
    kg_document tables = {0};
    if (found->query.pattern) {
        kg_depth *depth = kg_depth_new(found);
        kg_set(report, "shapes", kg_new_rows(kg_add_shapes_table(&tables, depth, 0, found->rows.count)));
        kg_set(report, "counters", kg_new_rows(kg_add_counters_table(&tables, depth, 0, found->rows.count)));
        kg_depth_free(depth);
    }
    if (found->query.launches)
        kg_set(report, "launches", kg_new_rows(kg_add_launches_table(&tables, found, SIZE_MAX)));
    if (found->query.steps)
        kg_set(report, "steps", kg_new_steps(found->runs));
    kg_document_free(&tables);
}

static void write_json(const void *subject, kg_buf *out) {
    const kg_hotspots *found = subject;
    json_object *report = kg_report_object();
    kg_set_text(report, "format", kg_origin_of(found->runs)->format);
    kg_set_word(report, "kind", kg_kind_name(found->query.kind));
    kg_set_text(report, "unit", kg_origin_of(found->runs)->metric.unit);
    kg_set_totals(report, kg_unit_of_runs(found->runs), found->calls, found->total);
    kg_set(report, "input", kg_new_input(found->runs));
    kg_set_warnings(report, &found->warnings);
    json_object *rows = kg_set(report, "kernels", kg_new_array());
    KG_EACH (row, found->rows) {
        json_object *entry = kg_new_object();
        kg_set(entry, "name", kg_new_text(row->name));
        kg_set_texts(entry, "raw_names", &row->raw_names);
        kg_set_totals(entry, kg_unit_of_runs(found->runs), row->calls, row->total);
        kg_set_number(entry, "share_percent", row->share_percent);
        if (row->flops_time > 0)
            kg_set_number(entry, "tflops", tflops_of(row));
        if (found->metrics.count)
            kg_set_benchmark_metrics(entry, found, row);
        kg_append_row(rows, entry);
    }
    set_extras(report, found);
    kg_finish_report(report, out);
}

const kg_report kg_hotspots_report = {summarise, tabulate, {[KG_FORMAT_JSON] = write_json}};
