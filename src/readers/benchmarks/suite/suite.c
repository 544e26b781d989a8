#include "readers/benchmarks/suite/suite.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"

enum { SHOWN_BYTES = 200 };

typedef struct {
    uint32_t name, kernel;
    size_t first_label;
} record;

/* `setting` numbers a key under one name. */
typedef struct {
    uint32_t setting, value;
} label;

typedef struct {
    uint32_t key, first_value;
    bool varies;
} setting;

typedef struct {
    size_t record;
    uint32_t metric;
    bool witness;
    uint64_t count;
    double mean, deviation, median, least, most;
} held_value;

typedef struct {
    size_t record;
    uint32_t name;
    double value;
} held_counter;

typedef struct {
    kg_metric metric;
    double sum;
    bool negative;
} held_metric;

struct kg_suite_content {
    kg_intern texts, setting_ids, metric_ids, identities, numbered_names;
    KG_VEC(record) records;
    KG_VEC(label) labels;
    KG_VEC(setting) settings;
    KG_VEC(held_value) values;
    KG_VEC(held_counter) counters;
    KG_VEC(held_metric) metrics;
    kg_ids ordinals, namesakes; /* by identity, and by numbered name */
    uint64_t run;
    struct {
        uint64_t count;
        const char *first;
    } absent[KG_ABSENCES];
    kg_buf name;
};

typedef struct kg_suite_content content;

kg_suite kg_suite_open(kg_trace *to, const char *producer, const kg_metric *method, kg_error *err) {
    to->origin.producer = kg_str_of(producer);
    to->origin.metric = *method;
    return (kg_suite){to, err, .content = KG_NEW(content, 1)};
}

static kg_str text_at(const content *held, uint32_t id) {
    return held->texts.keys.items[id];
}

static kg_str current_name(const content *held) {
    return held->records.count ? kg_str_slice(text_at(held, KG_LAST(held->records).name), 0, SHOWN_BYTES)
                               : KG_STR("");
}

kg_status kg_suite_malformed(const kg_suite *suite, const char *problem) {
    kg_str name = current_name(suite->content);
    const char *fix = "give the file as a current version of the harness writes it";
    if (!name.len)
        return kg_fail(suite->err, KG_ERR_MALFORMED, suite->to->origin.path.data, suite->at, fix,
                       "a benchmark %s", problem);
    return kg_fail(suite->err, KG_ERR_MALFORMED, suite->to->origin.path.data, suite->at, fix,
                   "benchmark \"%.*s\" %s", KG_FMT(name), problem);
}

kg_status kg_suite_record(kg_suite *suite, kg_str name) {
    content *held = suite->content;
    KG_PUSH(held->records, (record){kg_intern_add(&held->texts, name), .first_label = held->labels.count});
    return name.len ? KG_OK : kg_suite_malformed(suite, "has no name");
}

kg_status kg_suite_record_as(kg_suite *suite, kg_str name, uint64_t identity) {
    content *held = suite->content;
    uint64_t key[] = {held->run, kg_intern_add(&held->texts, name), identity};
    uint32_t id = kg_intern_add(&held->identities, KG_BYTES_OF(key));
    if (id >= held->ordinals.count) {
        uint32_t named = kg_intern_add(&held->numbered_names, (kg_str){(const char *)key, 2 * sizeof *key});
        while (named >= held->namesakes.count)
            KG_PUSH(held->namesakes, 0);
        KG_PUSH(held->ordinals, ++held->namesakes.items[named]);
    }
    uint32_t ordinal = held->ordinals.items[id];
    if (ordinal > 1 && name.len)
        name = kg_str_of(kg_arena_printf(&suite->arena, "%.*s #%u", KG_FMT(name), ordinal));
    return kg_suite_record(suite, name);
}

void kg_suite_next_run(kg_suite *suite) {
    suite->content->run++;
}

void kg_suite_label(kg_suite *suite, kg_str key, kg_str value) {
    content *held = suite->content;
    uint32_t pair[] = {KG_LAST(held->records).name, kg_intern_add(&held->texts, key)};
    label added = {kg_intern_add(&held->setting_ids, KG_BYTES_OF(pair)), kg_intern_add(&held->texts, value)};
    if (added.setting >= held->settings.count)
        KG_PUSH(held->settings, (setting){pair[1], added.value});
    held->settings.items[added.setting].varies |=
        held->settings.items[added.setting].first_value != added.value;
    KG_PUSH(held->labels, added);
}

static uint32_t metric_of(kg_suite *suite, const kg_value *value, bool is_time) {
    content *held = suite->content;
    uint32_t key[] = {kg_intern_add(&held->texts, value->title.name),
                      kg_intern_add(&held->texts, is_time ? KG_STR("ns") : value->title.unit)};
    uint32_t id = kg_intern_add(&held->metric_ids, KG_BYTES_OF(key));
    if (id >= held->metrics.count) {
        kg_metric metric = suite->to->origin.metric;
        metric.name = kg_trace_keep(suite->to, text_at(held, key[0]));
        metric.unit = kg_trace_keep(suite->to, text_at(held, key[1]));
        metric.better = value->flags & KG_LOWER    ? KG_LOWER_IS_BETTER
                        : value->flags & KG_HIGHER ? KG_HIGHER_IS_BETTER
                                                   : kg_better_by_unit(metric.unit);
        metric.varies = value->flags & KG_COUNTED ? KG_VARIES_COUNTS : metric.varies;
        metric.on_request = value->flags & KG_ON_REQUEST;
        KG_PUSH(held->metrics, (held_metric){metric});
    }
    return id;
}

kg_status kg_suite_add(kg_suite *suite, kg_value value) {
    content *held = suite->content;
    if (!isfinite(value.mean))
        return KG_OK;
    double ns = kg_nanoseconds_in(value.title.unit), scale = ns > 0 ? ns : 1;
    held_value added = {held->records.count - 1, metric_of(suite, &value, ns > 0), value.flags & KG_WITNESS,
                        KG_MIN(KG_MAX(value.count, 1), UINT32_MAX), value.mean * scale};
    if (held->metrics.count > KG_MAX_METRICS)
        return kg_fail(suite->err, KG_ERR_LIMIT, suite->to->origin.path.data, suite->at,
                       "give each benchmark a row, and each metric a column",
                       "past a limit: it has more than %d metrics", KG_MAX_METRICS);
    double total = added.mean * (double)added.count;
    if (ns > 0 && !(value.flags & KG_ON_REQUEST) && !(total >= 0 && total <= (double)KG_MAX_TIME_NS))
        return kg_suite_malformed(suite, "has a time that is negative or beyond 73 years");
    if (fabs(added.mean) > 1e100)
        return kg_suite_malformed(suite, "has a value beyond 1e100");
    const double given[] = {value.deviation, value.median, value.least, value.most};
    double *kept[] = {&added.deviation, &added.median, &added.least, &added.most};
    for (size_t i = 0; i < KG_COUNT(kept); i++)
        *kept[i] = given[i] > 0 && given[i] * scale < (double)KG_MAX_TIME_NS ? given[i] * scale : 0;
    held->metrics.items[added.metric].sum += total;
    held->metrics.items[added.metric].negative |= total < 0;
    KG_PUSH(held->values, added);
    return KG_OK;
}

void kg_suite_lacks(kg_suite *suite, kg_absence why, kg_str reason) {
    content *held = suite->content;
    kg_str name = current_name(held);
    reason = kg_str_slice(reason, 0, SHOWN_BYTES);
    if (!held->absent[why].count++)
        held->absent[why].first = kg_arena_printf(&suite->arena, "%.*s%s%.*s", KG_FMT(name),
                                                  reason.len ? ": " : "", KG_FMT(reason));
}

void kg_suite_count(kg_suite *suite, kg_str counter, double value) {
    content *held = suite->content;
    KG_PUSH(held->counters,
            (held_counter){held->records.count - 1, kg_intern_add(&held->texts, counter), value});
}

void kg_suite_ran_on(kg_suite *suite, kg_str model) {
    if (!model.len)
        return;
    uint32_t id = kg_catalog_device(&suite->to->catalog, KG_STR("0"));
    kg_device *device = &suite->to->catalog.devices.items[id];
    device->model = kg_trace_keep(suite->to, model);
    device->used = true;
}

static void name_benchmarks(kg_suite *suite) {
    content *held = suite->content;
    KG_EACH (each, held->records) {
        size_t end = each == &KG_LAST(held->records) ? held->labels.count : each[1].first_label;
        kg_buf_set_len(&held->name, 0);
        kg_buf_add(&held->name, text_at(held, each->name));
        for (size_t i = each->first_label; i < end; i++) {
            const setting *of = &held->settings.items[held->labels.items[i].setting];
            kg_str key = text_at(held, of->key), value = text_at(held, held->labels.items[i].value);
            if (of->varies && value.len)
                kg_buf_printf(&held->name, " %.*s=%.*s", KG_FMT(key), KG_FMT(value));
        }
        each->kernel = kg_trace_kernel(suite->to, KG_KIND_KERNEL, kg_buf_str(&held->name));
    }
}

/* Totals are whole numbers of 61 bits, so not every metric can be the origin's. */
static int claim_to_lead(const held_metric *held) {
    if (held->negative || held->sum <= 0 || held->sum > (double)KG_MAX_TIME_NS)
        return 0;
    return held->metric.on_request                    ? 1
           : held->metric.better == KG_BETTER_UNKNOWN ? 2
           : kg_is_time(&held->metric)                ? 4
                                                      : 3;
}

static kg_status move_values(kg_suite *suite) {
    content *held = suite->content;
    kg_trace *to = suite->to;
    const held_metric *leading = NULL;
    KG_EACH (metric, held->metrics)
        if (claim_to_lead(metric) > (leading ? claim_to_lead(leading) : 0))
            leading = metric;
    if (!leading && held->metrics.count)
        return kg_fail(
            suite->err, KG_ERR_MALFORMED, to->origin.path.data, KG_NOWHERE,
            "give a metric whose values are above 0, in a unit that keeps their sum below 2e18",
            "no metric of it can be compared in percent: %s is zero throughout, negative or too large",
            held->metrics.items[0].metric.name.data);
    if (leading)
        to->origin.metric = leading->metric;
    KG_EACH (value, held->values) {
        const held_metric *metric = &held->metrics.items[value->metric];
        uint32_t kernel = held->records.items[value->record].kernel;
        if (metric == leading)
            kg_trace_add_summary(to, &(kg_summary){kernel, .calls = value->count,
                                                   .total = llround(value->mean * (double)value->count),
                                                   .mean = value->mean, .median = value->median,
                                                   .least = value->least, .most = value->most,
                                                   .deviation = value->deviation});
        else
            kg_catalog_add_figure(&to->catalog,
                                  (kg_figure){kernel, kg_catalog_metric(&to->catalog, &metric->metric),
                                              value->count, value->mean, value->deviation, value->witness});
    }
    KG_EACH (counter, held->counters)
        kg_catalog_count(&to->catalog, held->records.items[counter->record].kernel,
                         text_at(held, counter->name), counter->value, 1);
    return KG_OK;
}

static kg_status finish(kg_suite *suite) {
    static const char *const notes[KG_ABSENCES][2] = {
        [KG_FAILED] = {"failed-benchmarks", "failed"}, [KG_SKIPPED] = {"skipped-benchmarks", "were skipped"}};
    const content *held = suite->content;
    name_benchmarks(suite);
    for (kg_absence why = 0; why < KG_ABSENCES; why++)
        if (held->absent[why].count)
            kg_notes_add(&suite->to->notes, notes[why][0],
                         "%s: benchmarks %s and have no time (%" PRIu64 "), such as %s",
                         suite->to->origin.path.data, notes[why][1], held->absent[why].count,
                         held->absent[why].first);
    return move_values(suite);
}

kg_status kg_suite_close(kg_suite *suite, kg_status status) {
    content *held = suite->content;
    if (!status || status == KG_ERR_TRUNCATED) {
        kg_status finished = finish(suite);
        status = finished ? finished : status;
    }
    kg_intern_free(&held->texts);
    kg_intern_free(&held->setting_ids);
    kg_intern_free(&held->metric_ids);
    kg_intern_free(&held->identities);
    kg_intern_free(&held->numbered_names);
    KG_FREE(held->records);
    KG_FREE(held->labels);
    KG_FREE(held->settings);
    KG_FREE(held->values);
    KG_FREE(held->counters);
    KG_FREE(held->metrics);
    KG_FREE(held->ordinals);
    KG_FREE(held->namesakes);
    kg_buf_free(&held->name);
    free(held);
    kg_arena_free(&suite->arena);
    return status;
}
