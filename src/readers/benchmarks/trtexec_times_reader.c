/* trtexec's times of whole inferences: the JSON of --exportTimes, and the summary that it prints. */
#include <math.h>

#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"
#include "readers/printout.h"

#define NAME KG_STR("inference")
#define HEADING "=== Performance summary ==="

static kg_status read_document(void *context, json_object *root) {
    for (size_t i = 0; i < kg_item_count(root); i++) {
        json_object *query = json_object_array_get_idx(root, i);
        KG_TRY(kg_suite_record(context, NAME));
        KG_TRY(kg_suite_add(
            context, (kg_value){KG_TITLE("gpu_compute_time", "ms"), kg_member_number(query, "computeMs")}));
        KG_TRY(kg_suite_add(context,
                            (kg_value){KG_TITLE("latency", "ms"), kg_member_number(query, "latencyMs")}));
    }
    return KG_OK;
}

typedef struct {
    kg_suite suite;
    bool in_summary;
} console;

static double number_after(kg_str text, const char *label) {
    size_t at = kg_str_find(text, label);
    text = kg_str_slice(text, at == KG_NOT_FOUND ? text.len : at + strlen(label), text.len);
    return kg_printed_number(kg_take_word(&text), KG_MARKS_FRACTION, NULL);
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    console *self = context;
    kg_str text = line->text;
    self->suite.at = line->at;
    if (kg_str_has(text, "] Selected Device: "))
        kg_suite_ran_on(&self->suite,
                        kg_str_trim(kg_str_between(kg_str_last(text, ':') + 1, text.data + text.len)));
    if (kg_str_has(text, HEADING)) {
        self->in_summary = true;
        return kg_suite_record(&self->suite, NAME);
    }
    if (!self->in_summary || line->unended)
        return KG_OK;
    self->in_summary = !kg_str_has(text, "] GPU Compute Time: ");
    if (kg_str_has(text, "] Throughput: "))
        return kg_suite_add(&self->suite, (kg_value){KG_TITLE("throughput", "queries/s"),
                                                     number_after(text, "Throughput: ")});
    if (self->in_summary && !kg_str_has(text, "] Latency: "))
        return KG_OK;
    return kg_suite_add(&self->suite, (kg_value){self->in_summary ? KG_TITLE("latency", "ms")
                                                                  : KG_TITLE("gpu_compute_time", "ms"),
                                                 number_after(text, "mean = ")});
}

static bool is_json(kg_str head) {
    return kg_after_opening(head, "[{").len && kg_has_key(head, "computeMs") && kg_has_key(head, "latencyMs");
}

/* A log that also has the times of layers is read for those. */
static kg_score sniff(kg_str head) {
    return is_json(head)                                                                           ? KG_SURE
           : kg_str_has(head, "[I] " HEADING) || kg_str_has(head, "&&&& RUNNING TensorRT.trtexec") ? KG_LIKELY
                                                                                                   : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    console self = {kg_suite_open(to, "trtexec", &kg_mean_time, err)};
    if (is_json(kg_source_head(in)))
        return kg_suite_close(&self.suite, kg_read_documents(in, read_document, &self.suite, err));
    to->origin.format = KG_STR("trtexec-log");
    kg_status status = kg_read_printout(in, take_line, &self, err);
    return kg_suite_close(&self.suite,
                          !status && self.in_summary ? kg_printout_cut_off(to, self.suite.at, err) : status);
}

static const kg_input_format formats[] = {{"trtexec-log", .printed = true}, {0}};

const kg_reader kg_reader_trtexec_times = {"trtexec-times", sniff, read_file, .formats = formats,
                                           .extensions = ".json|.log"};
