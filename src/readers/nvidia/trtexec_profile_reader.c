/* trtexec's times of layers: the JSON of --exportProfile, and the table that --dumpProfile prints. */
#include <math.h>

#include "base/limits.h"
#include "readers/document.h"
#include "readers/printout.h"

#define HEADING "=== Profile ("

typedef struct {
    kg_trace *to;
    kg_error *err;
    kg_place at;
    double iterations;
    bool in_table, names_last;
    size_t figures; /* in a printed row */
} reading;

static kg_status add_layer(reading *self, kg_str name, double total_ms, double median_ms) {
    if (!name.len || !(self->iterations >= 1 && self->iterations <= 1e12) ||
        !(total_ms >= 0 && total_ms * 1e6 <= (double)KG_MAX_TIME_NS))
        return kg_fail(self->err, KG_ERR_MALFORMED, self->to->origin.path.data, self->at,
                       "use the file as trtexec wrote it",
                       "layer \"%.*s\" lacks its name, its time or the count of iterations",
                       KG_FMT(kg_str_slice(name, 0, 200)));
    kg_trace_add_summary(
        self->to, &(kg_summary){kg_trace_kernel(self->to, KG_KIND_KERNEL, name),
                                .calls = (uint64_t)self->iterations, .total = llround(total_ms * 1e6),
                                .median = median_ms > 0 && median_ms <= total_ms ? median_ms * 1e6 : 0});
    return kg_trace_check(self->to, self->at, self->err);
}

static kg_status read_document(void *context, json_object *root) {
    reading *self = context;
    for (size_t i = 0; i < kg_item_count(root); i++) {
        json_object *layer = json_object_array_get_idx(root, i);
        if (!kg_number_in(kg_member(layer, "count"), &self->iterations))
            KG_TRY(add_layer(self, kg_member_text(layer, "name"), kg_member_number(layer, "timeMs"),
                             kg_member_number(layer, "medianMs")));
    }
    return KG_OK;
}

/* The total, the mean, since TensorRT 8.2 the median, and the share. The name stood first until 8.6. */
static kg_status take_row(reading *self, kg_str text) {
    double figures[4] = {0};
    for (size_t i = 0; i < self->figures; i++)
        figures[self->names_last ? i : self->figures - 1 - i] = kg_printed_number(
            self->names_last ? kg_take_first_word(&text) : kg_take_last_word(&text), KG_MARKS_FRACTION, NULL);
    self->in_table = !kg_str_is(text, "Total");
    return self->in_table ? add_layer(self, text, figures[0], self->figures == 4 ? figures[2] : 0) : KG_OK;
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    reading *self = context;
    size_t level = kg_str_find(line->text, "[I] ");
    if (level == KG_NOT_FOUND || (self->in_table && line->unended && !kg_str_has(line->text, "Total")))
        return KG_OK;
    kg_str text = kg_str_trim(kg_str_slice(line->text, level + 4, line->text.len));
    self->at = line->at;
    if (kg_str_take_prefix(&text, HEADING)) {
        self->iterations = kg_printed_number(kg_take_word(&text), KG_MARKS_THOUSANDS, NULL);
        self->in_table = true;
        self->figures = 0;
    } else if (self->in_table && !self->figures) {
        self->names_last = !kg_str_starts(text, "Layer");
        self->figures = kg_str_has(text, "Median") ? 4 : 3;
    } else if (self->in_table && text.len) {
        return take_row(self, text);
    }
    return KG_OK;
}

static bool is_json(kg_str head) {
    return kg_str_starts(kg_after_opening(head, "[{"), "\"count\"") && kg_has_key(head, "timeMs");
}

/* The log of a build may fill the head, but its first line has the options. */
static kg_score sniff(kg_str head) {
    bool is_log = kg_str_has(head, "[I] " HEADING) ||
                  (kg_str_has(head, "&&&& RUNNING TensorRT.trtexec") && kg_str_has(head, "--dumpProfile"));
    return is_json(head) || is_log ? KG_SURE : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    reading self = {to, err};
    to->origin.producer = KG_STR("trtexec");
    if (is_json(kg_source_head(in)))
        return kg_read_documents(in, read_document, &self, err);
    to->origin.format = KG_STR("trtexec-profile-log");
    KG_TRY(kg_read_printout(in, take_line, &self, err));
    return self.in_table ? kg_printout_cut_off(to, self.at, err) : KG_OK;
}

static const kg_input_format formats[] = {
    {"trtexec-profile", KG_NVIDIA, .lists_no_ops = true},
    {"trtexec-profile-log", KG_NVIDIA, .lists_no_ops = true, .printed = true},
    {0}};

const kg_reader kg_reader_trtexec_profile = {"trtexec-profile", sniff, read_file, .formats = formats,
                                             .extensions = ".json|.log"};
