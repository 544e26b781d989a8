#include "analysis/diff.h"

#include <math.h>

#include "analysis/benchmarks.h"
#include "analysis/runs.h"
#include "base/buffer.h"
#include "ingest/comparable.h"
#include "match/pairing.h"

/* Candidates may pair the baseline's kernels in different groups. Kernels that any of them groups share a
 * row, so that each is counted once: `parents` is a union-find over `keys`. */
typedef struct {
    kg_intern keys;
    kg_ids parents;
} grouping;

static bool is_listed(const kg_diff *diff, kg_kind kind) {
    return kind == diff->kind || (diff->kind == KG_KIND_KERNEL && kind == KG_KIND_GRAPH);
}

/* `origin` keeps a baseline's raw name apart from the name of a new row. */
static uint32_t group_of(grouping *groups, char origin, kg_kind kind, kg_str name) {
    kg_buf key = {0};
    kg_buf_printf(&key, "%c%d", origin, (int)kind);
    kg_buf_add(&key, name);
    uint32_t id = kg_intern_add(&groups->keys, kg_buf_str(&key));
    kg_buf_free(&key);
    if (id == groups->parents.count)
        KG_PUSH(groups->parents, id);
    for (uint32_t *parents = groups->parents.items; parents[id] != id; id = parents[id])
        parents[id] = parents[parents[id]];
    return id;
}

static uint32_t join_pair(grouping *groups, const kg_pair *pair) {
    uint32_t root =
        pair->members[KG_BASELINE].count ? KG_NO_ID : group_of(groups, '+', pair->kind, pair->name);
    KG_EACH (member, pair->members[KG_BASELINE]) {
        uint32_t own = group_of(groups, '=', member->kind, member->raw);
        root = root == KG_NO_ID ? own : root;
        groups->parents.items[own] = root;
    }
    return root;
}

static void add_to_cell(kg_diff_cell *cell, uint64_t calls, int64_t total, double per_run) {
    cell->calls += calls;
    cell->total = total > INT64_MAX - cell->total ? INT64_MAX : cell->total + total;
    cell->per_run += per_run;
}

static void add_member(kg_diff *diff, kg_diff_row *row, size_t input, const kg_named *member) {
    const kg_runs *runs = &diff->inputs[input];
    KG_PUSH(row->cells[input].names, member->raw);
    KG_EACH (profile, runs->profiles) {
        const kg_kernel *kernel = kg_kernel_named(*profile, member->kind, member->raw);
        if (!kernel)
            continue;
        double per_run = ((double)kernel->total + kernel->fraction) / (double)runs->profiles.count;
        add_to_cell(&row->cells[input], kernel->calls, kernel->total, per_run);
    }
}

static void add_pair(kg_diff *diff, kg_diff_row *row, size_t input, const kg_pair *pair) {
    kg_diff_cell *cell = &row->cells[input];
    bool joins_another = cell->match_reason != NULL;
    cell->match = joins_another && cell->match != pair->match ? KG_MATCH_REPLACED : pair->match;
    cell->match_reason = pair->reason ? pair->reason : "";
    if (pair->members[KG_BASELINE].count > 1)
        row->name = pair->name;
    if (input == 1)
        KG_EACH (member, pair->members[KG_BASELINE])
            add_member(diff, row, 0, member);
    KG_EACH (member, pair->members[KG_CANDIDATE])
        add_member(diff, row, input, member);
}

static kg_diff_row new_row(kg_diff *diff, kg_str name, kg_kind kind) {
    return (kg_diff_row){name, kind, KG_ARENA_NEW(&diff->arena, kg_diff_cell, diff->input_count),
                         .metric = &kg_origin_of(diff->inputs)->metric};
}

static void fill_rows(kg_diff *diff) {
    kg_pairs *pairs = KG_ARENA_NEW(&diff->arena, kg_pairs, diff->input_count);
    grouping groups = {0};
    for (size_t input = 1; input < diff->input_count; input++) {
        kg_pair_kernels(&diff->inputs[0], &diff->inputs[input], &(kg_pairing_rules){0}, &diff->arena,
                        &pairs[input]);
        KG_EACH (pair, pairs[input])
            join_pair(&groups, pair);
    }
    size_t *row_numbers = KG_ARENA_NEW(&diff->arena, size_t, groups.parents.count); /* from 1 */
    for (size_t input = 1; input < diff->input_count; input++) {
        KG_EACH (pair, pairs[input]) {
            if (!is_listed(diff, pair->kind))
                continue;
            size_t *number = &row_numbers[join_pair(&groups, pair)];
            if (!*number) {
                KG_PUSH(diff->rows, new_row(diff, pair->name, pair->kind));
                *number = diff->rows.count;
            }
            add_pair(diff, &diff->rows.items[*number - 1], input, pair);
        }
        kg_pairs_free(&pairs[input]);
    }
    kg_intern_free(&groups.keys);
    KG_FREE(groups.parents);
}

/* False where no input has the metric for this benchmark. */
static bool take_means(const kg_diff *diff, const kg_diff_row *benchmark, kg_diff_row *row) {
    bool any = false;
    for (size_t input = 0; input < diff->input_count; input++) {
        const kg_diff_cell *whole = &benchmark->cells[input];
        kg_diff_cell *cell = &row->cells[input];
        *cell = (kg_diff_cell){.total = row->metric == diff->total.metric ? whole->total : 0,
                               .match = whole->match,
                               .match_reason = whole->match_reason};
        KG_EACH (name, whole->names) {
            kg_figure figure = kg_benchmark_mean(&diff->inputs[input], *name, row->metric);
            if (figure.count)
                KG_PUSH(cell->names, *name);
            add_to_cell(cell, figure.count, 0, figure.mean);
        }
        if (input && !cell->calls != !row->cells[0].calls)
            cell->match = cell->calls ? KG_MATCH_ADDED : KG_MATCH_REMOVED;
        any |= cell->calls > 0;
    }
    return any;
}

/* A row for each benchmark and each metric that a check would judge, with its mean. */
static void split_by_metric(kg_diff *diff) {
    kg_metrics metrics = {0};
    for (size_t input = 0; input < diff->input_count; input++)
        kg_list_metrics(&diff->inputs[input], &metrics);
    __typeof__(diff->rows) benchmarks = diff->rows;
    diff->rows = (__typeof__(diff->rows)){0};
    KG_EACH (benchmark, benchmarks) {
        KG_EACH (metric, metrics) {
            if ((*metric)->on_request && *metric != diff->total.metric)
                continue;
            kg_diff_row row = new_row(diff, benchmark->name, benchmark->kind);
            row.metric = *metric;
            if (take_means(diff, benchmark, &row))
                KG_PUSH(diff->rows, row);
        }
        for (size_t input = 0; input < diff->input_count; input++)
            KG_FREE(benchmark->cells[input].names);
    }
    KG_FREE(benchmarks);
    KG_FREE(metrics);
}

static bool differs_between_inputs(const kg_diff *diff, const kg_diff_row *row) {
    for (size_t input = 1; input < diff->input_count; input++)
        if (row->cells[0].calls && row->cells[input].calls &&
            row->cells[input].per_run != row->cells[0].per_run)
            return true;
    return false;
}

/* Beside each compiled kernel's size, a row for each of its resources that changed. Those come first. */
static void add_changed_resources(kg_diff *diff) {
    kg_metrics metrics = {0};
    kg_list_metrics(diff->inputs, &metrics);
    for (size_t i = 0, kernels = diff->rows.count; i < kernels; i++)
        KG_EACH (metric, metrics) {
            if (*metric == diff->total.metric)
                continue;
            kg_diff_row row = new_row(diff, diff->rows.items[i].name, KG_KIND_KERNEL);
            row.metric = *metric;
            row.largest_change = INFINITY;
            if (take_means(diff, &diff->rows.items[i], &row) && differs_between_inputs(diff, &row))
                KG_PUSH(diff->rows, row);
            else
                for (size_t input = 0; input < diff->input_count; input++)
                    KG_FREE(row.cells[input].names);
        }
    KG_FREE(metrics);
}

static bool is_in_every_input(const kg_diff *diff, const kg_diff_row *row) {
    for (size_t input = 0; input < diff->input_count; input++)
        if (row->cells[input].per_run <= 0)
            return false;
    return true;
}

static void take_geometric_means(kg_diff *diff) {
    for (size_t input = 0; input < diff->input_count; input++) {
        double sum = 0, count = 0;
        KG_EACH (row, diff->rows)
            if (row->metric == diff->total.metric && is_in_every_input(diff, row)) {
                sum += log(row->cells[input].per_run);
                count++;
            }
        diff->total.cells[input].per_run = count > 0 ? exp(sum / count) : NAN;
    }
}

/* A benchmark that went comes first, and one that is new last. */
static double change_of(const kg_diff_row *row, size_t input) {
    double before = row->cells[0].per_run, after = row->cells[input].per_run;
    if (!row->metric->of_suite)
        return fabs(after - before);
    return row->cells[0].calls && before != after ? fabs(log(fabs(after / before))) : 0;
}

static int largest_change_first(const void *left, const void *right) {
    const kg_diff_row *a = left, *b = right;
    if (a->largest_change != b->largest_change)
        return KG_ORDER(b->largest_change, a->largest_change);
    if (a->cells[0].per_run != b->cells[0].per_run)
        return KG_ORDER(b->cells[0].per_run, a->cells[0].per_run);
    int order = a->kind != b->kind ? KG_ORDER(a->kind, b->kind) : kg_str_compare(a->name, b->name);
    return order ? order : kg_str_compare(a->metric->name, b->metric->name);
}

static double steps_a_run(const kg_runs *runs) {
    return (double)kg_count_steps(runs) / (double)runs->profiles.count;
}

static kg_status check_input(kg_diff *diff, const kg_runs *runs, kg_error *err) {
    const char *path = runs->paths.items[0].data;
    kg_notes *warnings = &diff->warnings;
    if (!kg_runs_have(runs, diff->kind) &&
        !(diff->kind == KG_KIND_KERNEL && kg_runs_have(runs, KG_KIND_GRAPH)))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "record every input with the same profiler settings, or choose another --kind",
                       "it has nothing of the kind '%s'", kg_kind_name(diff->kind));
    kg_gather_notes(warnings, runs, runs == diff->inputs ? "baseline: " : "candidate: ");
    kg_allowances allow = {
        .different_device = true, .different_method = true, .truncated = true, .shares = true};
    KG_TRY(
        kg_check_comparable(diff->inputs->profiles.items[0], runs->profiles.items[0], allow, warnings, err));
    double steps = steps_a_run(runs), first_steps = steps_a_run(diff->inputs);
    if (steps > 0 && first_steps > 0 && steps != first_steps)
        kg_notes_add(
            warnings, "different-length",
            "%s has %g steps a run and the baseline %g; diff does not scale for that, and check does", path,
            steps, first_steps);
    return KG_OK;
}

kg_status kg_find_differences(kg_diff *diff, kg_error *err) {
    for (size_t input = 0; input < diff->input_count; input++)
        KG_TRY(check_input(diff, &diff->inputs[input], err));
    diff->total = new_row(diff, KG_STR("total"), diff->kind);
    fill_rows(diff);
    if (diff->total.metric->of_suite)
        split_by_metric(diff);
    else if (kg_is_compiled(diff->inputs->profiles.items[0]))
        add_changed_resources(diff);
    KG_EACH (row, diff->rows)
        for (size_t input = 0; input < diff->input_count; input++) {
            const kg_diff_cell *cell = &row->cells[input];
            row->largest_change = fmax(row->largest_change, change_of(row, input));
            if (row->metric == diff->total.metric)
                add_to_cell(&diff->total.cells[input], cell->calls, cell->total, cell->per_run);
        }
    if (diff->total.metric->of_suite)
        take_geometric_means(diff);
    KG_SORT(diff->rows, largest_change_first);
    return KG_OK;
}

void kg_diff_free(kg_diff *diff) {
    KG_EACH (row, diff->rows)
        for (size_t input = 0; input < diff->input_count; input++)
            KG_FREE(row->cells[input].names);
    KG_FREE(diff->rows);
    kg_notes_free(&diff->warnings);
    kg_arena_free(&diff->arena);
}
