#include "report/hotspots/suite.h"

kg_table *kg_add_benchmarks_table(kg_document *document, const kg_hotspots *found, size_t shown) {
    static const kg_column columns[] = {{"Benchmark", "name"},
                                        {"Metric", "metric"},
                                        {"Mean", "mean"},
                                        {NULL, "unit"},
                                        {"Better", "better", 2},
                                        {"Samples", "samples", 1},
                                        {0}};
    kg_table *table = kg_add_table(document, "Benchmarks", KG_FIELD_AMOUNT, columns);
    table->shown = 0;
    KG_EACH (row, found->rows) {
        KG_EACH (each, found->metrics) {
            kg_figure figure = kg_benchmark_mean(found->runs, row->name, *each);
            if (!figure.count)
                continue;
            kg_put_name(table, row->name);
            kg_put_code(table, (*each)->name);
            kg_put_quantity(table, *each, figure.mean);
            kg_put_code(table, (*each)->unit);
            kg_put_text(table, kg_better_name((*each)->better));
            kg_put_count(table, figure.count);
        }
        if ((size_t)(row - found->rows.items) < shown)
            table->shown = kg_table_rows(table);
    }
    return table;
}

void kg_set_benchmark_metrics(json_object *row, const kg_hotspots *found, const kg_hotspot *benchmark) {
    json_object *metrics = kg_set(row, "metrics", kg_new_array());
    KG_EACH (each, found->metrics) {
        kg_figure figure = kg_benchmark_mean(found->runs, benchmark->name, *each);
        if (!figure.count)
            continue;
        json_object *entry = kg_append(metrics, kg_new_object());
        kg_set_text(entry, "name", (*each)->name);
        kg_set_text(entry, "unit", (*each)->unit);
        kg_set_word(entry, "better", kg_better_name((*each)->better));
        kg_set_number(entry, "mean", figure.mean);
        kg_set_number(entry, "samples", (double)figure.count);
    }
}
