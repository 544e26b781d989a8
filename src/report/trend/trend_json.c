/* As config/trend.schema.json describes it. */
#include "report/json.h"
#include "report/trend/wording.h"

static json_object *new_points(const kg_trend_workload *workload) {
    json_object *points = kg_new_array();
    KG_EACH (point, workload->points) {
        json_object *entry = kg_new_object();
        kg_set_text(entry, "path", point->path);
        kg_set_text(entry, "commit", point->commit);
        kg_set_word(entry, "date", kg_show_instant(point->date).text);
        kg_set_number(entry, "repeats", (double)point->runs);
        for (kg_source_of_change part = 0; part < KG_SETUP_PARTS; part++)
            kg_set_text(entry, kg_source_name_of(part), point->setup[part]);
        kg_append_row(points, entry);
    }
    return points;
}

static void add_move(json_object *list, const kg_move *move) {
    json_object *entry = kg_append(list, kg_new_object());
    if (move->is_creep)
        kg_set_number(entry, "from", (double)move->from);
    kg_set_number(entry, move->is_creep ? "to" : "index", (double)move->to);
    kg_set_number(entry, "change_percent", move->change_percent);
    kg_set_number(entry, "before", move->before);
    kg_set_number(entry, "after", move->after);
    kg_set_word(entry, "standing", kg_standing_name(move->standing));
    if (move->is_creep)
        return;
    kg_set(entry, "provisional", json_object_new_boolean(move->provisional));
    kg_set_word(entry, "source", kg_source_name_of(move->source));
    json_object *causes = kg_set(entry, "causes", kg_new_array());
    KG_EACH (cause, move->causes) {
        json_object *one = kg_append(causes, kg_new_object());
        kg_set_word(one, "kind", cause->kind);
        kg_set_word(one, "message", cause->message);
    }
}

static json_object *new_row(const kg_trend_row *row) {
    json_object *entry = kg_new_object();
    kg_set_text(entry, "name", row->name);
    kg_set_texts(entry, "raw_names", &row->raw_names);
    kg_set_word(entry, "kind", row->subject == KG_ROW_OF_KERNEL ? kg_kind_name(row->kind) : NULL);
    kg_set_number(entry, "limit_percent", row->limit_percent);
    kg_set_number(entry, "noise_percent", 100 * row->levels.noise);
    json_object *steps = kg_set(entry, "steps", kg_new_array()),
                *creep = kg_set(entry, "creep", kg_new_array());
    KG_EACH (move, row->moves)
        add_move(move->is_creep ? creep : steps, move);
    return entry;
}

static void describe_metric(json_object *into, const kg_trend_metric *metric) {
    kg_better better = metric->metric.better;
    kg_set_text(into, "metric", metric->metric.name);
    kg_set_text(into, "unit", metric->metric.unit);
    kg_set_word(into, "better",
                better == KG_BETTER_UNKNOWN     ? NULL
                : better == KG_HIGHER_IS_BETTER ? "higher"
                                                : "lower");
    kg_set(into, "total", NULL);
    kg_set(into, "step", NULL);
    json_object *kernels = kg_set(into, "kernels", kg_new_array());
    KG_EACH (row, metric->rows)
        if (row->subject == KG_ROW_OF_KERNEL)
            kg_append_row(kernels, new_row(row));
        else
            kg_set(into, row->subject == KG_ROW_OF_STEP ? "step" : "total", new_row(row));
}

void kg_write_trend_json(const void *view, kg_buf *out) {
    const kg_trend *trend = ((const kg_trend_view *)view)->trend;
    json_object *report = kg_report_object();
    kg_set_word(report, "verdict", kg_verdict_name(trend->verdict));
    kg_set_warnings(report, &trend->warnings);
    kg_set(report, "runs", new_points(trend->workloads.items));
    json_object *workloads = kg_set(report, "workloads", kg_new_array());
    KG_EACH (workload, trend->workloads) {
        json_object *entry = kg_append(workloads, kg_new_object());
        kg_set_text(entry, "name", workload->name);
        kg_set_word(entry, "verdict", kg_verdict_name(workload->verdict));
        kg_set(entry, "runs", new_points(workload));
        kg_set_number(entry, "first_recent", (double)workload->first_recent);
        describe_metric(entry, workload->metrics.items);
        json_object *further = kg_set(entry, "further_metrics", kg_new_array());
        for (size_t i = 1; i < workload->metrics.count; i++)
            describe_metric(kg_append(further, kg_new_object()), &workload->metrics.items[i]);
    }
    kg_finish_report(report, out);
}
