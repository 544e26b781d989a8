/* Kernels whose call count held are landmarks in the launch order. A gap is what runs between two of them,
 * and is known by those two and by how often they were neighbours before. Where two runs fill one gap
 * differently, the kernels that differ stand in for each other. No alignment is searched for, so this is
 * linear, and a long insertion disturbs nothing after it. */
#include "base/hash.h"
#include "match/likeness.h"
#include "match/units.h"

static const char same_place[] = "the same place in the launch order";

typedef struct {
    uint32_t unit, op;
    const kg_shape *shape;
} launch;

typedef KG_VEC(launch) launches;

typedef struct {
    uint32_t before, after; /* units; KG_NO_ID at an end */
    uint32_t turn;
} gap_key;

typedef struct {
    launches launches;
    double times; /* how many stretches of the order it pools */
} gap;

typedef struct {
    gap *items;
    size_t count, capacity;
    kg_intern keys; /* ids are indexes into `items` */
} gaps;

typedef struct {
    bool reshaped_move; /* a kernel whose grids changed is no landmark: it may now serve another layer */
    bool pooled;        /* gaps are known by their landmarks alone */
    bool only_unlinked;
} pass;

typedef struct {
    kg_units *units;
    pass how;
    double *surplus; /* by unit; 0 between uses */
    launches differing[KG_SIDES];
} placer;

static bool has_place(const kg_unit *unit) {
    return unit->class == KG_KIND_KERNEL * 2 || unit->class == KG_KIND_HOST * 2;
}

static bool is_landmark(const kg_unit *unit, pass how) {
    return !kg_unit_changed(unit) && !(how.reshaped_move && unit->reshaped);
}

static void close_gap(gaps *all, gap_key key, launches *pending) {
    uint32_t id = kg_intern_add(&all->keys, KG_BYTES_OF(key));
    if (id >= all->count)
        KG_PUSH(*all, (gap){0});
    all->items[id].times++;
    KG_EACH (item, *pending)
        KG_PUSH(all->items[id].launches, *item);
    pending->count = 0;
}

static gaps gaps_of(const kg_units *units, const kg_graph_run *run, pass how) {
    const kg_profile *profile = run->profile;
    gaps all = {0};
    launches pending = {0};
    kg_intern neighbours = {0};
    kg_ids turns = {0};
    uint32_t ends[2] = {KG_NO_ID, KG_NO_ID};
    for (size_t at = 0; at <= profile->order.count; at++) {
        uint32_t id = KG_NO_ID;
        if (at < profile->order.count) {
            const kg_series *series = &profile->series.items[profile->order.items[at]];
            id = kg_unit_of_series(units, run, series);
            if (id == KG_NO_ID || !has_place(&units->items[id]))
                continue;
            if (!is_landmark(&units->items[id], how)) {
                if (units->items[id].free)
                    KG_PUSH(pending, (launch){id, run->ops[series->op],
                                              kg_shape_at(&profile->catalog, series->shape)});
                continue;
            }
        }
        ends[0] = ends[1];
        ends[1] = id;
        uint32_t pair = kg_intern_add(&neighbours, KG_BYTES_OF(ends));
        if (pair >= turns.count)
            KG_PUSH(turns, 0);
        uint32_t turn = how.pooled ? 0 : turns.items[pair]++;
        if (pending.count)
            close_gap(&all, (gap_key){ends[0], ends[1], turn}, &pending);
    }
    KG_FREE(pending);
    KG_FREE(turns);
    kg_intern_free(&neighbours);
    return all;
}

static void free_gaps(gaps *all) {
    KG_EACH (item, *all)
        KG_FREE(item->launches);
    KG_FREE(*all);
    kg_intern_free(&all->keys);
}

/* Leaves in `differing` the first launch of each unit that one gap holds more of than the other. */
static void cancel_common(placer *p, const gap *a, const gap *b) {
    const gap *both[] = {a, b};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (item, both[side]->launches)
            p->surplus[item->unit] += side ? -a->times : b->times;
    for (int side = 0; side < KG_SIDES; side++) {
        p->differing[side].count = 0;
        KG_EACH (item, both[side]->launches)
            if (side ? p->surplus[item->unit] < 0 : p->surplus[item->unit] > 0) {
                KG_PUSH(p->differing[side], *item);
                p->surplus[item->unit] = 0;
            }
    }
}

static bool is_twin(const kg_units *units, const launch *a, const launch *b) {
    const kg_node *nodes = units->graph->nodes.items;
    bool same_launch = a->shape->known & b->shape->known & KG_HAS_GRID &&
                       !memcmp(a->shape->grid, b->shape->grid, sizeof a->shape->grid) &&
                       !memcmp(a->shape->block, b->shape->block, sizeof a->shape->block);
    return (same_launch && a->op == b->op) || kg_are_alike(nodes[units->items[a->unit].node].named.clean,
                                                           nodes[units->items[b->unit].node].named.clean);
}

/* Several renamed in a row keep a row each, so that one's regression is not lost among the others. */
static bool link_one_by_one(placer *p) {
    const launches *gone = &p->differing[KG_BASELINE], *come = &p->differing[KG_CANDIDATE];
    if (gone->count != come->count)
        return false;
    for (size_t i = 0; gone->count > 1 && i < gone->count; i++)
        if (!is_twin(p->units, &gone->items[i], &come->items[i]))
            return false;
    for (size_t i = 0; i < gone->count; i++)
        kg_link_units(p->units, (uint32_t[]){gone->items[i].unit, come->items[i].unit}, 2, same_place);
    return true;
}

typedef KG_VEC(size_t) counts;

/* Operators that launch on both sides divide the gap. What is left belongs together, or, if it only went,
 * was fused into the rest. What only came, under an operator of its own, is new. */
static void link_by_operator(placer *p) {
    kg_buckets by_op = {0};
    counts gone = {0}; /* by bucket */
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (item, p->differing[side]) {
            uint32_t bucket = kg_buckets_add(&by_op, item->op, KG_STR(""), item->unit);
            if (bucket >= gone.count)
                KG_PUSH(gone, 0);
            gone.items[bucket] += side == KG_BASELINE;
        }
    kg_ids rest = {0}, all_matched = {0};
    size_t rest_gone = 0;
    for (size_t i = 0; i < by_op.count; i++) {
        const kg_ids *ids = &by_op.items[i];
        bool matched = gone.items[i] && gone.items[i] < ids->count;
        if (matched)
            kg_link_units(p->units, ids->items, ids->count, same_place);
        else
            rest_gone += gone.items[i];
        KG_EACH (id, *ids)
            KG_PUSH(*(matched ? &all_matched : &rest), *id);
    }
    if (rest_gone && rest_gone == rest.count)
        KG_EACH (id, all_matched)
            KG_PUSH(rest, *id);
    if (rest_gone)
        kg_link_units(p->units, rest.items, rest.count, same_place);
    KG_FREE(rest);
    KG_FREE(all_matched);
    KG_FREE(gone);
    kg_buckets_free(&by_op);
}

static void compare_gaps(placer *p, const gaps *a, const gaps *b) {
    for (size_t i = 0; i < a->count; i++) {
        uint32_t other = kg_intern_find(&b->keys, a->keys.keys.items[i]);
        if (other == KG_NO_ID)
            continue;
        cancel_common(p, &a->items[i], &b->items[other]);
        bool wanted = !p->how.only_unlinked;
        for (int side = 0; side < KG_SIDES; side++)
            KG_EACH (item, p->differing[side])
                wanted |=
                    !p->units->items[item->unit].linked && kg_unit_changed(&p->units->items[item->unit]);
        if (wanted && p->differing[KG_BASELINE].count && p->differing[KG_CANDIDATE].count &&
            !link_one_by_one(p))
            link_by_operator(p);
    }
}

/* Each run is held against the first of either side, since repeat runs can differ from each other too. */
static void run_pass(placer *p, pass how) {
    const kg_graph *graph = p->units->graph;
    size_t first_candidate = graph->run_counts[KG_BASELINE];
    p->how = how;
    gaps baseline = gaps_of(p->units, &graph->runs.items[0], how);
    gaps candidate = gaps_of(p->units, &graph->runs.items[first_candidate], how);
    compare_gaps(p, &baseline, &candidate);
    for (size_t run = 1; run < graph->runs.count; run++) {
        if (run == first_candidate)
            continue;
        gaps repeat = gaps_of(p->units, &graph->runs.items[run], how);
        compare_gaps(p, &baseline, &repeat);
        compare_gaps(p, &repeat, &candidate);
        free_gaps(&repeat);
    }
    free_gaps(&baseline);
    free_gaps(&candidate);
}

static uint64_t hash_of_landmarks(const kg_units *units, const kg_graph_run *run) {
    uint64_t hash = 0;
    KG_EACH (id, run->profile->order) {
        uint32_t unit = kg_unit_of_series(units, run, &run->profile->series.items[*id]);
        if (unit != KG_NO_ID && has_place(&units->items[unit]) && !kg_unit_changed(&units->items[unit]))
            hash = kg_hash_number(hash + unit + 1);
    }
    return hash;
}

/* If they do, every gap was compared with its own, and nothing looser is needed. */
static bool landmarks_agree(const kg_units *units) {
    uint64_t first = hash_of_landmarks(units, units->graph->runs.items);
    KG_EACH (run, units->graph->runs)
        if (hash_of_landmarks(units, run) != first)
            return false;
    return true;
}

void kg_pair_by_place(kg_units *units) {
    placer p = {units, .surplus = KG_NEW(double, units->count)};
    run_pass(&p, (pass){0});
    if (!landmarks_agree(units)) {
        run_pass(&p, (pass){.reshaped_move = true, .only_unlinked = true});
        run_pass(&p, (pass){.reshaped_move = true, .pooled = true, .only_unlinked = true});
    }
    KG_FREE(p.differing[KG_BASELINE]);
    KG_FREE(p.differing[KG_CANDIDATE]);
    free(p.surplus);
}
