/* A row of swapped kernels is judged by its net, which would dilute one member's regression. So each member
 * is also judged, as a part, on the launches that did not change: same grid, operator and inputs, as often.
 */
#include <math.h>

#include "base/hash.h"
#include "matrix/stages.h"

typedef struct {
    uint64_t name, op, inputs;
    kg_shape shape;
} series_key;

typedef struct {
    double calls; /* for one step of the reference */
    double now;   /* in the run at hand, over its layers */
    size_t runs;  /* that launch it as often */
} tally;

typedef struct {
    kg_intern keys;
    KG_VEC(tally) tallies;
} tallies;

static tally *tally_of(tallies *all, const kg_run *run, const kg_series *series) {
    const kg_catalog *catalog = &run->profile->catalog;
    series_key key = {kg_hash(catalog->kernels.items[series->kernel].name),
                      kg_hash(kg_text_at(catalog, series->op)), kg_hash(kg_text_at(catalog, series->inputs)),
                      *kg_shape_at(catalog, series->shape)};
    uint32_t id = kg_intern_add(&all->keys, KG_BYTES_OF(key));
    while (all->tallies.count <= id)
        KG_PUSH(all->tallies, (tally){0});
    return &all->tallies.items[id];
}

static void mark_unchanged_series(const kg_matrix *matrix, size_t index, bool **unchanged) {
    tallies all = {0};
    KG_EACH_COMPARED (at, matrix) {
        const kg_run *run = &matrix->runs.items[at];
        KG_EACH_KERNEL(kernel, run, index) {
            KG_EACH_SERIES(series, run, kernel) {
                if (kg_shape_at(&run->profile->catalog, series->shape)->known & KG_HAS_GRID)
                    tally_of(&all, run, series)->now += (double)series->calls / run->all_steps;
            }
        }
        KG_EACH (seen, all.tallies) {
            seen->calls = at > matrix->columns.history ? seen->calls : seen->now;
            seen->runs += seen->now > 0 && kg_same_calls(seen->calls, seen->now);
            seen->now = 0;
        }
    }
    KG_EACH (run, matrix->runs) {
        KG_EACH_KERNEL(kernel, run, index) {
            KG_EACH_SERIES(series, run, kernel) {
                unchanged[run - matrix->runs.items][series - run->profile->series.items] =
                    tally_of(&all, run, series)->runs == matrix->runs.count - matrix->columns.history;
            }
        }
    }
    kg_intern_free(&all.keys);
    KG_FREE(all.tallies);
}

static bool has_unchanged_series(const kg_run *run, const bool *unchanged, const kg_named *member) {
    uint32_t kernel = kg_catalog_find_kernel(&run->profile->catalog, member->kind, member->raw);
    if (kernel == KG_NO_ID)
        return false;
    KG_EACH_SERIES(series, run, kernel) {
        if (unchanged[series - run->profile->series.items])
            return true;
    }
    return false;
}

bool *const *kg_find_unchanged_parts(kg_matrix *matrix) {
    if (!matrix->columns.baseline)
        return NULL;
    bool **unchanged = KG_ARENA_NEW(&matrix->arena, bool *, matrix->runs.count);
    for (size_t at = 0; at < matrix->runs.count; at++)
        unchanged[at] = KG_ARENA_NEW(&matrix->arena, bool, matrix->runs.items[at].profile->series.count);
    for (size_t index = 0; index < matrix->pairs.count; index++) {
        const kg_pair *pair = &matrix->pairs.items[index];
        if (pair->match != KG_MATCH_REPLACED)
            continue;
        mark_unchanged_series(matrix, index, unchanged);
        KG_EACH (member, pair->members[KG_BASELINE])
            if (has_unchanged_series(kg_reference_run(matrix), unchanged[matrix->columns.history], member))
                KG_PUSH(matrix->parts, (kg_unchanged_part){index, member, {pair, matrix->metric}});
    }
    return unchanged;
}
