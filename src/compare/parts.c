/* A row of swapped kernels is judged by its net, which would dilute one member's regression. So each member
 * is also judged, as a part, on the launches that did not change: same grid, same operator, as often. */
#include <math.h>

#include "base/hash.h"
#include "compare/study.h"

typedef struct {
    uint64_t name, op;
    kg_shape shape;
} series_key;

typedef struct {
    double calls; /* for one step of the first run */
    size_t runs;  /* that launch it as often */
} tally;

typedef struct {
    kg_intern keys;
    KG_VEC(tally) tallies;
} tallies;

static tally *tally_of(tallies *all, const kg_run *run, const kg_series *series) {
    const kg_catalog *catalog = &run->profile->catalog;
    series_key key = {kg_hash(catalog->kernels.items[series->kernel].name),
                      kg_hash(kg_text_at(catalog, series->op)), *kg_shape_at(catalog, series->shape)};
    uint32_t id = kg_intern_add(&all->keys, KG_BYTES_OF(key));
    while (all->tallies.count <= id)
        KG_PUSH(all->tallies, (tally){0});
    return &all->tallies.items[id];
}

static void mark_unchanged_series(kg_study *study, size_t index) {
    tallies all = {0};
    for (size_t at = 0; at < kg_judged_runs(study); at++) {
        const kg_run *run = &study->runs.items[at];
        KG_EACH_KERNEL(kernel, run, index) {
            KG_EACH_SERIES(series, run, kernel) {
                tally *seen = tally_of(&all, run, series);
                double calls = (double)series->calls / run->all_steps;
                seen->calls = at ? seen->calls : calls;
                seen->runs += kg_same_calls(seen->calls, calls) &&
                              (kg_shape_at(&run->profile->catalog, series->shape)->known & KG_HAS_GRID);
            }
        }
    }
    KG_EACH (run, study->runs) {
        KG_EACH_KERNEL(kernel, run, index) {
            KG_EACH_SERIES(series, run, kernel) {
                run->unchanged[series - run->profile->series.items] =
                    tally_of(&all, run, series)->runs == kg_judged_runs(study);
            }
        }
    }
    kg_intern_free(&all.keys);
    KG_FREE(all.tallies);
}

static bool has_unchanged_series(const kg_run *run, const kg_named *member) {
    uint32_t kernel = kg_catalog_find_kernel(&run->profile->catalog, member->kind, member->raw);
    if (kernel == KG_NO_ID)
        return false;
    KG_EACH_SERIES(series, run, kernel) {
        if (run->unchanged[series - run->profile->series.items])
            return true;
    }
    return false;
}

void kg_find_parts(kg_study *study) {
    KG_EACH (run, study->runs)
        run->unchanged = KG_ARENA_NEW(&study->scratch, bool, run->profile->series.count);
    for (size_t index = 0; index < study->items.count; index++) {
        kg_item *whole = &study->items.items[index];
        if (whole->row.match != KG_MATCH_REPLACED || !whole->row.gated || whole->rule.group.len)
            continue;
        mark_unchanged_series(study, index);
        KG_EACH (member, whole->pair->members[KG_BASELINE]) {
            if (!has_unchanged_series(&study->runs.items[0], member))
                continue;
            kg_row row = {
                .name = member->clean, .kind = member->kind, .limit_percent = whole->row.limit_percent};
            KG_PUSH(study->parts,
                    (kg_item){.row = row, .rule = whole->rule, .whole = whole, .member = member});
        }
    }
}
