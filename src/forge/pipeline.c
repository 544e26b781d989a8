#include "forge/pipeline.h"

#include <time.h>
#include <yaml.h>

#include "base/intern.h"
#include "base/memory.h"
#include "base/word_lists.h"
#include "forge/artifacts.h"

/* No artifact on GitHub expires sooner, and a first run has had the time to store. */
enum { SETTLED_SECONDS = 24 * 60 * 60, MOST_COMMITS = 300, MOST_FILES = 50 };

/* A change under one of these keys can make a job that has stored nothing yet. */
#define NAMING_KEYS "on|matrix|parallel|job-name|id|mode|history|history-branch|upload"
#define ACTION_ARTIFACTS "kerngate-baseline"
#define CALLING_KEYS "uses|run|script|include"

typedef struct {
    const char *artifact;
    kg_intern files; /* the first, and the repository's own that it includes */
    kg_buf naming;   /* all that says which snapshots are stored */
    bool runs_kerngate, computes_jobs;
} outline;

/* Each is where the value of the last such key ends. */
typedef struct {
    size_t naming, calling, matrix;
} open_values;

static kg_str text_of(const yaml_node_t *scalar) {
    return (kg_str){(const char *)scalar->data.scalar.value, scalar->data.scalar.length};
}

static void add_included_file(outline *o, kg_str path) {
    if (!kg_str_take_prefix(&path, "./"))
        kg_str_take_prefix(&path, "/");
    if ((kg_str_ends(path, ".yml") || kg_str_ends(path, ".yaml")) && !kg_has_one_of(path, ":|*|$|..| |\n") &&
        o->files.keys.count < MOST_FILES)
        kg_intern_add(&o->files, path);
}

static void add_scalar(outline *o, const yaml_node_t *scalar, const open_values *open) {
    kg_str text = text_of(scalar), version = text;
    size_t at = scalar->start_mark.index;
    bool names_kerngate = kg_str_has(text, "kerngate");
    kg_str unversioned = kg_str_split(&version, '@');
    if (at < open->naming || names_kerngate || kg_str_is(text, o->artifact))
        kg_buf_printf(&o->naming, "%.*s\n", KG_FMT(unversioned));
    if (at < open->calling) {
        o->runs_kerngate |= names_kerngate;
        add_included_file(o, text);
    }
    o->computes_jobs |= at < open->matrix && kg_str_has(text, "${{");
}

/* Nodes lie in the order of the text, so a key's value follows it, and no alias needs to be followed. */
static void add_document(outline *o, const yaml_document_t *document) {
    open_values open = {0};
    for (const yaml_node_t *node = document->nodes.start; node < document->nodes.top; node++) {
        if (node->type != YAML_SCALAR_NODE)
            continue;
        add_scalar(o, node, &open);
        size_t end = node + 1 < document->nodes.top ? node[1].end_mark.index : 0;
        if (kg_is_one_of(text_of(node), NAMING_KEYS))
            open.naming = KG_MAX(open.naming, end);
        if (kg_is_one_of(text_of(node), CALLING_KEYS))
            open.calling = KG_MAX(open.calling, end);
        if (kg_str_is(text_of(node), "matrix"))
            open.matrix = end;
    }
}

static void add_file(outline *o, kg_str text) {
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        kg_out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.len);
    for (bool more = true; more && yaml_parser_load(&parser, &document); yaml_document_delete(&document)) {
        more = yaml_document_get_root_node(&document) != NULL;
        add_document(o, &document);
    }
    yaml_parser_delete(&parser);
}

static kg_status read_outline(kg_forge *forge, const char *commit, const char *first_file, outline *o,
                              kg_error *err) {
    kg_status status = KG_OK;
    kg_intern_add(&o->files, kg_str_of(first_file));
    for (size_t i = 0; i < o->files.keys.count && !status; i++) {
        kg_buf content = {0};
        bool exists;
        status = kg_read_file_from_top(forge, commit, o->files.keys.items[i].data, &content, &exists, err);
        if (content.len)
            add_file(o, kg_buf_str(&content));
        kg_buf_free(&content);
    }
    kg_intern_free(&o->files);
    return status;
}

/* Its id stays NULL when there is none. */
static kg_status find_settled_commit(kg_forge *forge, kg_commits *known, const char *id, kg_commit *settled,
                                     kg_error *err) {
    for (size_t distance = 0; *id && distance < MOST_COMMITS && !settled->id; distance++) {
        kg_commit commit;
        KG_TRY(kg_commit_look_up(forge, known, id, &commit, err));
        if (commit.date && commit.date < time(NULL) - SETTLED_SECONDS)
            *settled = commit;
        id = commit.parents[0];
    }
    return KG_OK;
}

/* A computed matrix gains a leg with no edit of these files. The other legs' snapshots are then still there.
 */
static kg_status may_be_new_leg(kg_forge *forge, const kg_baseline_request *request, bool *answer,
                                kg_error *err) {
    *answer = true;
    if (forge->service != KG_GITHUB || request->history_branch ||
        !kg_str_starts(kg_str_of(request->artifact), ACTION_ARTIFACTS))
        return KG_OK;
    return kg_any_artifact_like(forge, ACTION_ARTIFACTS, request->branch, answer, err);
}

kg_status kg_job_in_place_since(kg_forge *forge, kg_commits *known, const kg_change *change,
                                const kg_baseline_request *request, int64_t *since, kg_error *err) {
    const char *base = request->base.commit;
    *since = 0;
    if (!*change->pipeline_file || !*base)
        return KG_OK;
    outline now = {request->artifact}, then = {request->artifact};
    kg_commit settled = {0};
    kg_error problem;
    kg_status status =
        read_outline(forge, *change->commit ? change->commit : base, change->pipeline_file, &now, &problem);
    if (!status && now.runs_kerngate)
        status = find_settled_commit(forge, known, base, &settled, &problem);
    if (!status && settled.id)
        status = read_outline(forge, settled.id, change->pipeline_file, &then, &problem);
    if (!status && then.runs_kerngate && kg_str_equal(kg_buf_str(&now.naming), kg_buf_str(&then.naming)))
        *since = settled.date;
    bool may_be_new = false;
    if (*since && now.computes_jobs)
        status = may_be_new_leg(forge, request, &may_be_new, &problem);
    *since = may_be_new ? 0 : *since;
    kg_buf_free(&now.naming);
    kg_buf_free(&then.naming);
    /* An older GitLab lets no job token ask for what the clone lacks. */
    if (!status || (forge->job_token && kg_forge_denied(forge)))
        return KG_OK;
    *err = problem;
    return status;
}
