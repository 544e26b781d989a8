/* Sorts every run's kernels into rows. The sides are paired with each other, and each older run with the
 * run after it, so that a row is followed back through renames. */
#include "base/hash.h"
#include "ingest/work.h"
#include "matrix/matrix.h"

typedef struct {
    kg_matrix *matrix;
    const kg_alignment *alignment;
    kg_arena *names;
    kg_intern known[KG_KIND_COUNT];
    kg_ids known_pairs[KG_KIND_COUNT]; /* the pair that had each name last */
    kg_ids merged_into;                /* by pair; itself, until a swap joins it to another */
} aligner;

typedef struct {
    double time;
    uint64_t content;
    kg_profile *profile;
} sortable;

static int by_content(const void *left, const void *right) {
    const sortable *a = left, *b = right;
    return a->time != b->time ? KG_ORDER(a->time, b->time) : KG_ORDER(a->content, b->content);
}

static sortable sortable_of(kg_profile *profile) {
    sortable run = {.content = (uint64_t)profile->whole.wall, .profile = profile};
    KG_EACH (series, profile->series) {
        run.time += series->total;
        run.content = kg_hash_number(run.content + series->calls);
        KG_EACH (sample, series->samples)
            run.content = 31 * run.content + (uint64_t)sample->duration;
    }
    return run;
}

/* In an order of their own, so that nothing after this can depend on the one that they were given in. */
static kg_runs ordered(const kg_runs *given, bool keep_order) {
    KG_VEC(sortable) all = {0};
    kg_runs runs = {0};
    for (size_t i = 0; given && i < given->profiles.count; i++)
        KG_PUSH(all, keep_order ? (sortable){.profile = given->profiles.items[i]}
                                : sortable_of(given->profiles.items[i]));
    if (!keep_order)
        KG_SORT(all, by_content);
    KG_EACH (run, all)
        KG_PUSH(runs.profiles, run->profile);
    KG_FREE(all);
    return runs;
}

static size_t add_runs(kg_matrix *matrix, const kg_runs *runs) {
    for (size_t i = 0; runs && i < runs->profiles.count; i++) {
        const kg_profile *profile = runs->profiles.items[i];
        size_t kernels = profile->catalog.kernels.count;
        kg_run run = {profile, KG_ARENA_NEW(&matrix->arena, uint32_t, kernels)};
        for (size_t kernel = 0; kernel < kernels; kernel++)
            run.pair_of[kernel] = KG_NO_ID;
        KG_PUSH(matrix->runs, run);
    }
    return runs ? runs->profiles.count : 0;
}

static uint32_t *pair_slot(const kg_run *run, kg_kind kind, kg_str name) {
    uint32_t kernel = kg_catalog_find_kernel(&run->profile->catalog, kind, name);
    return kernel == KG_NO_ID ? NULL : &run->pair_of[kernel];
}

static void remember(aligner *a, const kg_named *member, uint32_t pair) {
    if (kg_intern_add(&a->known[member->kind], member->raw) == a->known_pairs[member->kind].count)
        KG_PUSH(a->known_pairs[member->kind], pair);
}

static uint32_t recall(const aligner *a, const kg_named *member) {
    uint32_t id = kg_intern_find(&a->known[member->kind], member->raw);
    return id < a->known_pairs[member->kind].count ? a->known_pairs[member->kind].items[id] : KG_NO_ID;
}

static void place_sides(aligner *a) {
    kg_matrix *matrix = a->matrix;
    for (uint32_t pair = 0; pair < matrix->pairs.count; pair++) {
        KG_PUSH(a->merged_into, pair);
        KG_EACH_COMPARED (at, matrix) {
            KG_EACH (member, matrix->pairs.items[pair].members[kg_side_of(matrix, at)]) {
                uint32_t *slot = pair_slot(&matrix->runs.items[at], member->kind, member->raw);
                if (slot && *slot == KG_NO_ID)
                    *slot = pair;
            }
        }
    }
    for (int side = 0; side < KG_SIDES && matrix->columns.history; side++)
        for (uint32_t pair = 0; pair < matrix->pairs.count; pair++)
            KG_EACH (member, matrix->pairs.items[pair].members[side])
                remember(a, member, pair);
}

/* Returns false unless both runs have the same names, which nearly all neighbours do. */
static bool copy_places(kg_run *older, const kg_run *newer) {
    const kg_catalog *ours = &older->profile->catalog, *theirs = &newer->profile->catalog;
    if (ours->kernels.count != theirs->kernels.count)
        return false;
    for (size_t id = 0; id < ours->kernels.count; id++) {
        const kg_kernel *kernel = &ours->kernels.items[id], *same_place = &theirs->kernels.items[id];
        const uint32_t *slot =
            kernel->kind == same_place->kind && kg_str_equal(kernel->name, same_place->name)
                ? &newer->pair_of[id]
                : pair_slot(newer, kernel->kind, kernel->name);
        if (!slot || !kernel->calls != !theirs->kernels.items[slot - newer->pair_of].calls)
            return false;
        older->pair_of[id] = *slot;
    }
    return true;
}

static uint32_t root_of(const aligner *a, uint32_t pair) {
    while (pair != KG_NO_ID && a->merged_into.items[pair] != pair)
        pair = a->merged_into.items[pair];
    return pair;
}

/* The row of the newer run's members. A swap that spans several rows joins them in a trend. In a comparison
 * the past may not change the rows, so they have no value before it. */
static uint32_t successor(aligner *a, const kg_pair *link, const kg_run *newer) {
    uint32_t found = KG_NO_ID;
    KG_EACH (member, link->members[KG_CANDIDATE]) {
        const uint32_t *slot = pair_slot(newer, member->kind, member->raw);
        uint32_t pair = root_of(a, slot ? *slot : KG_NO_ID);
        if (found == KG_NO_ID || found == pair)
            found = pair;
        else if (a->alignment->baseline)
            return KG_NO_ID;
        else if (pair < a->merged_into.count)
            a->merged_into.items[pair] = found;
    }
    return found;
}

static uint32_t add_bygone_pair(aligner *a, const kg_pair *link) {
    kg_pair pair = {kg_arena_copy(a->names, link->name), link->kind, KG_MATCH_REMOVED, "only in older runs"};
    KG_PUSH(a->merged_into, (uint32_t)a->matrix->pairs.count);
    KG_PUSH(a->matrix->pairs, pair);
    return KG_LAST(a->merged_into);
}

static void place_link(aligner *a, const kg_pair *link, kg_run *older, const kg_run *newer) {
    if (!link->members[KG_BASELINE].count)
        return;
    bool trend = !a->alignment->baseline;
    uint32_t pair = link->members[KG_CANDIDATE].count ? successor(a, link, newer)
                                                      : recall(a, link->members[KG_BASELINE].items);
    pair = pair == KG_NO_ID && trend ? add_bygone_pair(a, link) : pair;
    KG_EACH (member, link->members[KG_BASELINE]) {
        uint32_t *slot = pair_slot(older, member->kind, member->raw);
        if (!slot || pair == KG_NO_ID)
            continue;
        *slot = pair;
        if (trend && recall(a, member) == KG_NO_ID)
            KG_PUSH(a->matrix->pairs.items[pair].members[KG_BASELINE],
                    (kg_named){member->raw, kg_arena_copy(a->names, member->clean), member->kind});
        remember(a, member, pair);
    }
}

static void follow_back(aligner *a, kg_run *older, const kg_run *newer) {
    if (copy_places(older, newer))
        return;
    for (size_t kernel = 0; kernel < older->profile->catalog.kernels.count; kernel++)
        older->pair_of[kernel] = KG_NO_ID;
    kg_profile *both[] = {(kg_profile *)older->profile, (kg_profile *)newer->profile};
    kg_runs before = {.profiles = {both, 1}}, after = {.profiles = {both + 1, 1}};
    kg_arena scratch = {0};
    kg_pairs links = {0};
    kg_pair_kernels(&before, &after, a->alignment->rules, &scratch, &links);
    KG_EACH (link, links)
        place_link(a, link, older, newer);
    kg_pairs_free(&links);
    kg_arena_free(&scratch);
}

static void move_members(kg_pair *into, kg_pair *from) {
    for (int side = 0; side < KG_SIDES; side++) {
        KG_EACH (member, from->members[side])
            KG_PUSH(into->members[side], *member);
        KG_FREE(from->members[side]);
    }
}

/* Drops the pairs that were merged away, and host operators beside kernels. Returns each pair's new id. */
static uint32_t *compact_pairs(aligner *a) {
    kg_pairs *pairs = &a->matrix->pairs;
    uint32_t *ids = KG_NEW(uint32_t, pairs->count), count = (uint32_t)pairs->count;
    for (uint32_t id = 0; id < count; id++)
        if (root_of(a, id) != id)
            move_members(&pairs->items[root_of(a, id)], &pairs->items[id]);
    pairs->count = 0;
    for (uint32_t id = 0; id < count; id++) {
        kg_pair pair = pairs->items[id];
        bool kept = root_of(a, id) == id && (pair.kind != KG_KIND_HOST || kg_is_host_time(a->matrix->metric));
        ids[id] = kept ? (uint32_t)pairs->count : KG_NO_ID;
        if (kept)
            pairs->items[pairs->count++] = pair;
        for (int side = 0; side < KG_SIDES && !kept; side++)
            KG_FREE(pair.members[side]);
    }
    for (uint32_t id = 0; id < count; id++)
        ids[id] = ids[root_of(a, id)];
    return ids;
}

static void index_run(kg_matrix *matrix, kg_run *run, const uint32_t *pair_ids) {
    size_t kernels = run->profile->catalog.kernels.count;
    run->first_series = KG_ARENA_NEW(&matrix->arena, uint32_t, kernels + 1);
    run->next_kernel = KG_ARENA_NEW(&matrix->arena, uint32_t, kernels);
    run->first_kernel = KG_ARENA_NEW(&matrix->arena, uint32_t, matrix->pairs.count);
    for (size_t pair = 0; pair < matrix->pairs.count; pair++)
        run->first_kernel[pair] = KG_NO_ID;
    KG_EACH (series, run->profile->series)
        run->first_series[series->kernel + 1]++;
    for (uint32_t kernel = 0; kernel < kernels; kernel++) {
        run->first_series[kernel + 1] += run->first_series[kernel];
        uint32_t *pair = &run->pair_of[kernel];
        *pair = *pair == KG_NO_ID ? KG_NO_ID : pair_ids[*pair];
        if (*pair == KG_NO_ID)
            continue;
        run->next_kernel[kernel] = run->first_kernel[*pair];
        run->first_kernel[*pair] = kernel;
    }
}

static void describe_values(kg_matrix *matrix) {
    KG_EACH_COMPARED (at, matrix) {
        const kg_profile *profile = matrix->runs.items[at].profile;
        matrix->tick_ns = KG_MAX(matrix->tick_ns, profile->origin.tick_ns);
        if (!matrix->metric || profile->origin.metric.relative)
            matrix->metric = kg_has_device_work(&profile->catalog) ? &profile->origin.metric : &kg_host_time;
    }
}

bool kg_is_communication_row(const kg_matrix_row *row) {
    return row->communicates;
}

static bool communicates(const kg_matrix *matrix, const kg_named *member) {
    KG_EACH_COMPARED (at, matrix) {
        const kg_kernel *kernel = kg_kernel_named(matrix->runs.items[at].profile, member->kind, member->raw);
        if (kernel && kernel->collective)
            return true;
    }
    return member->kind == KG_KIND_KERNEL && !matrix->metric->of_suite && kg_is_communication(member->raw);
}

static kg_matrix_row row_of(const kg_matrix *matrix, const kg_pair *pair) {
    kg_matrix_row row = {pair, matrix->metric, .communicates = true};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            row.communicates = row.communicates && communicates(matrix, member);
    row.is_work = pair->kind != KG_KIND_COPY && pair->kind != KG_KIND_API && !kg_is_communication_row(&row);
    return row;
}

void kg_matrix_align(kg_matrix *matrix, const kg_alignment *alignment, kg_arena *names) {
    *matrix = (kg_matrix){0};
    aligner a = {matrix, alignment, names};
    kg_runs baseline = ordered(alignment->baseline, alignment->in_turns);
    kg_runs candidate = ordered(alignment->candidate, alignment->in_turns);
    matrix->columns.history = add_runs(matrix, alignment->history);
    matrix->columns.baseline = add_runs(matrix, &baseline);
    matrix->columns.candidate = add_runs(matrix, &candidate);
    describe_values(matrix);
    kg_pair_kernels(alignment->baseline ? &baseline : &candidate, &candidate, alignment->rules, names,
                    &matrix->pairs);
    place_sides(&a);
    for (size_t at = matrix->columns.history; at-- > 0;)
        follow_back(&a, &matrix->runs.items[at], &matrix->runs.items[at + 1]);
    uint32_t *pair_ids = compact_pairs(&a);
    KG_EACH (run, matrix->runs)
        index_run(matrix, run, pair_ids);
    KG_EACH (pair, matrix->pairs)
        KG_PUSH(matrix->rows, row_of(matrix, pair));
    free(pair_ids);
    for (size_t kind = 0; kind < KG_KIND_COUNT; kind++) {
        kg_intern_free(&a.known[kind]);
        KG_FREE(a.known_pairs[kind]);
    }
    KG_FREE(a.merged_into);
    KG_FREE(baseline.profiles);
    KG_FREE(candidate.profiles);
}

void kg_matrix_free(kg_matrix *matrix) {
    KG_FREE(matrix->runs);
    KG_FREE(matrix->rows);
    KG_FREE(matrix->parts);
    KG_FREE(matrix->slices);
    kg_pairs_free(&matrix->pairs);
    kg_arena_free(&matrix->arena);
}
