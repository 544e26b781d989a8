/* The .hatchet of Triton's Proton: a tree of scopes with kernels as its leaves, and then the devices. */
#include <math.h>

#include "base/limits.h"
#include "base/word_lists.h"
#include "readers/document.h"

/* A tree of Python's frames is deep, and each level takes two of JSON. */
enum { MOST_NESTING = 1024 };

typedef struct {
    json_object *node;
    kg_str scope;
} branch;

typedef struct {
    kg_trace *to;
    kg_error *err;
    KG_VEC(branch) pending;
} reading;

static kg_score sniff(kg_str head) {
    kg_str first = kg_after_opening(head, "[{");
    return kg_starts_with_one_of(first, "\"children\"|\"frame\"") && kg_has_key(first, "frame") &&
                   kg_has_key(first, "metrics")
               ? KG_SURE
               : KG_NO;
}

/* Keys were capitalised before Triton 3.2. */
static json_object *metric_of(json_object *metrics, const char *key, const char *older) {
    return kg_member(metrics, kg_member(metrics, key) ? key : older);
}

static kg_status add_kernel(reading *self, json_object *metrics, kg_str name, kg_str scope) {
    kg_trace *to = self->to;
    double calls = 0, ns = NAN;
    kg_number_in(metric_of(metrics, "count", "Count"), &calls);
    if (calls == 0 || !kg_number_in(metric_of(metrics, "time (ns)", "Time (ns)"), &ns))
        return KG_OK;
    if (!name.len || calls < 1 || calls > 1e12 || ns < 0 || ns > (double)KG_MAX_TIME_NS)
        return kg_fail(self->err, KG_ERR_MALFORMED, to->origin.path.data, KG_NOWHERE,
                       "use the file as Proton wrote it",
                       "kernel \"%.*s\" lacks its name, or has an impossible count or time",
                       KG_FMT(kg_str_slice(name, 0, 200)));
    kg_summary summary = {kg_trace_kernel(to, KG_KIND_KERNEL, name),
                          .op = kg_catalog_text(&to->catalog, scope), .calls = (uint64_t)calls,
                          .total = llround(ns)};
    kg_trace_add_summary(to, &summary);
    kg_str device = kg_spelling_of(metric_of(metrics, "device_id", "DeviceId"));
    if (device.len) {
        uint32_t id = kg_catalog_device(&to->catalog, device);
        to->catalog.devices.items[id].used = true;
    }
    KG_EACH_MEMBER(metric, metrics) {
        double sum = 0;
        if (kg_starts_with_one_of(kg_key_of(metric), "flops|bytes") &&
            kg_number_in(kg_value_of(metric), &sum))
            kg_catalog_count(&to->catalog, summary.kernel, kg_key_of(metric), sum, summary.calls);
    }
    return kg_trace_check(to, KG_NOWHERE, self->err);
}

/* A scope's metrics leave out those of its children, so nothing counts twice. */
static kg_status read_tree(reading *self, json_object *root) {
    KG_PUSH(self->pending, (branch){root, KG_STR("")});
    while (self->pending.count) {
        branch at = self->pending.items[--self->pending.count];
        json_object *children = kg_member(at.node, "children");
        kg_str name = kg_member_text(kg_member(at.node, "frame"), "name");
        KG_TRY(add_kernel(self, kg_member(at.node, "metrics"), name, at.scope));
        for (size_t i = kg_item_count(children); i-- > 0;)
            KG_PUSH(self->pending,
                    (branch){json_object_array_get_idx(children, i), at.node == root ? KG_STR("") : name});
    }
    return KG_OK;
}

static void describe_devices(kg_trace *to, json_object *vendors) {
    KG_EACH_MEMBER(vendor, vendors) {
        KG_EACH_MEMBER(about, kg_value_of(vendor)) {
            uint32_t id = kg_catalog_device(&to->catalog, kg_key_of(about));
            kg_device *device = &to->catalog.devices.items[id];
            kg_str architecture = kg_spelling_of(kg_member(kg_value_of(about), "arch"));
            bool is_number = architecture.len && kg_is_digit(architecture.data[0]);
            device->architecture = kg_str_of(
                kg_arena_printf(&to->catalog.arena, "%s%.*s", is_number ? "sm_" : "", KG_FMT(architecture)));
            device->compute_units = (uint32_t)kg_member_count(kg_value_of(about), "num_sms");
        }
    }
}

static kg_status read_document(void *context, json_object *root) {
    reading *self = context;
    if (kg_item_count(root) > 1)
        describe_devices(self->to, json_object_array_get_idx(root, 1));
    return kg_item_count(root) ? read_tree(self, json_object_array_get_idx(root, 0)) : KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    reading self = {to, err};
    to->origin.producer = KG_STR("Proton");
    kg_status status = kg_read_deep_documents(in, MOST_NESTING, read_document, &self, err);
    KG_FREE(self.pending);
    return status;
}

const kg_reader kg_reader_proton = {"proton", sniff, read_file, .own_extensions = ".hatchet"};
