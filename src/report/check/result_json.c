/* A result as JSON, after config/check.schema.json. */
#include <math.h>

#include "model/occupancy.h"
#include "model/suite.h"
#include "report/check/parts.h"
#include "report/check/words.h"
#include "report/inputs.h"
#include "report/steps.h"

static void set_count(json_object *object, const char *key, uint64_t count_or_zero) {
    kg_set_number(object, key, count_or_zero ? (double)count_or_zero : NAN);
}

static json_object *new_side(const kg_workload *workload, const kg_row *row, int side) {
    const kg_row_side *own = &row->sides[side];
    json_object *object = kg_new_object();
    kg_set_totals(object, kg_type_of_metric(&row->metric), own->calls, own->total);
    kg_set_number(object, "judged", kg_judged_on(workload, row, side));
    kg_set_number(object, "share_percent", own->share_percent);
    set_count(object, "rank", own->rank);
    return object;
}

/* The margin is 100 ln((100 + high) / (100 + change)), and these add up to it as model/margin_parts.h says.
 */
static json_object *new_noise(const kg_margin_parts *parts) {
    json_object *object = kg_new_object();
    const struct {
        const char *key;
        double value;
    } percents[] = {
        {"machine", parts->machine}, {"lone_run", parts->lone_run},     {"runs", parts->runs},
        {"spikes", parts->spikes},   {"resolution", parts->resolution}, {"deviation", parts->deviation},
        {"prior", parts->prior},     {"repeats", parts->repeats},       {"history", parts->history}};
    for (size_t i = 0; i < KG_COUNT(percents); i++)
        if (isfinite(percents[i].value))
            kg_set_number(object, percents[i].key, 100 * percents[i].value);
    return object;
}

static json_object *new_compiled(const kg_compiled_kernel *kernel) {
    json_object *object = kg_new_object();
    kg_set_text(object, "arch", kernel->arch);
    kg_set_text(object, "compiler", kernel->compiler);
    kg_set_number(object, "registers", kernel->uses.registers);
    kg_set_number(object, "shared_bytes", kernel->uses.shared_bytes);
    kg_set_number(object, "scratch_bytes", kernel->uses.scratch_bytes);
    kg_set_number(object, "occupancy_percent", kg_occupancy_of(kernel->arch, &kernel->uses).percent);
    kg_set_number(object, "code_bytes", kernel->uses.code_bytes);
    return object;
}

static json_object *new_row(const kg_workload *workload, const kg_row *row) {
    json_object *object = kg_new_object();
    kg_set(object, "name", kg_new_text(row->name));
    kg_set_word(object, "kind", kg_kind_name(row->kind));
    kg_set_texts(object, "baseline_names", &row->sides[KG_BASELINE].names);
    kg_set_texts(object, "candidate_names", &row->sides[KG_CANDIDATE].names);
    kg_set_word(object, "match", kg_match_name(row->match));
    kg_set_word(object, "match_reason", row->match_reason);
    kg_set_word(object, "verdict", kg_verdict_name(row->verdict));
    kg_set_word(object, "reason", row->reason);
    kg_set_word(object, "reason_code", kg_reason_code(row->why.reason));
    kg_set_text(object, "metric", row->metric.name);
    kg_set_text(object, "unit", row->metric.unit);
    kg_set_word(object, "better", kg_better_name(row->metric.better));
    kg_set(object, "gated", json_object_new_boolean(row->gated));
    kg_set(object, "in_total", json_object_new_boolean(row->in_total));
    for (int side = 0; side < KG_SIDES; side++)
        kg_set(object, kg_side_names[side], new_side(workload, row, side));
    kg_set_number(object, "change_percent", row->change_percent);
    bool has_interval = isfinite(row->low_percent) && isfinite(row->high_percent);
    json_object *interval = kg_set(object, "interval_percent", has_interval ? kg_new_array() : NULL);
    if (interval) {
        kg_append(interval, kg_new_number(row->low_percent));
        kg_append(interval, kg_new_number(row->high_percent));
    }
    kg_set(object, "noise", has_interval ? new_noise(&row->noise) : NULL);
    kg_set_number(object, "noise_bound", has_interval ? row->noise.bound : NAN);
    kg_set_number(object, "noise_weight", has_interval ? row->noise.weight : NAN);
    kg_set_number(object, "limit_percent", row->limit_percent);
    set_count(object, "runs_needed", row->runs_needed);
    kg_set_text(object, "operator", row->op);
    if (row->code.state) {
        kg_set_word(object, "code", row->code.state == KG_CODE_SAME ? "same" : "changed");
        json_object *compiled = kg_set(object, "compiled", kg_new_object());
        for (int side = 0; side < KG_SIDES; side++)
            kg_set(compiled, kg_side_names[side],
                   row->code.kernels[side] ? new_compiled(row->code.kernels[side]) : NULL);
    }
    json_object *causes = kg_set(object, "causes", kg_new_array());
    KG_EACH (cause, row->causes) {
        json_object *entry = kg_append(causes, kg_new_object());
        kg_set_word(entry, "kind", cause->kind);
        kg_set_word(entry, "message", cause->message);
    }
    return object;
}

static json_object *new_workload(const kg_workload *workload) {
    json_object *object = kg_new_object();
    kg_set(object, "name", kg_new_text(workload->name));
    kg_set_text(object, "phase", workload->phase);
    kg_set_word(object, "verdict", kg_verdict_name(workload->verdict));
    kg_set_text(object, "unit", workload->unit);
    kg_set_word(object, "per", workload->per);
    kg_set_word(object, "advice", workload->advice);
    kg_set(object, "total", new_row(workload, &workload->total));
    kg_set(object, "step", workload->has_step ? new_row(workload, &workload->step) : NULL);
    json_object *rows = kg_set(object, "kernels", kg_new_array());
    KG_EACH (row, workload->rows)
        kg_append_row(rows, new_row(workload, row));
    json_object *inputs = kg_set(object, "inputs", kg_new_object());
    json_object *steps = kg_set(object, "steps", kg_new_object());
    for (int side = 0; side < KG_SIDES; side++) {
        kg_set(inputs, kg_side_names[side], kg_new_input(workload->runs[side]));
        kg_set(steps, kg_side_names[side], kg_new_steps(workload->runs[side]));
    }
    kg_set_number(object, "history_runs", (double)workload->history_count);
    kg_set(object, "creep", kg_new_earlier_creep(workload));
    json_object *method = kg_set(object, "method", kg_new_array());
    KG_EACH (sentence, workload->method)
        kg_append(method, kg_new_text(kg_str_of(*sentence)));
    return object;
}

static json_object *new_error(const kg_error *err) {
    json_object *object = kg_new_object();
    kg_set_word(object, "code", kg_status_name(err->code));
    kg_set_word(object, "message", err->cause);
    kg_set_word(object, "file", err->file);
    set_count(object, "line", err->at.line);
    set_count(object, "column", err->at.column);
    set_count(object, "byte", err->at.byte);
    kg_set_word(object, "fix", err->fix);
    return object;
}

void kg_write_result_json(const void *subject, kg_buf *out) {
    const kg_result *result = subject;
    kg_arena arena = {0};
    json_object *report = kg_report_object();
    kg_set_word(report, "verdict", kg_verdict_name(result->verdict));
    kg_set_word(report, "summary", kg_result_sentence(&arena, result));
    kg_set(report, "error", result->verdict == KG_ERROR ? new_error(&result->error) : NULL);
    kg_set_text(report, "policy", result->policy_path);
    kg_set_warnings(report, &result->warnings);
    json_object *notes = kg_set(report, "notes", kg_new_array());
    KG_EACH (note, result->warnings)
        if (kg_is_user_note(note))
            kg_append(notes, kg_new_text(kg_str_of(note->message)));
    json_object *workloads = kg_set(report, "workloads", kg_new_array());
    KG_EACH (workload, result->workloads)
        kg_append(workloads, new_workload(workload));
    kg_finish_report(report, out);
    kg_arena_free(&arena);
}
