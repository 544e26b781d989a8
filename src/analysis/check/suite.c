/* A time that rose while cpu_time or instructions stood still means a busy machine, or code that now
 * waits. That holds only where the baseline kept a processor busy, and not under manual_time, real_time or
 * threads. That perf stat's instructions vary by 0.5% is assumed, not measured. */
#include "analysis/check/suite.h"

#include "model/suite.h"

static bool has_side(const kg_matrix_row *row, int side) {
    return row->sums[side].calls > 0;
}

static kg_status check_sign(const kg_matrix *matrix, const kg_matrix_row *row, kg_error *err) {
    KG_EACH_COMPARED (at, matrix)
        if (row->values[at] < 0)
            return kg_fail(err, KG_ERR_MALFORMED, matrix->runs.items[at].profile->origin.path.data,
                           KG_NOWHERE, "give the metric 'judge: false' under 'metrics' in the policy",
                           "the %.*s of %.*s is negative, so it has no change in percent",
                           KG_FMT(row->metric->name), KG_FMT(row->pair->name));
    return KG_OK;
}

static bool has_any_value(const kg_matrix *matrix, const kg_matrix_row *row) {
    for (size_t at = 0; at < matrix->runs.count && !matrix->columns.baseline; at++)
        if (row->values[at] != 0)
            return true;
    return has_side(row, KG_BASELINE) || has_side(row, KG_CANDIDATE);
}

kg_status kg_bind_benchmarks(kg_matrix *matrix, kg_bindings *bindings, kg_error *err) {
    if (!matrix->metric->of_suite)
        return KG_OK;
    bool *listed = KG_ARENA_NEW(&matrix->arena, bool, matrix->pairs.count);
    KG_EACH (row, matrix->rows) {
        kg_binding *binding = &bindings->rows.items[row - matrix->rows.items];
        if (!row->pair)
            continue;
        bool *is_listed = &listed[row->pair - matrix->pairs.items];
        bool one_sided = matrix->columns.baseline && row->pair->match >= KG_MATCH_ADDED;
        binding->unasked |= !has_any_value(matrix, row) || (one_sided && *is_listed);
        *is_listed |= !binding->unasked;
        if (binding->unasked)
            binding->limit = NAN;
        if (binding->unasked ||
            (matrix->columns.baseline && !(has_side(row, KG_BASELINE) && has_side(row, KG_CANDIDATE))))
            row->is_work = false;
        KG_TRY(kg_is_gated(binding) ? check_sign(matrix, row, err) : KG_OK);
    }
    return KG_OK;
}

/* A reader keeps a benchmark that failed or was skipped, with no value. */
static const kg_named *find_failed(const kg_check_table *table, const kg_profile *run) {
    bool *ran = kg_find_kernels_that_ran(run);
    const kg_named *failed = NULL;
    for (size_t index = 0; !failed && index < table->matrix.pairs.count; index++)
        KG_EACH (member, table->matrix.pairs.items[index].members[KG_BASELINE]) {
            uint32_t id = kg_catalog_find_kernel(&run->catalog, member->kind, member->raw);
            if (id != KG_NO_ID && !ran[id] && !table->bindings.rows.items[index].ignored)
                failed = member;
        }
    free(ran);
    return failed;
}

kg_status kg_check_benchmarks(const kg_check_table *table, kg_error *err) {
    const kg_comparison *comparison = table->comparison;
    if (!table->matrix.metric->of_suite)
        return KG_OK;
    KG_EACH (run, comparison->candidate->profiles) {
        const kg_named *failed = find_failed(table, *run);
        if (failed)
            return kg_fail(err, KG_ERR_NO_KERNELS, (*run)->origin.path.data, KG_NOWHERE,
                           "make it run, or give it a rule with 'ignore: true'",
                           "the benchmark %.*s failed or was skipped, though the baseline ran it",
                           KG_FMT(failed->raw));
    }
    bool any_judged = false;
    KG_EACH (row, table->matrix.rows) {
        const kg_binding *binding = kg_binding_of(table, row);
        if (!binding->unasked && !binding->ignored && has_side(row, KG_BASELINE) &&
            has_side(row, KG_CANDIDATE))
            return KG_OK;
        any_judged |= kg_is_gated(binding);
    }
    if (!any_judged)
        return KG_OK;
    return kg_fail(
        err, KG_ERR_DIFFERENT_MEASUREMENT, comparison->candidate->profiles.items[0]->origin.path.data,
        KG_NOWHERE,
        "run the same benchmarks on both sides, under the same names; `pairs` in the policy joins two names",
        "it has no benchmark in common with %s", comparison->baseline->profiles.items[0]->origin.path.data);
}

bool kg_judge_without_change(const kg_check_table *table, const kg_matrix_row *row, kg_notes *warnings,
                             kg_finding *finding) {
    const kg_matrix *matrix = &table->matrix;
    double after = kg_side_mean(matrix, row, KG_CANDIDATE);
    if (!has_side(row, KG_CANDIDATE)) {
        kg_notes_add(
            warnings, "missing-benchmark",
            "benchmarks of the baseline are missing from the candidate; if that is meant, give them a rule "
            "with 'ignore: true'");
        *finding = (kg_finding){KG_INCONCLUSIVE, {KG_REASON_MISSING_BENCHMARK}};
    } else if (!has_side(row, KG_BASELINE)) {
        *finding = (kg_finding){KG_PASS, {KG_REASON_NEW_BENCHMARK}};
    } else if (kg_side_mean(matrix, row, KG_BASELINE) > 0) {
        return false;
    } else if (after <= 0 || kg_binding_of(table, row)->better == KG_HIGHER_IS_BETTER) {
        *finding = (kg_finding){after > 0 ? KG_IMPROVED : KG_PASS};
    } else if (kg_is_time(row->metric) && after <= (double)matrix->tick_ns) {
        *finding = (kg_finding){KG_INCONCLUSIVE, {KG_REASON_CLOCK_TICK}};
    } else {
        *finding = (kg_finding){KG_FAIL, {KG_REASON_ROSE_FROM_ZERO}};
    }
    return true;
}
