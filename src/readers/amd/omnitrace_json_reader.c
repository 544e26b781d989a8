/* The JSON twins of Omnitrace's tables: {"timemory": {METRIC: {"ranks": [{"graph": [NODE...]}]}}}. */
#include <math.h>

#include "base/number.h"
#include "readers/amd/call_tree.h"
#include "readers/reader.h"
#include "syntax/json.h"

#define NO_COUNT UINT64_MAX

/* Its figures are in the metric's unit, which may be stated after it. */
typedef struct {
    kg_tree_row row;
    double sum; /* NAN until it is found */
    uint64_t offset;
} graph_node;

typedef struct {
    kg_json json;
    kg_source *in;
    kg_trace *to;
    kg_call_tree tree;
    kg_buf metric_name;
    kg_tree_metric metric, read; /* the one being read, and the one in the tree */
    int shift;                   /* from the metric's unit to nanoseconds */
    graph_node node;
    KG_VEC(graph_node) nodes;
} tree_file;

typedef kg_status (*visitor)(tree_file *file, kg_error *err);

static kg_status refuse(const tree_file *file, uint64_t offset, const char *problem, kg_error *err) {
    return kg_fail(err, KG_ERR_MALFORMED, kg_source_name(file->in), kg_source_place(file->in, offset),
                   "use the file as the profiler wrote it", "%s", problem);
}

/* Calls `visit` at each key of the object, or at each element of the array, that the last token opened. */
static kg_status visit_open(tree_file *file, visitor visit, kg_error *err) {
    if (file->json.token != KG_JSON_OBJECT && file->json.token != KG_JSON_ARRAY)
        return KG_OK;
    for (unsigned depth = file->json.depth;;) {
        KG_TRY(kg_json_next(&file->json, err));
        if (file->json.depth < depth)
            return KG_OK;
        KG_TRY(visit(file, err));
    }
}

static kg_status visit_value(tree_file *file, visitor visit, kg_error *err) {
    KG_TRY(kg_json_next(&file->json, err));
    return visit_open(file, visit, err);
}

static bool at_key(const tree_file *file, const char *key) {
    return file->json.token == KG_JSON_KEY && kg_str_is(file->json.text, key);
}

/* A value that is no scalar gives the empty text. */
static kg_status read_text(tree_file *file, kg_str *text, kg_error *err) {
    KG_TRY(kg_json_next(&file->json, err));
    bool scalar = file->json.token == KG_JSON_STRING || file->json.token == KG_JSON_WORD;
    *text = scalar ? file->json.text : KG_STR("");
    return scalar ? KG_OK : kg_json_skip(&file->json, err);
}

static kg_status read_number(tree_file *file, double *value, kg_error *err) {
    kg_str text;
    double number;
    KG_TRY(read_text(file, &text, err));
    if (kg_parse_double(text, &number) && number >= 0 && number < 1e30)
        *value = number;
    return KG_OK;
}

static kg_status read_count(tree_file *file, uint64_t *count, kg_error *err) {
    double number = NAN;
    KG_TRY(read_number(file, &number, err));
    if (!isnan(number))
        *count = (uint64_t)fmin(number, 1e12);
    return KG_OK;
}

static kg_status visit_figure(tree_file *file, kg_error *err) {
    if (at_key(file, "laps"))
        return read_count(file, &file->node.row.calls, err);
    if (at_key(file, "repr_data") || (at_key(file, "sum") && isnan(file->node.sum)))
        return read_number(file, &file->node.sum, err);
    double *statistic = at_key(file, "min")      ? &file->node.row.least
                        : at_key(file, "max")    ? &file->node.row.most
                        : at_key(file, "stddev") ? &file->node.row.deviation
                                                 : NULL;
    return statistic ? read_number(file, statistic, err) : kg_json_skip(&file->json, err);
}

static kg_status visit_node_key(tree_file *file, kg_error *err) {
    kg_str label;
    if (at_key(file, "entry") || at_key(file, "stats"))
        return visit_value(file, visit_figure, err);
    if (at_key(file, "depth"))
        return read_count(file, &file->node.row.depth, err);
    if (!at_key(file, "prefix"))
        return kg_json_skip(&file->json, err);
    KG_TRY(read_text(file, &label, err));
    file->node.row.label = kg_arena_copy(&file->tree.text, label);
    return KG_OK;
}

static kg_status visit_node(tree_file *file, kg_error *err) {
    file->node = (graph_node){.row.calls = NO_COUNT, .sum = NAN, .offset = file->json.offset};
    KG_TRY(visit_open(file, visit_node_key, err));
    KG_PUSH(file->nodes, file->node);
    return KG_OK;
}

static kg_status add_node(tree_file *file, graph_node *node, kg_error *err) {
    kg_tree_row *row = &node->row;
    if (file->metric == KG_TREE_COUNTER) {
        if (!isnan(node->sum) && row->calls != NO_COUNT)
            kg_tree_add_counter(file->to, row->label, kg_buf_str(&file->metric_name), node->sum, row->calls);
        return KG_OK;
    }
    double scale = pow(10, file->shift);
    if (!row->label.len || row->calls == NO_COUNT || !(node->sum * scale < (double)KG_MAX_TIME_NS))
        return refuse(file, node->offset, "this node lacks its name, its count or its time", err);
    row->total = llround(node->sum * scale);
    row->least *= scale, row->most *= scale, row->deviation *= scale;
    kg_tree_add(&file->tree, row);
    return KG_OK;
}

static kg_status visit_rank_key(tree_file *file, kg_error *err) {
    return at_key(file, "graph") ? visit_value(file, visit_node, err) : kg_json_skip(&file->json, err);
}

static kg_status visit_rank(tree_file *file, kg_error *err) {
    return visit_open(file, visit_rank_key, err);
}

static kg_status visit_metric_key(tree_file *file, kg_error *err) {
    kg_str unit;
    if (at_key(file, "ranks"))
        return visit_value(file, visit_rank, err);
    if (!at_key(file, "unit_repr"))
        return kg_json_skip(&file->json, err);
    KG_TRY(read_text(file, &unit, err));
    if (kg_parse_time_unit(unit, &file->shift) || file->metric == KG_TREE_COUNTER)
        return KG_OK;
    return refuse(file, file->json.offset, "this unit is not a unit of time", err);
}

static kg_status visit_metric(tree_file *file, kg_error *err) {
    bool named = file->json.token == KG_JSON_KEY;
    file->metric = named ? kg_tree_metric_named(file->json.text) : KG_TREE_OTHER;
    if (file->metric == KG_TREE_OTHER || (file->metric < KG_TREE_COUNTER && file->read < KG_TREE_COUNTER))
        return kg_json_skip(&file->json, err);
    file->read = KG_MIN(file->read, file->metric);
    file->shift = 9;
    file->metric_name.len = 0;
    kg_buf_add(&file->metric_name, file->json.text);
    file->nodes.count = 0;
    kg_status status = visit_value(file, visit_metric_key, err);
    for (size_t i = 0; i < file->nodes.count && (!status || status == KG_ERR_TRUNCATED); i++)
        KG_TRY(add_node(file, &file->nodes.items[i], err));
    return status;
}

static kg_status visit_tool(tree_file *file, kg_error *err) {
    return file->json.token == KG_JSON_KEY ? visit_value(file, visit_metric, err)
                                           : kg_json_skip(&file->json, err);
}

static kg_status read_document(tree_file *file, kg_error *err) {
    KG_TRY(visit_value(file, visit_tool, err));
    KG_TRY(kg_json_next(&file->json, err));
    return file->json.token == KG_JSON_END
               ? KG_OK
               : refuse(file, file->json.offset, "more follows the end of the profile", err);
}

static kg_score sniff(kg_str head) {
    head = kg_str_trim(head);
    if (!kg_str_take_prefix(&head, "{"))
        return KG_NO;
    head = kg_str_trim(head);
    if (kg_str_starts(head, "\"timemory\""))
        return KG_SURE;
    /* The same keys head these tools' metadata files. */
    bool tool = kg_str_starts(head, "\"rocprofiler-systems\"") || kg_str_starts(head, "\"omnitrace\"");
    return tool && (kg_str_has(head, "\"ranks\"") || kg_str_has(head, "\"unit_repr\"")) ? KG_SURE : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    tree_file file = {{.window = &window}, in, to, .read = KG_TREE_OTHER};
    (void)options;
    kg_status status = read_document(&file, err);
    kg_tree_finish(&file.tree, file.read, to);
    kg_tree_free(&file.tree);
    kg_buf_free(&file.metric_name);
    KG_FREE(file.nodes);
    kg_json_free(&file.json);
    kg_window_close(&window);
    return status;
}

const kg_reader kg_reader_omnitrace_json = {"omnitrace-json", sniff, read_file, .extensions = ".json"};
