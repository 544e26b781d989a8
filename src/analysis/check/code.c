#include "analysis/check/code.h"

#include "analysis/code/variants.h"
#include "base/number.h"
#include "match/keys.h"
#include "match/names.h"
#include "stats/history.h"

static const char *path_of(const kg_runs *runs) {
    return runs->profiles.items[0]->origin.path.data;
}

static kg_status compare_builds(kg_check_table *table, kg_error *err) {
    const kg_runs *sides[] = {table->comparison->baseline, table->comparison->candidate};
    kg_variant_index indexes[KG_SIDES] = {0};
    kg_variants found[KG_SIDES] = {0};
    kg_buf name = {0};
    bool related = false;
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (run, sides[side]->profiles)
            KG_EACH (kernel, (*run)->build.kernels) {
                kg_tag_name(&name, kernel->name, kernel->arch);
                kg_index_variant(&indexes[side], kg_buf_str(&name), kernel);
            }
    KG_EACH (pair, table->matrix.pairs) {
        for (int side = 0; side < KG_SIDES; side++)
            KG_EACH (member, pair->members[side])
                kg_find_variants(&indexes[side], member->raw, &found[side]);
        related |= pair->match < KG_MATCH_ADDED || pair->on_other_archs;
        table->code[pair - table->matrix.pairs.items] =
            kg_compare_variants(&found[KG_BASELINE], &found[KG_CANDIDATE]);
    }
    for (int side = 0; side < KG_SIDES; side++) {
        kg_variant_index_free(&indexes[side]);
        KG_FREE(found[side]);
    }
    kg_buf_free(&name);
    if (!related)
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(sides[KG_CANDIDATE]), KG_NOWHERE,
                       "give two builds of one program; after a rewrite, say what replaced what under "
                       "`pairs` in the policy",
                       "it has no kernel in common with %s", path_of(sides[KG_BASELINE]));
    return KG_OK;
}

/* Empty when the trace does not say. */
static kg_str traced_arch(const kg_runs *runs) {
    KG_EACH (device, runs->profiles.items[0]->catalog.devices)
        if (device->used &&
            (kg_is_nvidia(device->architecture) || kg_str_starts(device->architecture, "gfx"))) {
            kg_str arch = device->architecture;
            return kg_str_split(&arch, ':');
        }
    return KG_STR("");
}

/* 0 when the device cannot run it. NVIDIA's also run what was built for an earlier minor version. */
static uint64_t fitness(kg_str built, kg_str device) {
    uint64_t own = 0, wanted = 0;
    built = kg_device_arch(built);
    if (!device.len || kg_str_equal(built, device))
        return UINT64_MAX;
    bool runs = kg_str_take_prefix(&built, "sm_") && kg_str_take_prefix(&device, "sm_") &&
                kg_parse_unsigned(built, &own) && kg_parse_unsigned(device, &wanted) &&
                own / 10 == wanted / 10 && own < wanted;
    return runs ? own : 0;
}

static void keep_fittest(kg_variants *variants, kg_str device) {
    uint64_t best = 1;
    size_t kept = 0;
    KG_EACH (kernel, *variants)
        best = KG_MAX(best, fitness((*kernel)->arch, device));
    KG_EACH (kernel, *variants)
        if (fitness((*kernel)->arch, device) == best)
            variants->items[kept++] = *kernel;
    variants->count = kept;
}

/* Profilers spell a name as their demangler does, and some leave the parameters out. */
static const kg_mask_level spellings[] = {KG_MASK_SPELLING, KG_MASK_PARAMETERS};

typedef struct {
    kg_variant_index by_name[KG_COUNT(spellings)];
    kg_key key;
    kg_str device;
} binary;

static void index_binary(binary *self, const kg_runs *runs) {
    kg_arena names = {0};
    KG_EACH (run, runs->profiles)
        KG_EACH (kernel, (*run)->build.kernels) {
            kg_str clean = kg_clean_name(&names, kernel->name);
            for (size_t i = 0; i < KG_COUNT(spellings); i++)
                kg_index_variant(&self->by_name[i], kg_make_key(&self->key, clean, spellings[i]), kernel);
        }
    kg_arena_free(&names);
}

static bool find_members(binary *self, const kg_pair *pair, int side, kg_variants *found) {
    bool all = pair->kind == KG_KIND_KERNEL;
    KG_EACH (member, pair->members[side]) {
        size_t tries = kg_str_ends(member->clean, ")") ? 1 : KG_COUNT(spellings), i = 0;
        while (i < tries && !kg_find_variants(&self->by_name[i],
                                              kg_make_key(&self->key, member->clean, spellings[i]), found))
            i++;
        all &= i < tries;
    }
    keep_fittest(found, self->device);
    return all && found->count;
}

static void compare_beside_traces(kg_check_table *table, kg_notes *warnings) {
    const kg_comparison *comparison = table->comparison;
    binary binaries[KG_SIDES] = {{.device = traced_arch(comparison->baseline)},
                                 {.device = traced_arch(comparison->candidate)}};
    kg_variants found[KG_SIDES] = {0};
    size_t known = 0;
    for (int side = 0; side < KG_SIDES; side++)
        index_binary(&binaries[side], comparison->binaries[side]);
    KG_EACH (pair, table->matrix.pairs) {
        found[KG_BASELINE].count = found[KG_CANDIDATE].count = 0;
        if (!find_members(&binaries[KG_BASELINE], pair, KG_BASELINE, &found[KG_BASELINE]) ||
            !find_members(&binaries[KG_CANDIDATE], pair, KG_CANDIDATE, &found[KG_CANDIDATE]))
            continue;
        table->code[pair - table->matrix.pairs.items] =
            kg_compare_variants(&found[KG_BASELINE], &found[KG_CANDIDATE]);
        known++;
    }
    if (!known)
        kg_notes_add(warnings, "unrelated-binary",
                     "no traced kernel is in both %s and %s%s%.*s, so they explain nothing",
                     path_of(comparison->binaries[KG_BASELINE]), path_of(comparison->binaries[KG_CANDIDATE]),
                     binaries[KG_CANDIDATE].device.len ? " for " : "", KG_FMT(binaries[KG_CANDIDATE].device));
    for (int side = 0; side < KG_SIDES; side++) {
        for (size_t i = 0; i < KG_COUNT(spellings); i++)
            kg_variant_index_free(&binaries[side].by_name[i]);
        kg_buf_free(&binaries[side].key.text);
        KG_FREE(found[side]);
    }
}

kg_status kg_compare_code(kg_check_table *table, kg_notes *warnings, kg_error *err) {
    if (!kg_is_of_builds(table) && !table->comparison->binaries[KG_BASELINE])
        return KG_OK;
    table->code = KG_ARENA_NEW(&table->matrix.arena, kg_code_change, table->matrix.pairs.count);
    if (kg_is_of_builds(table))
        return compare_builds(table, err);
    compare_beside_traces(table, warnings);
    return KG_OK;
}

static void scale_baseline(kg_estimate *sum, double factor) {
    sum->before *= factor;
    sum->change -= log(factor);
    sum->change_from_baseline -= log(factor);
}

void kg_level_sums_by_code(const kg_check_table *table, kg_weighing *weighing) {
    const kg_method *method = &weighing->method;
    if (!method->controls_same_code || !method->shift_is_removed ||
        table->matrix.columns.history >= KG_LEAST_HISTORY)
        return;
    scale_baseline(&weighing->total, 1 + method->shift_percent / 100);
    scale_baseline(&weighing->step, 1 + method->shift_percent / 100 * (1 - table->matrix.idle_share));
}

void kg_find_compilers(const kg_check_table *table, kg_method *method) {
    for (size_t i = 0; table->code && i < table->matrix.pairs.count; i++) {
        const kg_compiled_kernel *before = table->code[i].kernels[KG_BASELINE],
                                 *after = table->code[i].kernels[KG_CANDIDATE];
        if (before && after && before->compiler.len && after->compiler.len &&
            !kg_str_equal(before->compiler, after->compiler)) {
            method->compilers[KG_BASELINE] = before->compiler;
            method->compilers[KG_CANDIDATE] = after->compiler;
            return;
        }
    }
}
