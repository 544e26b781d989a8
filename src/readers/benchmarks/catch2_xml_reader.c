/* Catch2's XML reporter, which starts each tag on a line of its own. A program's output may lie between them,
 * so the file need not be well-formed XML. Each benchmark is named "test case/section/benchmark". */
#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/printout.h"

typedef struct {
    kg_suite suite;
    kg_buf path;
    kg_ids lengths; /* of the path before each open element */
    kg_value time;
    bool in_document, in_benchmark, failed;
    uint64_t count;
} report;

static kg_score sniff(kg_str head) {
    bool is_report = kg_str_has(head, "<Catch2TestRun ") || kg_str_has(head, "<Catch ");
    return is_report && kg_str_has(head, "<TestCase ") && !kg_str_has(head, "benchmark name  ") ? KG_SURE
                                                                                                : KG_NO;
}

static kg_str attribute(kg_str tag, const char *opening) {
    size_t at = kg_str_find(tag, opening);
    tag = kg_str_slice(tag, at == KG_NOT_FOUND ? tag.len : at + strlen(opening), tag.len);
    return kg_str_split(&tag, '"');
}

static double number_of(kg_str tag, const char *opening) {
    double value = NAN;
    return kg_parse_double(attribute(tag, opening), &value) ? value : NAN;
}

static void add_unescaped(kg_buf *out, kg_str text) {
    static const char *const entities[][2] = {{"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&quot;", "\""}};
    while (text.len) {
        size_t i = 0;
        while (i < KG_COUNT(entities) && !kg_str_take_prefix(&text, entities[i][0]))
            i++;
        kg_buf_char(out, *(i < KG_COUNT(entities) ? entities[i][1] : text.data));
        text = kg_str_slice(text, i == KG_COUNT(entities), text.len);
    }
}

static kg_status open_element(report *self, kg_str tag) {
    if (self->lengths.count >= KG_MAX_NESTING || self->path.len > KG_MAX_NAME_BYTES)
        return kg_suite_malformed(&self->suite, "lies too deep in sections");
    KG_PUSH(self->lengths, (uint32_t)self->path.len);
    if (self->path.len)
        kg_buf_char(&self->path, '/');
    add_unescaped(&self->path, attribute(tag, " name=\""));
    return KG_OK;
}

static void close_element(report *self) {
    if (self->lengths.count)
        self->path.len = self->lengths.items[--self->lengths.count];
}

static kg_status open_benchmark(report *self, kg_str tag) {
    double samples = number_of(tag, " samples=\"");
    self->time = (kg_value){KG_TITLE("time", "ns"), NAN, 0,
                            samples >= 1 && samples <= UINT32_MAX ? (uint64_t)samples : 1};
    self->in_benchmark = true;
    self->failed = false;
    KG_TRY(open_element(self, tag));
    KG_TRY(kg_suite_record_as(&self->suite, kg_buf_str(&self->path), self->count++));
    close_element(self);
    return KG_OK;
}

static kg_status take_figure(report *self, kg_str tag) {
    if (kg_str_starts(tag, "<mean ")) {
        self->time.mean = number_of(tag, " value=\"");
    } else if (kg_str_starts(tag, "<standardDeviation ")) {
        self->time.deviation = number_of(tag, " value=\"");
    } else if (kg_str_starts(tag, "<failed ")) {
        self->failed = true;
        kg_suite_lacks(&self->suite, KG_FAILED, attribute(tag, " message=\""));
    } else if (kg_str_starts(tag, "</BenchmarkResults>")) {
        self->in_benchmark = false;
        if (isnan(self->time.mean) && !self->failed)
            return kg_suite_malformed(&self->suite, "has no mean time");
        return kg_suite_add(&self->suite, self->time);
    }
    return KG_OK;
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    report *self = context;
    kg_str tag = kg_str_trim(line->text);
    self->suite.at = line->at;
    if (self->in_benchmark)
        return take_figure(self, tag);
    if (kg_str_starts(tag, "<BenchmarkResults "))
        return open_benchmark(self, tag);
    if ((kg_str_starts(tag, "<TestCase ") || kg_str_starts(tag, "<Section ")) && !kg_str_ends(tag, "/>"))
        return open_element(self, tag);
    if (kg_str_starts(tag, "</TestCase>") || kg_str_starts(tag, "</Section>"))
        close_element(self);
    if (kg_str_starts(tag, "<Catch") || kg_str_starts(tag, "</Catch")) {
        self->in_document = !kg_str_starts(tag, "</") || !kg_str_ends(tag, ">");
        kg_suite_next_run(&self->suite);
    }
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    report self = {kg_suite_open(to, "Catch2", &kg_mean_time, err)};
    kg_status status = kg_read_printout(in, take_line, &self, err);
    if (!status && self.in_document)
        status = kg_printout_cut_off(to, self.suite.at, err);
    kg_buf_free(&self.path);
    KG_FREE(self.lengths);
    return kg_suite_close(&self.suite, status);
}

const kg_reader kg_reader_catch2_xml = {"catch2-xml", sniff, read_file, .extensions = ".xml"};
