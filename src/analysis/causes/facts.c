#include "analysis/causes/facts.h"

#include <math.h>

#include "base/buffer.h"
#include "model/flops.h"

typedef struct {
    uint32_t first, count;
} series_range;

typedef struct {
    const kg_runs *runs;
    series_range **ranges; /* by run, then kernel */
    double **flops;        /* by run, then series */
    kg_counter_index *counters;
    double steps;
} side_evidence;

struct kg_evidence {
    side_evidence sides[KG_SIDES];
    bool stepped, marked, same_length;
    kg_arena arena;
};

static series_range *index_series(kg_arena *arena, const kg_profile *profile) {
    series_range *ranges = KG_ARENA_NEW(arena, series_range, profile->catalog.kernels.count);
    for (uint32_t id = 0; id < profile->series.count; id++) {
        series_range *range = &ranges[profile->series.items[id].kernel];
        if (!range->count++)
            range->first = id;
    }
    return ranges;
}

kg_evidence *kg_evidence_new(const kg_runs *baseline, const kg_runs *candidate) {
    kg_evidence *evidence = KG_NEW(kg_evidence, 1);
    *evidence =
        (kg_evidence){{{baseline}, {candidate}}, .stepped = true, .marked = true, .same_length = true};
    double first_steps = -1;
    for (side_evidence *side = evidence->sides; side < evidence->sides + KG_SIDES; side++) {
        side->counters = kg_counter_index_new(side->runs);
        side->ranges = KG_ARENA_NEW(&evidence->arena, series_range *, side->runs->profiles.count);
        side->flops = KG_ARENA_NEW(&evidence->arena, double *, side->runs->profiles.count);
        for (size_t run = 0; run < side->runs->profiles.count; run++) {
            const kg_profile *profile = side->runs->profiles.items[run];
            double steps = kg_step_count(profile);
            side->ranges[run] = index_series(&evidence->arena, profile);
            side->flops[run] = kg_series_flops(profile);
            side->steps += steps;
            first_steps = first_steps < 0 ? steps : first_steps;
            evidence->stepped &= steps > 0;
            evidence->marked &= profile->step_source == KG_STEPS_MARKED;
            evidence->same_length &= steps == first_steps;
        }
    }
    return evidence;
}

void kg_evidence_free(kg_evidence *evidence) {
    if (!evidence)
        return;
    for (side_evidence *side = evidence->sides; side < evidence->sides + KG_SIDES; side++) {
        kg_counter_index_free(side->counters);
        for (size_t run = 0; run < side->runs->profiles.count; run++)
            free(side->flops[run]);
    }
    kg_arena_free(&evidence->arena);
    free(evidence);
}

typedef struct {
    const kg_series *series;
    const kg_catalog *catalog;
    int side;
    double flops; /* of one launch */
    kg_load in_steps;
} part;

typedef KG_VEC(part) parts;

static void add_parts(parts *found, const kg_profile *profile, const double *flops, series_range range,
                      int side) {
    for (uint32_t id = range.first; id < range.first + range.count; id++) {
        part one = {&profile->series.items[id], &profile->catalog, side, flops[id]};
        KG_EACH (cell, one.series->cells)
            if (cell->step) {
                one.in_steps.calls += (double)cell->calls;
                one.in_steps.time += (double)cell->total;
            }
        KG_PUSH(*found, one);
    }
}

static void add_listing(kg_side_facts *facts, kg_listing listing) {
    kg_mix mix = kg_listing_mix(listing);
    for (size_t i = 0; i < KG_MIX_COUNT; i++) {
        facts->mix.written[i] += mix.written[i];
        facts->mix.percent[i] += mix.percent[i];
        facts->mix.percent_with_next[i] += mix.percent_with_next[i];
    }
    facts->has_listing |= listing.count > 0;
}

static void find_parts(const kg_evidence *evidence, const kg_row *row, int side, parts *found,
                       kg_facts *facts) {
    const side_evidence *from = &evidence->sides[side];
    KG_EACH (name, row->sides[side].names) {
        kg_listing listing = {0};
        for (size_t run = 0; run < from->runs->profiles.count; run++) {
            const kg_profile *profile = from->runs->profiles.items[run];
            uint32_t kernel = kg_catalog_find_kernel(&profile->catalog, row->kind, *name);
            if (kernel == KG_NO_ID)
                continue;
            add_parts(found, profile, from->flops[run], from->ranges[run][kernel], side);
            if (!listing.count)
                listing = profile->catalog.kernels.items[kernel].listing;
        }
        add_listing(&facts->sides[side], listing);
    }
}

static void note_most(double *most, bool known, uint32_t value) {
    if (known)
        *most = fmax(*most, value);
}

/* Keeps a weighted mean up to date. */
static void note_mean(double *mean, double *weights, double value, double weight) {
    weight = fmax(weight, 1);
    *weights += weight;
    *mean = isnan(*mean) ? value : *mean + (value - *mean) * weight / *weights;
}

static void add_resources(kg_side_facts *facts, const parts *found, int side) {
    double occupancy_weight = 0, width_weight = 0;
    KG_EACH (one, *found) {
        const kg_shape *shape = kg_shape_at(one->catalog, one->series->shape);
        if (one->side != side)
            continue;
        note_most(&facts->registers, shape->known & KG_HAS_REGISTERS, shape->registers);
        note_most(&facts->accumulator_registers, shape->known & KG_HAS_REGISTERS,
                  shape->accumulator_registers);
        note_most(&facts->scalar_registers, shape->scalar_registers, shape->scalar_registers);
        note_most(&facts->shared_bytes, shape->known & KG_HAS_SHARED, shape->shared_bytes);
        note_most(&facts->scratch_bytes, shape->known & KG_HAS_SCRATCH, shape->scratch_bytes);
        if (shape->known & KG_HAS_OCCUPANCY)
            note_mean(&facts->occupancy, &occupancy_weight, shape->occupancy_percent, one->series->total);
        if (shape->simd_width)
            note_mean(&facts->simd_width, &width_weight, shape->simd_width, one->series->total);
    }
}

static void add_load(kg_load *sum, kg_load more, double divisor) {
    sum->calls += more.calls / divisor;
    sum->time += more.time / divisor;
}

/* A line of Python moves with every edit, so it is no part of the key; the candidate's is kept. */
static void add_place(kg_facts *facts, kg_intern *keys, const part *one, kg_load load, double divisor) {
    const kg_series *series = one->series;
    const kg_catalog *catalog = one->catalog;
    const kg_kernel *kernel = &catalog->kernels.items[series->kernel];
    if (!series->module && !series->inputs && !series->site)
        return;
    kg_place_load place = {kg_text_at(catalog, series->phase), kg_text_at(catalog, series->module),
                           kernel->kind == KG_KIND_HOST ? kernel->name : kg_text_at(catalog, series->op),
                           kg_text_at(catalog, series->inputs)};
    kg_buf key = {0};
    kg_buf_printf(&key, "%.*s\n%.*s\n%.*s", KG_FMT(place.module), KG_FMT(place.op), KG_FMT(place.inputs));
    uint32_t id = kg_intern_add(keys, kg_buf_str(&key));
    kg_buf_free(&key);
    if (id >= facts->places.count)
        KG_PUSH(facts->places, place);
    kg_place_load *known = &facts->places.items[id];
    known->site = kg_text_at(catalog, series->site);
    add_load(&known->sides[one->side], load, divisor);
    known->flops[one->side] += one->flops * load.calls;
    known->flops_time[one->side] += one->flops > 0 ? load.time : 0;
}

static void add_loads(const kg_evidence *evidence, const parts *found, kg_facts *facts) {
    bool in_steps = false; /* set-up kernels are in none */
    KG_EACH (one, *found)
        in_steps |= evidence->stepped && one->in_steps.calls > 0;
    facts->per = in_steps ? "step" : "run";
    facts->as_judged = in_steps == evidence->marked;
    kg_intern keys = {0}, names = {0}, places = {0};
    KG_EACH (one, *found) {
        const side_evidence *side = &evidence->sides[one->side];
        const kg_shape *shape = kg_shape_at(one->catalog, one->series->shape);
        kg_shape key = {.bytes = shape->bytes};
        memcpy(key.grid, shape->grid, sizeof key.grid);
        memcpy(key.block, shape->block, sizeof key.block);
        uint32_t id = kg_intern_add(&keys, KG_BYTES_OF(key));
        if (id >= facts->shapes.count)
            KG_PUSH(facts->shapes, (kg_shape_load){shape});
        kg_load load = in_steps ? one->in_steps : (kg_load){(double)one->series->calls, one->series->total};
        double divisor = in_steps ? side->steps : (double)side->runs->profiles.count;
        add_load(&facts->shapes.items[id].sides[one->side], load, divisor);
        add_load(&facts->sides[one->side].load, load, divisor);
        add_place(facts, &places, one, load, divisor);

        kg_str name = one->catalog->kernels.items[one->series->kernel].name;
        id = kg_intern_add(&names, name);
        if (id >= facts->members.count)
            KG_PUSH(facts->members, (kg_member_load){name});
        add_load(&facts->members.items[id].sides[one->side], load, divisor);
    }
    kg_intern_free(&keys);
    kg_intern_free(&names);
    kg_intern_free(&places);
}

static kg_str main_operator(const parts *found) {
    kg_intern ops = {0};
    kg_doubles times = {0};
    kg_str best = KG_STR("");
    double most = -1;
    KG_EACH (one, *found) {
        kg_str op = kg_text_at(one->catalog, one->series->op);
        uint32_t id = kg_intern_add(&ops, op);
        if (id >= times.count)
            KG_PUSH(times, 0);
        times.items[id] += one->series->total;
        if (op.len && times.items[id] > most) {
            most = times.items[id];
            best = op;
        }
    }
    KG_FREE(times);
    kg_intern_free(&ops);
    return best;
}

kg_facts kg_facts_of(const kg_evidence *evidence, const kg_row *row) {
    kg_facts facts = {.origin = &evidence->sides[KG_BASELINE].runs->profiles.items[0]->origin,
                      .same_length = evidence->same_length};
    facts.same_format = kg_str_equal(facts.origin->format,
                                     evidence->sides[KG_CANDIDATE].runs->profiles.items[0]->origin.format);
    parts found = {0};
    for (int side = 0; side < KG_SIDES; side++) {
        facts.sides[side] = (kg_side_facts){{0, 0}, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
        find_parts(evidence, row, side, &found, &facts);
        add_resources(&facts.sides[side], &found, side);
    }
    add_loads(evidence, &found, &facts);
    facts.op = main_operator(&found);
    KG_FREE(found);
    return facts;
}

void kg_facts_free(kg_facts *facts) {
    KG_FREE(facts->shapes);
    KG_FREE(facts->members);
    KG_FREE(facts->places);
}

kg_readings kg_row_counters(const kg_evidence *evidence, const kg_row *row, int side) {
    return kg_read_counters(evidence->sides[side].counters, row->kind, row->sides[side].names.items,
                            row->sides[side].names.count);
}
