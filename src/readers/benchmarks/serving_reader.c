/* The serving benchmarks of vLLM and SGLang, as saved or as printed, and vLLM's offline ones. The metrics
 * have the names of the JSON's keys. */
#include <math.h>

#include "base/word_lists.h"
#include "io/folder.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"
#include "readers/printout.h"

#define HEADING "= Serving Benchmark Result ="

static const struct {
    const char *key, *printed, *unit;
    unsigned flags;
} totals[] = {
    {"output_throughput", "output token throughput", "tokens/s"},
    {"request_throughput", "request throughput", "requests/s"},
    {"input_throughput", "input token throughput", "tokens/s"},
    {"total_token_throughput", "total token throughput", "tokens/s"},
    {"total_throughput", "", "tokens/s"},
    {"request_goodput", "request goodput", "requests/s"},
    {"completed", "successful requests", "requests", KG_HIGHER},
    {"duration", "benchmark duration", "s", KG_ON_REQUEST},
    {"accept_length", "accept length", "tokens", KG_ON_REQUEST | KG_HIGHER},
    {"requests_per_second", "", "requests/s"},
    {"tokens_per_second", "", "tokens/s"},
    {"avg_latency", "", "s"},
};

/* The load is part of the name, since results under two loads do not compare. */
static kg_status begin_result(kg_suite *suite, kg_str model, double rate, double concurrency) {
    kg_buf name = {0};
    kg_str_take_suffix(&model, "/");
    kg_buf_add(&name, model.len ? kg_file_name(model) : KG_STR("serving"));
    if (rate > 0)
        kg_buf_printf(&name, " rate=%g", rate);
    if (concurrency > 0)
        kg_buf_printf(&name, " concurrency=%g", concurrency);
    kg_status status = kg_suite_record(suite, kg_buf_str(&name));
    kg_buf_free(&name);
    return status;
}

/* `name` is such as mean_ttft or p99_itl. It is 0 where a request has a single token. */
static kg_status add_latency(kg_suite *suite, kg_str name, double milliseconds) {
    bool is_judged = kg_starts_with_one_of(name, "mean_|median_") ||
                     (name.len > 1 && name.data[0] == 'p' && kg_is_digit(name.data[1]));
    return milliseconds > 0
               ? kg_suite_add(suite,
                              (kg_value){{name, KG_STR("ms")}, milliseconds, is_judged ? 0 : KG_ON_REQUEST})
               : KG_OK;
}

static kg_status add_total(kg_suite *suite, size_t which, double value) {
    return kg_suite_add(suite, (kg_value){{kg_str_of(totals[which].key), kg_str_of(totals[which].unit)},
                                          value,
                                          totals[which].flags});
}

static kg_status read_result(kg_suite *suite, json_object *result) {
    static const char settings[] = "backend|dataset_name|num_prompts|burstiness|label|tag|random_input_len|"
                                   "random_output_len|sharegpt_output_len|random_range_ratio";
    KG_TRY(begin_result(suite, kg_member_text(result, "model_id"), kg_member_number(result, "request_rate"),
                        kg_member_number(result, "max_concurrency")));
    for (size_t i = 0; i < KG_COUNT(totals); i++)
        KG_TRY(add_total(suite, i, kg_member_number(result, totals[i].key)));
    KG_EACH_MEMBER(member, result) {
        kg_str key = kg_key_of(member);
        double value = NAN;
        if (kg_is_one_of(key, settings))
            kg_suite_label(suite, key, kg_spelling_of(kg_value_of(member)));
        else if (kg_str_take_suffix(&key, "_ms") && kg_number_in(kg_value_of(member), &value))
            KG_TRY(add_latency(suite, key, value));
    }
    KG_EACH_MEMBER(percentile, kg_member(result, "percentiles")) {
        double seconds = NAN;
        kg_number_in(kg_value_of(percentile), &seconds);
        const char *name = kg_arena_printf(&suite->arena, "p%.*s_latency", KG_FMT(kg_key_of(percentile)));
        KG_TRY(add_latency(suite, kg_str_of(name), seconds * 1000));
    }
    return KG_OK;
}

static kg_status read_document(void *context, json_object *root) {
    for (size_t i = 0; i < kg_item_count(root); i++)
        KG_TRY(read_result(context, json_object_array_get_idx(root, i)));
    return kg_first_member(root) ? read_result(context, root) : KG_OK;
}

typedef struct {
    kg_suite suite;
    bool is_open, is_begun;
    double rate, concurrency, completed;
    kg_buf title;
} console;

/* The settings and the count of requests precede the duration. */
static kg_status take_figure(console *self, kg_str title, bool in_milliseconds, double value) {
    kg_suite *suite = &self->suite;
    if (!self->is_begun && kg_str_is(title, "benchmark duration")) {
        self->is_begun = true;
        KG_TRY(begin_result(suite, KG_STR(""), self->rate, self->concurrency));
        KG_TRY(
            kg_suite_add(suite, (kg_value){KG_TITLE("completed", "requests"), self->completed, KG_HIGHER}));
    }
    if (!self->is_begun) {
        if (kg_str_has(title, "rate") || kg_str_has(title, "concurrency") || kg_str_has(title, "successful"))
            *(kg_str_has(title, "rate")          ? &self->rate
              : kg_str_has(title, "concurrency") ? &self->concurrency
                                                 : &self->completed) = value;
        return KG_OK;
    }
    for (size_t i = 0; i < KG_COUNT(totals); i++)
        if (title.len && kg_str_is(title, totals[i].printed))
            return add_total(suite, i, value);
    for (size_t i = 0; i < title.len; i++)
        self->title.data[i] = (char)(title.data[i] == ' ' ? '_' : title.data[i]);
    return in_milliseconds ? add_latency(suite, title, value) : KG_OK;
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    console *self = context;
    kg_str rest = kg_str_trim(line->text);
    self->suite.at = line->at;
    if (kg_str_has(rest, HEADING)) {
        if (self->is_open)
            return kg_printout_cut_off(self->suite.to, line->at, self->suite.err);
        *self = (console){self->suite, true, .completed = NAN, .title = self->title};
    } else if (kg_str_starts(rest, "==========")) {
        self->is_open = false;
    } else if (self->is_open && kg_str_has(rest, ":")) {
        kg_str titled = kg_str_split(&rest, ':'), unit = titled,
               title = kg_str_trim(kg_str_split(&unit, '('));
        self->title.len = 0;
        for (size_t i = 0; i < title.len; i++)
            kg_buf_char(&self->title, kg_lower(title.data[i]));
        return take_figure(self, kg_buf_str(&self->title), kg_str_is(unit, "ms)"),
                           kg_printed_number(kg_str_trim(rest), KG_MARKS_FRACTION, NULL));
    }
    return KG_OK;
}

static bool is_json(kg_str head) {
    head = kg_first_document(head);
    return (kg_has_key(head, "output_throughput") && kg_has_key(head, "request_throughput")) ||
           (kg_has_key(head, "requests_per_second") && kg_has_key(head, "total_num_tokens")) ||
           (kg_has_key(head, "avg_latency") && kg_has_key(head, "latencies"));
}

static kg_score sniff(kg_str head) {
    return is_json(head) || kg_str_has(head, HEADING) ? KG_LIKELY : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    console self = {kg_suite_open(to, "vLLM's or SGLang's benchmark", &kg_mean_time, err)};
    bool saved = is_json(kg_source_head(in));
    if (!saved)
        to->origin.format = KG_STR("serving-console");
    kg_status status = saved ? kg_read_documents(in, read_document, &self.suite, err)
                             : kg_read_printout(in, take_line, &self, err);
    if (!status && self.is_open)
        status = kg_printout_cut_off(to, self.suite.at, err);
    kg_buf_free(&self.title);
    return kg_suite_close(&self.suite, status);
}

static const kg_input_format formats[] = {{"serving-console", .printed = true}, {0}};

const kg_reader kg_reader_serving = {"serving-benchmark", sniff, read_file, .formats = formats,
                                     .extensions = ".json|.jsonl|.txt|.log"};
