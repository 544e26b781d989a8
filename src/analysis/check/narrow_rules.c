#include "analysis/check/narrow_rules.h"

#include "base/buffer.h"
#include "base/glob.h"
#include "base/limits.h"
#include "ingest/digest/series.h"
#include "match/names.h"
#include "model/result.h"

static bool is_narrow(const kg_rule *rule) {
    return rule->phase.len || rule->module.len;
}

bool kg_has_narrow_rules(const kg_settings *settings) {
    KG_EACH (rule, settings->rules)
        if (is_narrow(rule))
            return true;
    KG_EACH (waiver, settings->waivers)
        if (waiver->phase.len)
            return true;
    return false;
}

bool kg_ignores_phase(const kg_settings *settings, kg_str phase) {
    KG_EACH (rule, settings->rules) {
        if (rule->ignore == KG_UNSET || (rule->phase.len && !kg_glob_match(rule->phase, phase)))
            continue;
        if (rule->ignore == KG_OFF)
            return false;
        if (rule->phase.len && !rule->module.len && kg_str_is(rule->pattern.text, "*"))
            return true;
    }
    return false;
}

typedef struct {
    kg_str raw, clean;
    bool called;
} known_kernel;

typedef KG_VEC(known_kernel) known_kernels;

/* A run of one phase still lists the kernels of the others, without calls. */
static bool concerns_other_phases(const kg_pattern *pattern, const known_kernels *kernels) {
    bool matched = false;
    for (size_t i = 0; pattern->text.len && i < kernels->count; i++) {
        const known_kernel *kernel = &kernels->items[i];
        if (!kg_pattern_matches(pattern, kernel->raw, kernel->clean))
            continue;
        if (kernel->called)
            return false;
        matched = true;
    }
    return matched;
}

static void keep_for_phase(kg_settings *settings, kg_str phase, kg_runs *const runs[KG_SIDES]) {
    known_kernels kernels = {0};
    kg_arena scratch = {0};
    for (int side = 0; side < KG_SIDES && (settings->rules.count || settings->waivers.count); side++)
        KG_EACH (kernel, runs[side]->profiles.items[0]->catalog.kernels)
            KG_PUSH(kernels,
                    (known_kernel){kernel->name, kg_clean_name(&scratch, kernel->name), kernel->calls > 0});
    size_t kept = 0;
    KG_EACH (rule, settings->rules) {
        if (rule->phase.len ? !kg_glob_match(rule->phase, phase)
                            : concerns_other_phases(&rule->pattern, &kernels))
            continue;
        settings->rules.items[kept] = *rule;
        settings->rules.items[kept++].phase = KG_STR("");
    }
    settings->rules.count = kept;
    kept = 0;
    KG_EACH (waiver, settings->waivers)
        if (waiver->phase.len ? kg_str_equal(waiver->phase, phase)
                              : !concerns_other_phases(&waiver->pattern, &kernels))
            settings->waivers.items[kept++] = *waiver;
    settings->waivers.count = kept;
    KG_FREE(kernels);
    kg_arena_free(&scratch);
}

static void mark_series(kg_profile *run, kg_series *series, kg_str clean, const kg_settings *settings) {
    kg_catalog *catalog = &run->catalog;
    kg_kernel *whole = &catalog->kernels.items[series->kernel];
    kg_buf name = {0};
    kg_buf_add(&name, whole->name);
    KG_EACH (rule, settings->rules)
        if (is_narrow(rule) && !kg_str_has(kg_buf_str(&name), rule->pattern.mark.data) &&
            kg_rule_covers(rule, kg_text_at(catalog, series->phase), kg_text_at(catalog, series->module)) &&
            kg_pattern_matches(&(kg_pattern){rule->pattern.text, rule->pattern.regex}, whole->name, clean))
            kg_buf_add(&name, rule->pattern.mark);
    if (name.len > whole->name.len) {
        uint64_t calls = KG_MIN(series->calls + series->impossible_calls, whole->calls);
        int64_t total = (int64_t)KG_MIN(series->total, (double)KG_MIN(whole->total, KG_MAX_TIME_NS));
        whole->calls -= calls;
        whole->total = whole->calls ? whole->total - total : 0;
        series->kernel = kg_catalog_kernel(catalog, whole->kind, kg_buf_str(&name));
        kg_kernel_add(&catalog->kernels.items[series->kernel], calls, total);
    }
    kg_buf_free(&name);
}

static void divide_kernels(kg_profile *run, const kg_settings *settings) {
    kg_arena scratch = {0};
    uint32_t cleaned = KG_NO_ID;
    kg_str clean = {0};
    KG_EACH (series, run->series) {
        if (series->kernel != cleaned)
            clean = kg_clean_name(&scratch, run->catalog.kernels.items[cleaned = series->kernel].name);
        mark_series(run, series, clean, settings);
    }
    kg_series_group_by_kernel(run);
    kg_arena_free(&scratch);
}

const kg_settings *kg_narrow_rules(const kg_settings *settings, kg_str phase, kg_runs *const runs[3],
                                   kg_arena *arena) {
    kg_settings *own = KG_ARENA_NEW(arena, kg_settings, 1);
    *own = *settings;
    own->rules.items = KG_ARENA_NEW(arena, kg_rule, settings->rules.count);
    for (size_t i = 0; i < settings->rules.count; i++)
        own->rules.items[i] = settings->rules.items[i];
    own->waivers.items = KG_ARENA_NEW(arena, kg_waiver, settings->waivers.count);
    for (size_t i = 0; i < settings->waivers.count; i++)
        own->waivers.items[i] = settings->waivers.items[i];
    if (phase.len)
        keep_for_phase(own, phase, runs);
    KG_EACH (waiver, own->waivers)
        if (waiver->phase.len && !phase.len)
            waiver->pattern.mark =
                kg_str_of(kg_arena_printf(arena, KG_PLACE_MARK "%.*s", KG_FMT(waiver->phase)));
    KG_EACH (rule, own->rules)
        if (is_narrow(rule))
            rule->pattern.mark = kg_str_of(
                kg_arena_printf(arena, KG_PLACE_MARK "%.*s%s%.*s]", KG_FMT(rule->phase),
                                rule->phase.len && rule->module.len ? ", " : "", KG_FMT(rule->module)));
    for (size_t role = 0; role < 3 && kg_has_narrow_rules(own); role++)
        KG_EACH (run, runs[role]->profiles)
            divide_kernels(*run, own);
    return own;
}
