/* github-action-benchmark: the JSON of its custom tools, and data.js, in which it keeps a run for each
 * commit. */
#include <math.h>
#include <time.h>

#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"

#define PRODUCER "github-action-benchmark"

static bool is_history(kg_str document) {
    return kg_str_starts(document, "{") && kg_has_key(document, "entries") &&
           kg_has_key(document, "lastUpdate");
}

static kg_score sniff(kg_str head) {
    head = kg_first_document(head);
    if (is_history(head))
        return KG_SURE;
    kg_str first = kg_after_opening(head, "[{");
    first = kg_str_slice(first, 0, 4096);
    return kg_has_key(first, "name") && kg_has_key(first, "unit") && kg_has_key(first, "value") &&
                   !kg_has_key(first, "ph")
               ? KG_LIKELY
               : KG_NO;
}

/* A bench has a unit, but no name for its metric. Only the custom tools state a direction of their own. */
static kg_status read_benches(kg_suite *suite, json_object *benches, kg_str prefix, kg_str tool) {
    unsigned flags = kg_str_is(tool, "customBiggerIsBetter")    ? KG_HIGHER
                     : kg_str_is(tool, "customSmallerIsBetter") ? KG_LOWER
                                                                : 0;
    kg_intern seen = {0};
    kg_ids counts = {0};
    kg_status status = KG_OK;
    for (size_t i = 0; !status && i < kg_item_count(benches); i++) {
        json_object *bench = json_object_array_get_idx(benches, i);
        kg_str unit = kg_str_trim(kg_member_text(bench, "unit")),
               name = kg_str_trim(kg_spelling_of(kg_member(bench, "name")));
        bool is_time = kg_nanoseconds_in(unit) > 0;
        kg_value value = {{is_time    ? KG_STR("time")
                           : unit.len ? unit
                                      : KG_STR("value"),
                           unit},
                          kg_member_number(bench, "value"),
                          flags};
        if (prefix.len && name.len)
            name = kg_str_of(kg_arena_printf(&suite->arena, "%.*s/%.*s", KG_FMT(prefix), KG_FMT(name)));
        /* One name in two units is one benchmark with two metrics. */
        uint32_t id = kg_intern_add(
            &seen,
            kg_str_of(kg_arena_printf(&suite->arena, "%.*s\n%.*s", KG_FMT(name), KG_FMT(value.title.name))));
        while (id >= counts.count)
            KG_PUSH(counts, 0);
        status = kg_suite_record_as(suite, name, counts.items[id]++);
        if (!status && isnan(value.mean))
            kg_suite_lacks(suite, KG_FAILED, KG_STR("its value is not a number"));
        status = status ? status : kg_suite_add(suite, value);
    }
    kg_intern_free(&seen);
    KG_FREE(counts);
    return status;
}

/* One suite's results for one commit. */
typedef struct {
    json_object *entry;
    kg_str suite;
    size_t run, order;
    double recorded; /* the first time that its run was */
} result;

typedef KG_VEC(result) results;

static int by_run(const void *left, const void *right) {
    const result *a = left, *b = right;
    int order = KG_ORDER(a->recorded, b->recorded);
    order = order ? order : KG_ORDER(a->run, b->run);
    return order ? order : KG_ORDER(a->order, b->order);
}

/* The suites' results for one commit are one run. */
static results results_by_run(json_object *entries) {
    results all = {0};
    kg_intern commits = {0};
    kg_doubles recorded = {0};
    bool several = json_object_is_type(entries, json_type_object) && json_object_object_length(entries) > 1;
    KG_EACH_MEMBER(suite, entries) {
        for (size_t i = 0; i < kg_item_count(kg_value_of(suite)); i++) {
            json_object *entry = json_object_array_get_idx(kg_value_of(suite), i);
            kg_str commit = kg_member_text(kg_member(entry, "commit"), "id");
            uint32_t run = kg_intern_add(&commits, commit.len ? commit : KG_BYTES_OF(all.count));
            while (run >= recorded.count)
                KG_PUSH(recorded, fmax(kg_member_number(entry, "date"), 0));
            KG_PUSH(all, (result){entry, several ? kg_key_of(suite) : KG_STR(""), run, all.count,
                                  recorded.items[run]});
        }
    }
    KG_SORT(all, by_run);
    kg_intern_free(&commits);
    KG_FREE(recorded);
    return all;
}

/* The commit's, else the recording's. */
static int64_t date_of(const result *first) {
    struct tm parts = {0};
    kg_str stamp = kg_member_text(kg_member(first->entry, "commit"), "timestamp");
    const char *zone = strptime(stamp.data, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!zone || !strptime(zone + strspn(zone, ".0123456789"), "%z", &parts))
        return (int64_t)(fmin(first->recorded, 1e15) / 1000);
    long offset = parts.tm_gmtoff;
    return KG_MAX(timegm(&parts) - offset, 0);
}

static kg_status read_run(kg_trace *to, const result *first, const result *end, kg_error *err) {
    kg_suite suite = kg_suite_open(to, PRODUCER, &kg_repetition_time, err);
    kg_status status = KG_OK;
    to->origin.commit = kg_trace_keep(to, kg_member_text(kg_member(first->entry, "commit"), "id"));
    to->origin.date = date_of(first);
    for (const result *each = first; !status && each < end; each++) {
        kg_suite_next_run(&suite);
        status = read_benches(&suite, kg_member(each->entry, "benches"), each->suite,
                              kg_member_text(each->entry, "tool"));
    }
    status = kg_suite_close(&suite, status);
    return status ? status : kg_trace_check(to, KG_NOWHERE, err);
}

typedef struct {
    kg_trace *to;
    kg_error *err;
} target;

static kg_status read_history(void *context, json_object *root) {
    const target *into = context;
    results all = results_by_run(kg_member(root, "entries"));
    kg_status status = KG_OK;
    for (size_t first = 0, end = 0; !status && first < all.count; first = end) {
        size_t benches = 0;
        for (; end < all.count && all.items[end].run == all.items[first].run; end++)
            benches += kg_item_count(kg_member(all.items[end].entry, "benches"));
        if (benches)
            status = read_run(into->to->catalog.kernels.count ? kg_trace_later_run(into->to) : into->to,
                              all.items + first, all.items + end, into->err);
    }
    KG_FREE(all);
    return status;
}

static kg_status read_custom(void *context, json_object *root) {
    kg_suite_next_run(context);
    return read_benches(context, root, KG_STR(""), KG_STR(""));
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    if (is_history(kg_first_document(kg_source_head(in))))
        return kg_read_documents(in, read_history, &(target){to, err}, err);
    kg_suite suite = kg_suite_open(to, PRODUCER, &kg_repetition_time, err);
    return kg_suite_close(&suite, kg_read_documents(in, read_custom, &suite, err));
}

const kg_reader kg_reader_benchmark_action = {"benchmark-action", sniff, read_file,
                                              .extensions = ".json|.js"};
