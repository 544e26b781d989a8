#include "readers/amd/call_tree.h"

#include "readers/amd/commands.h"
#include "readers/recorder.h"

typedef struct kg_tree_node {
    kg_tree_row row;
    kg_str thread, name;
    int64_t self;
    bool launched; /* it hangs under a call that launches kernels */
    bool has_children;
} node;

kg_tree_metric kg_tree_metric_named(kg_str metric) {
    if (kg_str_is_any_case(metric, "wall_clock") || kg_str_is_any_case(metric, "wall"))
        return KG_TREE_WALL_CLOCK;
    if (kg_str_is_any_case(metric, "roctracer"))
        return KG_TREE_ROCTRACER;
    /* The tool's own metrics are in small letters; the hardware's are not. */
    return metric.len && metric.data[0] >= 'A' && metric.data[0] <= 'Z' ? KG_TREE_COUNTER : KG_TREE_OTHER;
}

static kg_str name_in(kg_str label, kg_str *thread) {
    size_t mark = kg_str_find(label, ">>>");
    *thread = kg_str_slice(label, 0, mark == KG_NOT_FOUND ? 0 : mark);
    kg_str name = kg_str_trim(kg_str_slice(label, mark == KG_NOT_FOUND ? 0 : mark + 3, label.len));
    kg_str_take_prefix(&name, "|_");
    return name;
}

static bool is_device_work(const node *each) {
    return kg_is_rocm_copy(each->name) || kg_is_rocm_barrier(each->name) ||
           (each->launched && !kg_names_api_call(each->name));
}

void kg_tree_add(kg_call_tree *tree, const kg_tree_row *row) {
    node added = {*row, .self = KG_MAX(row->total, 0)};
    added.name = name_in(kg_arena_copy(&tree->text, row->label), &added.thread);
    while (tree->path.count && tree->nodes.items[KG_LAST(tree->path)].row.depth >= row->depth)
        tree->path.count--;
    if (tree->path.count) {
        node *parent = &tree->nodes.items[KG_LAST(tree->path)];
        parent->has_children = true;
        added.launched = kg_names_api_call(parent->name) && kg_call_launches_kernel(parent->name);
        /* A device or another thread runs beside its parent, not inside it. */
        if (!is_device_work(&added) && kg_str_equal(parent->thread, added.thread))
            parent->self -= KG_MIN(parent->self, added.self);
    }
    KG_PUSH(tree->path, (uint32_t)tree->nodes.count);
    KG_PUSH(tree->nodes, added);
}

void kg_tree_add_counter(kg_trace *to, kg_str label, kg_str counter, double sum, uint64_t calls) {
    kg_str thread;
    uint32_t kernel = kg_trace_kernel(to, KG_KIND_KERNEL, name_in(label, &thread));
    kg_catalog_count(&to->catalog, kernel, counter, sum, calls);
}

/* KG_KIND_COUNT for a row that is left out. In roctracer's tree, host calls only give the structure. */
static kg_kind kind_of(const node *each, kg_tree_metric metric) {
    kg_str name = each->name;
    if (kg_is_rocm_barrier(name) || !each->row.calls)
        return KG_KIND_COUNT;
    if (is_device_work(each))
        return kg_is_rocm_copy(name) ? KG_KIND_COPY : KG_KIND_KERNEL;
    if (kg_names_api_call(name))
        return each->row.total > 0 ? KG_KIND_API : KG_KIND_COUNT;
    if (metric == KG_TREE_WALL_CLOCK)
        return KG_KIND_HOST;
    bool is_host = each->has_children || each->row.total <= 0 || kg_str_starts(name, "pthread_") ||
                   kg_str_is(name, "start_thread");
    return is_host ? KG_KIND_COUNT : KG_KIND_KERNEL;
}

void kg_tree_finish(const kg_call_tree *tree, kg_tree_metric metric, kg_trace *to) {
    static const char *const formats[] = {"omnitrace-wall-clock", "omnitrace-roctracer", "omnitrace-counters",
                                          "omnitrace-other"};
    KG_EACH (each, tree->nodes) {
        const kg_tree_row *row = &each->row;
        kg_kind kind = kind_of(each, metric);
        if (kind == KG_KIND_COUNT)
            continue;
        kg_summary summary = {kg_trace_kernel(to, kind, each->name), .calls = row->calls,
                              .total = kind == KG_KIND_HOST ? each->self : row->total};
        if (summary.total == row->total)
            summary.least = row->least, summary.most = row->most, summary.deviation = row->deviation;
        kg_trace_add_summary(to, &summary);
    }
    to->origin.format = kg_str_of(formats[metric]);
    if (metric >= KG_TREE_COUNTER)
        to->origin.metric = kg_no_time;
    else if (metric == KG_TREE_WALL_CLOCK && !kg_catalog_has(&to->catalog, KG_KIND_KERNEL))
        to->origin.metric = kg_host_time;
}

void kg_tree_free(kg_call_tree *tree) {
    KG_FREE(tree->nodes);
    KG_FREE(tree->path);
    kg_arena_free(&tree->text);
}
