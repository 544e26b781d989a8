/* A step's causes are those that `check` would give for the runs on either side of it. */
#include "analysis/causes/causes.h"
#include "analysis/trend/stages.h"

enum { MOST_RUNS = 3 }; /* a side */

typedef struct {
    size_t first[KG_SIDES], count[KG_SIDES]; /* runs */
    size_t pair;
    kg_move *step;
} request;

static int by_runs(const void *left, const void *right) {
    const request *a = left, *b = right;
    int order = memcmp(a, b, offsetof(request, pair));
    return order ? order : KG_ORDER(a->pair, b->pair);
}

/* The nearest runs that have the row, and are at the step's own levels. */
static request request_of(const kg_trend_workload *workload, const kg_trend_row *row, kg_move *step) {
    const kg_point *points = workload->points.items;
    size_t oldest = step->from, newest = step->to;
    KG_EACH (stretch, row->levels.stretches) {
        while (stretch->to == step->to && oldest > stretch->from && step->from - oldest + 1 < MOST_RUNS &&
               !isnan(row->values[oldest - 1]))
            oldest--;
        while (stretch->from == step->to && newest + 1 < stretch->to && newest - step->to + 1 < MOST_RUNS &&
               !isnan(row->values[newest + 1]))
            newest++;
    }
    size_t end = points[step->from].first_run + points[step->from].runs, start = points[step->to].first_run;
    size_t before = KG_MIN(end - points[oldest].first_run, MOST_RUNS);
    size_t after = KG_MIN(points[newest].first_run + points[newest].runs - start, MOST_RUNS);
    return (request){{end - before, start}, {before, after}, .step = step};
}

static void add_names(const kg_matrix *matrix, const request *asked, int side, kg_intern *names) {
    for (size_t at = asked->first[side]; at < asked->first[side] + asked->count[side]; at++) {
        const kg_run *run = &matrix->runs.items[at];
        KG_EACH_KERNEL(kernel, run, asked->pair) {
            kg_intern_add(names, run->profile->catalog.kernels.items[kernel].name);
        }
    }
}

static kg_match match_of(const kg_intern names[KG_SIDES]) {
    size_t shared = 0, before = names[KG_BASELINE].keys.count, after = names[KG_CANDIDATE].keys.count;
    KG_EACH (name, names[KG_BASELINE].keys)
        shared += kg_intern_find(&names[KG_CANDIDATE], *name) != KG_NO_ID;
    return shared == before && shared == after ? KG_MATCH_EXACT : KG_MATCH_REPLACED;
}

static void explain(const kg_evidence *evidence, const kg_matrix *matrix, const request *asked,
                    kg_arena *arena) {
    const kg_pair *pair = &matrix->pairs.items[asked->pair];
    kg_move *step = asked->step;
    kg_intern names[KG_SIDES] = {0};
    kg_row row = {.name = pair->name,
                  .kind = pair->kind,
                  .verdict = KG_FAIL,
                  .metric = *matrix->metric,
                  .change_percent = step->change_percent};
    for (int side = 0; side < KG_SIDES; side++) {
        add_names(matrix, asked, side, &names[side]);
        row.sides[side].names = names[side].keys;
        row.sides[side].judged = side == KG_BASELINE ? step->before : step->after;
    }
    row.match = match_of(names);
    kg_explain_row(evidence, &row, arena);
    KG_EACH (cause, row.causes)
        KG_PUSH(step->causes, *cause);
    KG_FREE(row.causes);
    for (int side = 0; side < KG_SIDES; side++)
        kg_intern_free(&names[side]);
}

void kg_explain_steps(const kg_runs *ordered, const kg_matrix *matrix, kg_trend_workload *workload,
                      kg_arena *arena) {
    KG_VEC(request) requests = {0};
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        kg_trend_row *row = &workload->metrics.items[0].rows.items[pair];
        KG_EACH (move, row->moves)
            if (!move->is_creep && move->source == KG_FROM_CODE && move->standing != KG_MOVE_SMALL) {
                KG_PUSH(requests, request_of(workload, row, move));
                KG_LAST(requests).pair = pair;
            }
    }
    KG_SORT(requests, by_runs);
    kg_runs sides[KG_SIDES] = {0};
    kg_evidence *evidence = NULL;
    KG_EACH (asked, requests) {
        if (!evidence || memcmp(asked, asked - 1, offsetof(request, pair)) != 0) {
            kg_evidence_free(evidence);
            for (int side = 0; side < KG_SIDES; side++)
                sides[side] =
                    (kg_runs){.profiles = {ordered->profiles.items + asked->first[side], asked->count[side]}};
            evidence = kg_evidence_new(&sides[KG_BASELINE], &sides[KG_CANDIDATE]);
        }
        explain(evidence, matrix, asked, arena);
    }
    kg_evidence_free(evidence);
    KG_FREE(requests);
}
