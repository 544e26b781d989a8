#include "library/trend.h"

#include "analysis/runs.h"
#include "base/day.h"
#include "ingest/folders/bundles.h"
#include "io/folder.h"
#include "library/gate.h"
#include "readers/descriptors.h"

/* A shorter history keeps every step, and so has exactly the values that `check` sees. */
enum { LONG_HISTORY_FILES = 128 };

/* Empty for a file that `gate` did not store for a workload. */
static kg_str stored_workload(kg_arena *arena, const kg_policy *policy, kg_str path) {
    kg_str file = kg_file_name(path), name = file;
    if (!kg_str_take_prefix(&name, "workload-") || !kg_str_take_suffix(&name, ".kgs"))
        return KG_STR("");
    KG_EACH (listed, policy->workloads)
        if (kg_str_has(name, "%") && kg_str_is(file, kg_stored_name(arena, listed->name)))
            return listed->name;
    return name;
}

static void add_to_workload(kg_plan *plan, kg_intern *names, kg_str name, kg_str path) {
    uint32_t id = kg_intern_add(names, name);
    if (id == plan->workloads.count)
        KG_PUSH(plan->workloads, (kg_planned){.name = kg_arena_copy(&plan->arena, name)});
    KG_PUSH(plan->workloads.items[id].paths[KG_HISTORY], kg_arena_copy(&plan->arena, path));
}

static bool has_stored_workloads(kg_arena *arena, const kg_policy *policy, const kg_bundles *bundles) {
    KG_EACH (bundle, *bundles)
        KG_EACH (file, bundle->files)
            if (stored_workload(arena, policy, *file).len)
                return true;
    return false;
}

static void sort_files(kg_plan *plan, const kg_policy *policy, kg_intern *names, const kg_bundles *bundles,
                       bool by_name) {
    KG_EACH (bundle, *bundles) {
        kg_str first = bundle->files.items[0];
        KG_EACH (file, bundle->files) {
            kg_str name = stored_workload(&plan->arena, policy, *file);
            if (!name.len && by_name && !kg_is_companion(first))
                name = kg_file_stem(kg_file_name(first));
            if (name.len || bundle->named || kg_str_ends(*file, ".kgs"))
                add_to_workload(plan, names, name, *file);
        }
    }
}

kg_status kg_plan_trend(kg_plan *plan, const kg_policy *policy, const kg_strs *paths, bool by_name,
                        kg_error *err) {
    kg_bundles bundles = {0};
    kg_intern names = {0};
    kg_status status = kg_find_bundles(paths->items, paths->count, &bundles, err);
    if (!status && (by_name || has_stored_workloads(&plan->arena, policy, &bundles)))
        sort_files(plan, policy, &names, &bundles, by_name);
    /* What is wrong with a path is the loader's to say: a build folder may well be too large to walk. */
    status = by_name ? status : KG_OK;
    if (!status && !plan->workloads.count)
        KG_EACH (path, *paths)
            add_to_workload(plan, &names, KG_STR(""), *path);
    kg_intern_free(&names);
    kg_bundles_free(&bundles);
    return status;
}

/* A thousand runs have a thousand warnings that nobody can act on any more. */
static void gather_notes(kg_trend *trend, const kg_runs *runs, kg_str workload) {
    kg_runs newest = {.profiles = {&KG_LAST(runs->profiles), 1}, .notes = runs->notes};
    kg_gather_notes(&trend->warnings, &newest,
                    kg_arena_printf(&trend->arena, "%.*s%s", KG_FMT(workload), workload.len ? ": " : ""));
}

static kg_status follow_workload(const kg_planned *workload, kg_load_options reading,
                                 kg_trend_question question, kg_trend *trend, kg_error *err) {
    const kg_strs *paths = &workload->paths[KG_HISTORY];
    kg_runs runs = {0};
    kg_read_under(question.settings, &reading);
    reading.read.listing_count = 0;
    reading.over_time = true;
    reading.fold_from = LONG_HISTORY_FILES;
    reading.fold_warmup = (size_t)KG_MAX(question.settings->warmup, 0);
    kg_status status = kg_load_runs(paths->items, paths->count, &reading, &runs, err);
    if (!status) {
        gather_notes(trend, &runs, workload->name);
        question.runs = &runs;
        status = kg_find_trend(&question, trend, err);
    }
    kg_runs_free(&runs);
    return status;
}

kg_status kg_follow_plan(const kg_plan *plan, const kg_policy *policy, kg_load_options reading, size_t recent,
                         kg_trend *trend, kg_error *err) {
    size_t most_points = 0;
    KG_EACH (workload, plan->workloads) {
        const kg_workload_policy *listed = kg_find_workload(policy, workload->name);
        kg_trend_question question = {workload->name.len ? workload->name : KG_STR("default"),
                                      .settings = listed ? &listed->settings : &policy->settings,
                                      .recent = recent, .today = kg_today(),
                                      .threads = reading.source.threads};
        KG_TRY(follow_workload(workload, reading, question, trend, err));
        most_points = KG_MAX(most_points, KG_LAST(trend->workloads).points.count);
    }
    if (most_points > 1)
        return KG_OK;
    return kg_fail(err, KG_ERR_USAGE, plan->workloads.items[0].paths[KG_HISTORY].items[0].data, KG_NOWHERE,
                   "give the runs of several commits, oldest first",
                   "it is one run, or one job's repeats, and a trend needs more");
}
