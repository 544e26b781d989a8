#include "policy/policy.h"

#include <sys/stat.h>

#include "base/intern.h"
#include "io/folder.h"
#include "io/whole_file.h"
#include "policy/sections.h"

static void inherit_entries(kg_settings *own, const kg_settings *shared) {
    KG_EACH (rule, shared->rules) {
        KG_PUSH(own->rules, *rule);
        kg_rule *copy = &KG_LAST(own->rules);
        copy->inherited = true;
        memset(&copy->counters, 0, sizeof copy->counters);
        KG_EACH (bound, rule->counters)
            KG_PUSH(copy->counters, *bound);
    }
    KG_EACH (metric, shared->metrics)
        KG_PUSH(own->metrics, *metric);
    KG_EACH (waiver, shared->waivers)
        KG_PUSH(own->waivers, *waiver);
    KG_EACH (pair, shared->pairs)
        KG_PUSH(own->pairs, *pair);
}

static const kg_yaml *value_of(const kg_yaml *map, const char *key) {
    for (size_t i = 0; i < map->count; i += 2)
        if (kg_str_is_any_case(map->items[i].text, key))
            return &map->items[i + 1];
    return NULL;
}

static kg_waiver_list describe_waivers(const kg_yaml *list) {
    if (!list)
        return (kg_waiver_list){KG_WAIVERS_ABSENT, 2};
    if (!list->count)
        return (kg_waiver_list){list->in_brackets || list->text.len ? KG_WAIVERS_EMPTY : KG_WAIVERS_AS_LINES,
                                2};
    if (list->in_brackets)
        return (kg_waiver_list){KG_WAIVERS_IN_BRACKETS, 2};
    return (kg_waiver_list){KG_WAIVERS_AS_LINES, (int)KG_MIN(list->at.column - 1, 32)};
}

static kg_status finish_workloads(const kg_policy_reader *reader, const kg_yaml *root) {
    kg_policy *policy = reader->policy;
    size_t entries = policy->settings.rules.count + policy->settings.metrics.count +
                     policy->settings.waivers.count + policy->settings.pairs.count;
    KG_EACH (rule, policy->settings.rules)
        entries += rule->counters.count;
    if (entries * policy->workloads.count > KG_MAX_POLICY_VALUES)
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, KG_NOWHERE,
                       "move rules into the workloads that need them",
                       "%zu workloads that each inherit %zu entries pass the limit of %d values",
                       policy->workloads.count, entries, KG_MAX_POLICY_VALUES);
    kg_intern names = {0};
    kg_status status = KG_OK;
    for (size_t i = 0; i < policy->workloads.count && !status; i++) {
        kg_workload_policy *workload = &policy->workloads.items[i];
        inherit_entries(&workload->settings, &policy->settings);
        if (kg_intern_add(&names, workload->name) != i)
            status = kg_fail(reader->err, KG_ERR_POLICY, reader->file,
                             value_of(root, "workloads")->items[i].at, "give each workload its own name",
                             "two workloads are named '%.80s'", workload->name.data);
    }
    kg_intern_free(&names);
    return status;
}

static kg_status read_policy(const kg_policy_reader *reader, kg_str yaml, kg_arena *scratch) {
    kg_yaml root;
    KG_TRY(kg_yaml_parse(reader->file, yaml, scratch, &root, reader->err));
    if (root.type == KG_YAML_NULL)
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, KG_NOWHERE,
                       "write 'version: 1' in it to take the defaults", "the policy is empty");
    KG_TRY(kg_apply_presets(reader, &kg_policy_section, reader->policy));
    KG_TRY(kg_read_section(reader, &kg_policy_section, &root, reader->policy));
    reader->policy->waiver_list = describe_waivers(value_of(&root, "waivers"));
    return finish_workloads(reader, &root);
}

kg_status kg_policy_parse(const char *name, kg_str yaml, kg_policy **out, kg_error *err) {
    kg_policy *policy = KG_NEW(kg_policy, 1);
    policy->path = kg_arena_copy(&policy->arena, kg_str_of(name));
    policy->settings.file = policy->path.len ? policy->path.data : NULL;
    kg_arena scratch = {0};
    kg_status status = read_policy(&(kg_policy_reader){name, policy, err}, yaml, &scratch);
    kg_arena_free(&scratch);
    if (status)
        kg_policy_free(policy);
    *out = status ? NULL : policy;
    return status;
}

/* Either could be the one that its author means to be in force. */
static kg_status refuse_twin(const char *path, kg_error *err) {
    kg_str stem = kg_str_of(path);
    if (!kg_str_is(kg_file_name(stem), ".kerngate.yml"))
        return KG_OK;
    kg_str_take_suffix(&stem, ".yml");
    kg_buf twin = {0};
    kg_buf_printf(&twin, "%.*s.yaml", KG_FMT(stem));
    struct stat own, other;
    bool are_two = !stat(path, &own) && !stat(twin.data, &other) &&
                   (own.st_dev != other.st_dev || own.st_ino != other.st_ino);
    kg_buf_free(&twin);
    return are_two ? kg_fail(err, KG_ERR_POLICY, path, KG_NOWHERE, "merge the two, and delete one",
                             "there is a second policy beside it, .kerngate.yaml")
                   : KG_OK;
}

kg_status kg_policy_load(const char *path, kg_policy **out, kg_error *err) {
    if (!path)
        return kg_policy_parse("", KG_STR("{}"), out, err);
    *out = NULL;
    KG_TRY(refuse_twin(path, err));
    kg_buf yaml = {0};
    kg_status status = kg_read_file(path, KG_MAX_POLICY_BYTES, &yaml, err);
    if (status) {
        kg_error cause = *err;
        kg_str why = kg_str_of(cause.cause);
        kg_str_take_prefix(&why, "cannot read it: ");
        status = kg_fail(err, KG_ERR_POLICY, path, cause.at, "check that this path leads to the policy file",
                         "the policy cannot be read: %.*s", KG_FMT(why));
    } else {
        status = kg_policy_parse(path, kg_buf_str(&yaml), out, err);
    }
    kg_buf_free(&yaml);
    return status;
}

static void free_settings(kg_settings *settings) {
    KG_EACH (rule, settings->rules)
        KG_FREE(rule->counters);
    KG_FREE(settings->rules);
    KG_FREE(settings->metrics);
    KG_FREE(settings->waivers);
    KG_FREE(settings->pairs);
}

void kg_policy_free(kg_policy *policy) {
    if (!policy)
        return;
    KG_EACH (workload, policy->workloads) {
        KG_FREE(workload->baseline);
        KG_FREE(workload->candidate);
        KG_FREE(workload->history);
        free_settings(&workload->settings);
    }
    KG_FREE(policy->workloads);
    free_settings(&policy->settings);
    kg_arena_free(&policy->arena);
    free(policy);
}
