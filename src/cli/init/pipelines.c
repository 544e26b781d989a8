#include "cli/init/pipelines.h"

#include <yaml.h>

#include "forge/payload.h"
#include "io/folder.h"
#include "io/whole_file.h"

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 3 };

static const char *const gpu_words[] = {"gpu",  "cuda", "nvidia", "rocm", "gfx", "a100",
                                        "h100", "h200", "b200",   "v100", "mi2", "mi3"};

typedef struct {
    kg_arena *arena;
    bool gitlab;
    kg_pipelines found;
    yaml_document_t document;
} reading;

static kg_str text_of(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE
               ? (kg_str){(const char *)node->data.scalar.value, node->data.scalar.length}
               : (kg_str){0};
}

/* A scalar, or a list of them. */
static kg_strs words_of(reading *self, const yaml_node_t *node) {
    kg_strs words = {0};
    if (node->type == YAML_SCALAR_NODE)
        KG_PUSH(words, text_of(node));
    if (node->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            KG_PUSH(words, text_of(yaml_document_get_node(&self->document, *item)));
    return words;
}

static void note_runner(reading *self, const kg_strs *labels) {
    const char *list = NULL;
    bool gpu = false, own = false;
    KG_EACH (label, *labels) {
        if (!label->len || kg_str_has(*label, "$")) /* it has no meaning outside its job */
            return;
        for (size_t i = 0; i < KG_COUNT(gpu_words); i++)
            gpu |= kg_str_has_any_case(*label, gpu_words[i]);
        own |= kg_str_is(*label, "self-hosted");
        list = kg_arena_printf(self->arena, "%s%s%s", list ? list : "", list ? ", " : "",
                               kg_payload_quote(self->arena, *label));
    }
    const char **kept = gpu ? &self->found.gpu_runner : &self->found.own_runner;
    if ((gpu || own) && !*kept)
        *kept = kg_arena_printf(self->arena, "[%s]", list);
}

static void note_stages(reading *self, const kg_strs *stages) {
    KG_EACH (stage, *stages) {
        self->found.stage = kg_str_is(*stage, "test") ? NULL : kg_arena_copy(self->arena, *stage).data;
        if (!self->found.stage)
            return;
    }
}

static void look_at(reading *self, const yaml_node_t *node) {
    kg_str text = text_of(node);
    self->found.has_merge_request_pipelines |=
        kg_str_has(text, "merge_request_event") || kg_str_is(text, "merge_requests") ||
        kg_str_has(text, "$CI_MERGE_REQUEST_I") || kg_str_has(text, "MergeRequest-Pipelines");
    if (node->type != YAML_MAPPING_NODE)
        return;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        kg_str key = text_of(yaml_document_get_node(&self->document, pair->key));
        kg_strs words = words_of(self, yaml_document_get_node(&self->document, pair->value));
        if (self->gitlab ? kg_str_is(key, "tags") : kg_str_is(key, "runs-on"))
            note_runner(self, &words);
        if (self->gitlab && kg_str_is(key, "stages"))
            note_stages(self, &words);
        KG_FREE(words);
    }
}

static void read_yaml(reading *self, const char *path) {
    kg_buf text = {0};
    kg_error unreadable;
    yaml_parser_t parser;
    if (!kg_read_file(path, MOST_BYTES, &text, &unreadable) && text.len && yaml_parser_initialize(&parser)) {
        yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.len);
        for (bool more = true; more && yaml_parser_load(&parser, &self->document);
             yaml_document_delete(&self->document)) {
            more = yaml_document_get_root_node(&self->document);
            for (const yaml_node_t *node = self->document.nodes.start; node < self->document.nodes.top;
                 node++)
                look_at(self, node);
        }
        yaml_parser_delete(&parser);
    }
    kg_buf_free(&text);
}

/* Without the files that init wrote before. */
static void read_folder(reading *self, const char *folder, int depth) {
    kg_strs paths = {0};
    kg_error absent;
    kg_list_folder(folder, self->arena, &paths, &absent);
    KG_EACH (path, paths) {
        if (kg_is_folder(path->data) && depth < MOST_DEPTH)
            read_folder(self, path->data, depth + 1);
        else if ((kg_str_ends(*path, ".yml") || kg_str_ends(*path, ".yaml")) &&
                 !kg_str_starts(kg_file_name(*path), "kerngate"))
            read_yaml(self, path->data);
    }
    KG_FREE(paths);
}

kg_pipelines kg_read_pipelines(kg_arena *arena, bool gitlab) {
    reading self = {arena, gitlab};
    if (gitlab)
        read_yaml(&self, ".gitlab-ci.yml");
    read_folder(&self, gitlab ? ".gitlab" : ".github/workflows", 1);
    return self.found;
}
