#include "forge/change.h"

#include "forge/pages.h"

bool kg_change_is_on_target(const kg_change *change) {
    return !change->number && !*change->head_owner && *change->head_branch &&
           strcmp(change->head_branch, change->target_branch) == 0;
}

const char *kg_change_name(kg_forge *forge, const kg_change *change) {
    return kg_arena_printf(&forge->arena, "%s%zu",
                           forge->service == KG_GITLAB ? "merge request !" : "pull request #",
                           change->number);
}

static kg_pages requests_to_search(kg_forge *forge, const kg_change *change) {
    kg_pages pages = {
        .path = kg_forge_path(forge, "/pulls"), .query = "state=open", .field = "", .need = KG_READ_REQUESTS};
    /* GitHub's lookup by commit misses forks, and Gitea has none. */
    if (*change->head_owner) {
        const char *head = kg_arena_printf(&forge->arena, "%s:%s", change->head_owner, change->head_branch);
        pages.query =
            kg_arena_printf(&forge->arena, "state=open&head=%s", kg_url_encode(&forge->arena, head));
    } else if (forge->service == KG_GITHUB) {
        pages.path =
            kg_forge_path(forge, "/commits/%s/pulls", kg_url_encode(&forge->arena, change->head_commit));
        pages.query = "";
    }
    return pages;
}

kg_status kg_change_find_number(kg_forge *forge, kg_change *change, kg_error *err) {
    static const char name_it[] = "run this for a pull request, or give its number as --pull-request";
    if (change->number && !*change->head_owner)
        return KG_OK;
    if (forge->service == KG_GITLAB || !*change->head_commit)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, name_it,
                       "this job does not belong to exactly one open pull or merge request");
    size_t matches = 0, found = 0;
    for (kg_pages pages = requests_to_search(forge, change); !pages.done;) {
        json_object *requests;
        KG_TRY(kg_pages_next(forge, &pages, &requests, err));
        for (size_t i = 0; i < kg_payload_count(requests); i++) {
            json_object *request = json_object_array_get_idx(requests, i);
            size_t number = (size_t)kg_payload_number(request, "number");
            if (kg_payload_is(request, "state", "open") &&
                kg_payload_is(request, "head.sha", change->head_commit) &&
                (!change->number || number == change->number)) {
                found = number;
                matches++;
            }
        }
    }
    if (!matches && change->number)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "leave out --pull-request",
                       "%s is not open at commit %.12s, which the reported run measured",
                       kg_change_name(forge, change), change->head_commit);
    if (matches != 1)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, name_it,
                       "%zu open pull requests have commit %.12s as their head", matches,
                       change->head_commit);
    change->number = found;
    return KG_OK;
}
