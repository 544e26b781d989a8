/* What Catch2 prints of its benchmarks. Each is named "test case/section/benchmark". */
#include <math.h>

#include "readers/benchmarks/suite/suite.h"
#include "readers/printout.h"

typedef enum { OUTSIDE, IN_HEADING, IN_HEADER, AT_NAME, AT_MEAN, AT_DEVIATION } place;

typedef struct {
    kg_suite suite;
    place place;
    bool analysed; /* else, under --benchmark-no-analysis, the mean is on the name's line */
    kg_buf path, name;
    kg_value time;
    uint64_t count;
} console;

static bool is_header(kg_str line) {
    return kg_str_starts(line, "benchmark name") && kg_str_has(line, "samples") &&
           kg_str_has(line, "iterations");
}

static kg_score sniff(kg_str head) {
    return kg_has_line(head, "benchmark name", is_header) ? KG_SURE : KG_NO;
}

/* A line that was wrapped goes on after a space. */
static void add_piece(kg_buf *text, kg_str piece, char separator) {
    if (text->len && piece.len)
        kg_buf_char(text, separator);
    kg_buf_add(text, piece);
}

static double nanoseconds(kg_str number, kg_str unit) {
    double scale = kg_str_is(unit, "m") ? 60e9 : kg_nanoseconds_in(unit);
    return scale > 0 ? scale * kg_printed_number(number, KG_MARKS_FRACTION, NULL) : NAN;
}

static double first_time(kg_str line) {
    kg_str number = kg_take_first_word(&line);
    return nanoseconds(number, kg_take_first_word(&line));
}

static kg_status begin_benchmark(console *self, kg_str last_piece) {
    add_piece(&self->name, kg_str_trim(last_piece), ' ');
    const char *name = kg_arena_printf(&self->suite.arena, "%.*s%s%.*s", KG_FMT(kg_buf_str(&self->path)),
                                       self->path.len ? "/" : "", KG_FMT(kg_buf_str(&self->name)));
    self->name.len = 0;
    return kg_suite_record_as(&self->suite, kg_str_of(name), self->count++);
}

/* The last line of a name goes on with the samples, the iterations and a time. */
static kg_status take_name(console *self, kg_str line) {
    static const char failed[] = "Benchmark failed (";
    size_t failure = kg_str_find(line, failed);
    if (failure != KG_NOT_FOUND) {
        KG_TRY(begin_benchmark(self, kg_str_slice(line, 0, failure)));
        kg_str reason = kg_str_trim(kg_str_slice(line, failure + sizeof failed - 1, line.len));
        kg_str_take_suffix(&reason, ")");
        kg_suite_lacks(&self->suite, KG_FAILED, reason);
        return KG_OK;
    }
    kg_str rest = line, unit = kg_take_last_word(&rest);
    double time = nanoseconds(kg_take_last_word(&rest), unit);
    double iterations = kg_printed_number(kg_take_last_word(&rest), KG_MARKS_THOUSANDS, NULL);
    double samples = kg_printed_number(kg_take_last_word(&rest), KG_MARKS_THOUSANDS, NULL);
    if (isnan(time + iterations) || !(samples >= 1 && samples <= UINT32_MAX)) {
        /* A name's earlier lines are padded to the table's width, which a program's own output is not. */
        if (kg_str_ends(line, "  ") || line.len < 40)
            add_piece(&self->name, kg_str_trim(line), ' ');
        if (!kg_str_trim(line).len)
            self->name.len = 0;
        return KG_OK;
    }
    KG_TRY(begin_benchmark(self, rest));
    self->time = (kg_value){KG_TITLE("time", "ns"), time, 0, (uint64_t)samples};
    self->place = self->analysed ? AT_MEAN : AT_NAME;
    return self->analysed ? KG_OK : kg_suite_add(&self->suite, self->time);
}

static kg_status take_statistic(console *self, kg_str line) {
    double time = first_time(line);
    if (isnan(time) && kg_str_has(line, "Benchmark failed")) {
        kg_suite_lacks(&self->suite, KG_FAILED, KG_STR(""));
        self->place = AT_NAME;
    }
    if (isnan(time))
        return KG_OK;
    *(self->place == AT_MEAN ? &self->time.mean : &self->time.deviation) = time;
    self->place = self->place == AT_MEAN ? AT_DEVIATION : AT_NAME;
    return self->place == AT_NAME ? kg_suite_add(&self->suite, self->time) : KG_OK;
}

/* Rules of dashes open and close a heading, and close the table's header. */
static kg_status take_rule(console *self, kg_str line) {
    if (self->place >= AT_MEAN)
        return kg_suite_malformed(&self->suite, "lacks the lines with its mean and deviation");
    bool dashes = line.data[0] == '-';
    if (line.data[0] == '~')
        kg_suite_next_run(&self->suite);
    self->place = !dashes || self->place == IN_HEADING ? OUTSIDE
                  : self->place == IN_HEADER           ? AT_NAME
                                                       : IN_HEADING;
    self->name.len = 0;
    if (self->place == IN_HEADING)
        self->path.len = 0;
    return KG_OK;
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    console *self = context;
    kg_str text = line->text;
    self->suite.at = line->at;
    if (kg_str_starts(text, "----------------") || kg_str_starts(text, "================") ||
        kg_str_starts(text, "~~~~~~~~~~~~~~~~"))
        return take_rule(self, text);
    if (is_header(text)) {
        self->place = IN_HEADER;
        self->analysed = !kg_str_has(text, "mean");
    } else if (self->place == IN_HEADING) {
        add_piece(&self->path, kg_str_trim(text), kg_str_starts(text, "  ") ? '/' : ' ');
    } else if (self->place >= AT_NAME) {
        return self->place == AT_NAME ? take_name(self, text) : take_statistic(self, text);
    }
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    console self = {kg_suite_open(to, "Catch2", &kg_mean_time, err)};
    kg_status status = kg_read_printout(in, take_line, &self, err);
    if (!status && self.place >= AT_MEAN)
        status = kg_printout_cut_off(to, self.suite.at, err);
    kg_buf_free(&self.path);
    kg_buf_free(&self.name);
    return kg_suite_close(&self.suite, status);
}

static const kg_input_format formats[] = {{"catch2-console", .printed = true}, {0}};

const kg_reader kg_reader_catch2_console = {"catch2-console", sniff, read_file, .formats = formats,
                                            .extensions = ".txt|.log"};
