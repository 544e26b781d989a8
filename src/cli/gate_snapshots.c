#include "cli/gate_snapshots.h"

#include "cli/input.h"
#include "cli/policy_file.h"
#include "cli/subcommand.h"
#include "io/folder.h"
#include "io/output.h"
#include "library/workloads.h"

typedef struct {
    const char *policy, *folder;
    const kg_strs *check_options;
    kg_arena arena;
} writer;

static void add_input_options(kg_words *words, const kg_strs *given) {
    for (size_t i = 0; i < given->count; i++)
        for (const kg_option *option = kg_input_options; option->name; option++) {
            kg_str rest = given->items[i];
            if (!kg_str_take_prefix(&rest, "--") || !kg_str_take_prefix(&rest, option->name))
                continue;
            KG_WORDS(words, given->items[i].data);
            if (!rest.len && i + 1 < given->count)
                KG_WORDS(words, given->items[i + 1].data);
        }
}

static kg_status write_one(writer *w, const kg_strs *paths, kg_str name, const char *workload,
                           kg_error *err) {
    kg_words words = {0};
    KG_WORDS(&words, "snapshot");
    kg_words_add_option(&words, &w->arena, "output",
                        kg_arena_printf(&w->arena, "%s/%.*s", w->folder, KG_FMT(name)));
    kg_words_add_option(&words, &w->arena, "policy", w->policy);
    kg_words_add_option(&words, &w->arena, "workload", workload);
    add_input_options(&words, w->check_options);
    KG_WORDS(&words, "--");
    kg_words_add_all(&words, paths);
    kg_run_words(&words, err);
    return err->code;
}

/* A workload found by name keeps its trace's file name, by which the two are paired later. */
static kg_status write_planned(writer *w, const kg_plan *plan, const kg_policy *policy, bool by_name,
                               kg_error *err) {
    KG_EACH (planned, plan->workloads) {
        const kg_strs *paths = &planned->paths[KG_CANDIDATE];
        const kg_workload_policy *listed = kg_find_workload(policy, planned->name);
        kg_str file =
            by_name ? kg_file_name(paths->items[0]) : kg_str_of(kg_stored_name(&w->arena, planned->name));
        KG_TRY(write_one(w, paths, file, listed ? listed->name.data : NULL, err));
    }
    return KG_OK;
}

static kg_status write_each(writer *w, const kg_strs *traces, kg_error *err) {
    kg_policy *policy = NULL;
    KG_TRY(kg_policy_load(w->policy, &policy, err));
    kg_plan plan = {0};
    kg_status status = traces->count
                           ? kg_plan_by_name(&plan, (const kg_strs[KG_ROLES]){*traces, *traces}, err)
                           : kg_plan_candidates(&plan, policy, policy->path, err);
    if (!status)
        status = write_planned(w, &plan, policy, traces->count > 0, err);
    kg_plan_free(&plan);
    kg_policy_free(policy);
    return status;
}

kg_status kg_write_gate_snapshots(const kg_strs *traces, bool pair_by_name, const char *policy,
                                  const kg_strs *check_options, const char *folder, kg_error *err) {
    KG_TRY(kg_make_folder(folder, err));
    writer w = {.policy = policy, .folder = folder, .check_options = check_options};
    kg_status status = pair_by_name || !traces->count
                           ? write_each(&w, traces, err)
                           : write_one(&w, traces, KG_STR("baseline.kgs"), NULL, err);
    if (status)
        kg_remove_folder(folder);
    kg_arena_free(&w.arena);
    return status;
}
