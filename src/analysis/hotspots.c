#include "analysis/hotspots.h"

#include "analysis/runs.h"
#include "analysis/steps.h"
#include "base/buffer.h"
#include "base/glob.h"
#include "match/names.h"
#include "model/flops.h"

static int hottest_first(const void *left, const void *right) {
    const kg_hotspot *a = left, *b = right;
    return a->exact_total != b->exact_total ? KG_ORDER(b->exact_total, a->exact_total)
                                            : kg_str_compare(a->name, b->name);
}

/* A harness chooses how often a benchmark is run. */
static int highest_mean_first(const void *left, const void *right) {
    const kg_hotspot *a = left, *b = right;
    int order =
        KG_ORDER(b->exact_total / (double)KG_MAX(b->calls, 1), a->exact_total / (double)KG_MAX(a->calls, 1));
    return order ? order : kg_str_compare(a->name, b->name);
}

static int64_t add_capped(int64_t a, int64_t b) {
    return b > INT64_MAX - a ? INT64_MAX : a + b;
}

static void add_kernel(kg_hotspots *found, kg_intern *cleaned, const kg_kernel *kernel) {
    uint32_t raw = kg_intern_add(&found->raw_names, kernel->name);
    if (raw == found->row_of_name.count) {
        kg_str name = found->metrics.count ? kernel->name : kg_clean_name(&found->arena, kernel->name);
        uint32_t row = kg_intern_add(cleaned, name);
        if (row == found->rows.count)
            KG_PUSH(found->rows, (kg_hotspot){.name = name});
        KG_PUSH(found->rows.items[row].raw_names, kernel->name);
        KG_PUSH(found->row_of_name, row);
    }
    kg_hotspot *row = &found->rows.items[found->row_of_name.items[raw]];
    row->calls += kernel->calls;
    row->total = add_capped(row->total, kernel->total);
    row->exact_total += (double)kernel->total + kernel->fraction;
    found->calls += kernel->calls;
    found->total = add_capped(found->total, kernel->total);
}

/* A pattern without wildcards may stand anywhere in the name. */
static bool name_matches(const char *pattern, kg_str name) {
    return kg_str_has(name, pattern) || kg_glob_match(kg_str_of(pattern), name);
}

static bool is_wanted(const kg_hotspot *row, const char *pattern) {
    if (!pattern || name_matches(pattern, row->name))
        return true;
    KG_EACH (raw, row->raw_names)
        if (name_matches(pattern, *raw))
            return true;
    return false;
}

static void rank_rows(kg_hotspots *found) {
    double whole = 0;
    KG_EACH (row, found->rows)
        whole += row->exact_total;
    /* A report of shares may leave out its smallest rows. */
    if (kg_origin_of(found->runs)->metric.relative)
        whole = KG_MAX(whole, 1e6 * (double)found->runs->profiles.count);
    KG_SORT(found->rows, found->metrics.count ? highest_mean_first : hottest_first);
    uint32_t kept = 0;
    KG_EACH (row, found->rows) {
        bool wanted = is_wanted(row, found->query.pattern);
        row->share_percent = whole > 0 ? 100 * row->exact_total / whole : 0;
        KG_EACH (raw, row->raw_names)
            found->row_of_name.items[kg_intern_find(&found->raw_names, *raw)] = wanted ? kept : KG_NO_ID;
        if (wanted)
            found->rows.items[kept++] = *row;
        else
            KG_FREE(row->raw_names);
    }
    found->rows.count = kept;
}

static void add_flops(kg_hotspots *found, const kg_profile *profile) {
    double *flops = kg_series_flops(profile);
    for (size_t id = 0; id < profile->series.count; id++) {
        const kg_series *series = &profile->series.items[id];
        uint32_t row =
            flops[id] > 0 ? kg_hotspot_of(found, &profile->catalog.kernels.items[series->kernel]) : KG_NO_ID;
        if (row != KG_NO_ID) {
            found->rows.items[row].flops += flops[id] * (double)series->calls;
            found->rows.items[row].flops_time += series->total;
        }
    }
    free(flops);
}

static kg_status refuse_kind(const kg_runs *runs, kg_kind kind, kg_error *err) {
    static const char *const absent[] = {"kernels", "graph launches", "copies", "API calls",
                                         "host operators"};
    kg_buf fix = {0};
    for (kg_kind other = 0; other < KG_KIND_COUNT; other++)
        if (kg_runs_have(runs, other))
            kg_buf_printf(&fix, "%s --kind %s", fix.len ? " or" : "see what it has with",
                          kg_kind_name(other));
    kg_error_set(err, KG_ERR_NO_KERNELS, runs->paths.items[0].data, KG_NOWHERE,
                 fix.len ? fix.data : "record again, with the workload running", "it has no %s",
                 absent[kind]);
    kg_buf_free(&fix);
    return KG_ERR_NO_KERNELS;
}

static kg_status check_extras(const kg_hotspots *found, kg_error *err) {
    const char *path = found->runs->paths.items[0].data;
    size_t launches = 0;
    KG_EACH (trace, found->runs->traces)
        launches += (*trace)->launches.count;
    if (found->query.launches && !launches)
        return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE, "give a trace, or leave out --launches",
                       "it holds totals only, and no single launches");
    if (found->query.steps && !kg_has_step_figures(found->runs))
        return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE, "give a trace, or leave out --steps",
                       "it has no device timestamps to work out step figures from");
    if (!found->rows.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "leave out --kernel to see the names",
                       "no name matches '%s'", found->query.pattern);
    return KG_OK;
}

kg_status kg_find_hotspots(const kg_runs *runs, const kg_hotspot_query *query, kg_hotspots *found,
                           kg_error *err) {
    *found = (kg_hotspots){.runs = runs, .query = *query};
    if (!kg_runs_have(runs, query->kind))
        return refuse_kind(runs, query->kind, err);
    kg_intern cleaned = {0};
    if (kg_origin_of(runs)->metric.of_suite)
        kg_list_metrics(runs, &found->metrics);
    KG_EACH (profile, runs->profiles) {
        bool *ran = kg_find_kernels_that_ran(*profile);
        KG_EACH (kernel, (*profile)->catalog.kernels)
            if (kernel->kind == query->kind && ran[kernel - (*profile)->catalog.kernels.items])
                add_kernel(found, &cleaned, kernel);
        free(ran);
    }
    kg_intern_free(&cleaned);
    rank_rows(found);
    KG_EACH (profile, runs->profiles)
        add_flops(found, *profile);
    kg_gather_notes(&found->warnings, runs, "");
    if (query->kind == KG_KIND_KERNEL && kg_runs_have(runs, KG_KIND_GRAPH))
        kg_notes_add(&found->warnings, "hidden-kernels",
                     "graph launches hide further kernels; --kind graph shows their time");
    if (query->launches && runs->profiles.count > 1)
        kg_notes_add(&found->warnings, "first-run-only", "the launches are those of the first of %zu runs",
                     runs->profiles.count);
    return check_extras(found, err);
}

uint32_t kg_hotspot_of(const kg_hotspots *found, const kg_kernel *kernel) {
    uint32_t raw =
        kernel->kind == found->query.kind ? kg_intern_find(&found->raw_names, kernel->name) : KG_NO_ID;
    return raw == KG_NO_ID ? KG_NO_ID : found->row_of_name.items[raw];
}

void kg_hotspots_free(kg_hotspots *found) {
    KG_EACH (row, found->rows)
        KG_FREE(row->raw_names);
    KG_FREE(found->rows);
    KG_FREE(found->row_of_name);
    KG_FREE(found->metrics);
    kg_intern_free(&found->raw_names);
    kg_notes_free(&found->warnings);
    kg_arena_free(&found->arena);
}
