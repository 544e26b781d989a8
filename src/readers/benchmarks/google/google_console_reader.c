/* What Google Benchmark prints. */
#include <math.h>

#include "base/number.h"
#include "readers/benchmarks/google/entries.h"
#include "readers/printout.h"
#include "syntax/numerals.h"

typedef struct {
    kg_google_file file;
    bool in_table;
    kg_strs titles; /* of the counters, where they are columns */
    double tick_ns;
} console;

/* Leaves the counters' titles in *line. */
static bool take_header(kg_str *line) {
    static const char *const titles[] = {"Benchmark", "Time", "CPU", "Iterations"};
    for (size_t i = 0; i < KG_COUNT(titles); i++)
        if (!kg_str_is_any_case(kg_take_first_word(line), titles[i]))
            return false;
    return true;
}

static bool is_header(kg_str line) {
    return take_header(&line);
}

static kg_score sniff(kg_str head) {
    return kg_has_line(head, "iterations", is_header) ? KG_LIKELY
                                                      : KG_NO; /* the JSON may have been printed too */
}

static void take_titles(console *self, kg_str rest) {
    self->titles.count = 0;
    while (rest.len && !kg_str_starts(rest, "UserCounters")) {
        kg_str title = kg_take_first_word(&rest);
        if (kg_str_starts(rest, "(") || kg_str_starts(rest, "[")) {
            kg_str unit = kg_take_first_word(&rest);
            title = kg_str_between(title.data, unit.data + unit.len);
        }
        KG_PUSH(self->titles, kg_arena_copy(&self->file.suite.arena, title));
    }
}

/* "2.048k", "1.5Gi/s", "3.2us". Until version 1.8, bytes were in 1024s without saying so. */
static double counter_value(kg_str name, kg_str text) {
    static const char large[] = {'k', 'M', 'G', 'T', 'P', 'E'}, small[] = {'m', 'u', 'n', 'p', 'f', 'a'};
    kg_str suffix;
    double value = kg_printed_number(text, KG_MARKS_FRACTION, &suffix);
    if (!kg_str_take_suffix(&suffix, "/s"))
        kg_str_take_suffix(&suffix, "s");
    bool binary = kg_str_take_suffix(&suffix, "i") || kg_str_is(name, "bytes_per_second");
    if (suffix.len != 1)
        return suffix.len ? NAN : value;
    const char *up = memchr(large, suffix.data[0] == 'K' ? 'k' : suffix.data[0], sizeof large);
    const char *down = memchr(small, suffix.data[0], sizeof small);
    double power = up ? (double)(up - large + 1) : down ? (double)(small - down - 1) : NAN;
    return value * pow(binary ? 1024 : 1000, power);
}

static void take_counters(console *self, kg_str rest) {
    KG_EACH (title, self->titles)
        kg_google_count(&self->file, *title, counter_value(*title, kg_take_first_word(&rest)));
    /* A name may hold spaces. */
    while (!self->titles.count && kg_str_has(rest, "=")) {
        kg_str name = kg_str_split(&rest, '=');
        kg_google_count(&self->file, name, counter_value(name, kg_take_first_word(&rest)));
    }
}

static bool take_time(kg_str *rest, double *ns, double *tick_ns) {
    kg_str digits = kg_take_first_word(rest);
    double scale = kg_nanoseconds_in(kg_take_first_word(rest));
    kg_numeral numeral;
    *ns = kg_printed_number(digits, KG_MARKS_FRACTION, NULL) * scale;
    if (scale <= 0 || isnan(*ns) || !kg_read_numeral(digits, &numeral))
        return false;
    *tick_ns = scale * pow(10, numeral.resolution);
    return true;
}

static bool take_absence(console *self, kg_str name, kg_str rest) {
    bool failed = kg_str_take_prefix(&rest, "ERROR OCCURRED: '");
    if (!failed && !kg_str_take_prefix(&rest, "SKIPPED: '"))
        return false;
    kg_str_take_suffix(&rest, "'");
    kg_arena *arena = &self->file.suite.arena;
    KG_PUSH(self->file.entries, (kg_google_entry){kg_arena_copy(arena, name), .is_absent = true,
                                                  .absence = failed ? KG_FAILED : KG_SKIPPED,
                                                  .reason = kg_arena_copy(arena, rest)});
    return true;
}

static bool take_result(console *self, kg_str name, kg_str rest) {
    kg_google_entry entry = {0};
    double tick_ns = 0, unused = 0;
    if (!take_time(&rest, &entry.time, &tick_ns) || !take_time(&rest, &entry.cpu_time, &unused) ||
        !kg_parse_unsigned(kg_take_first_word(&rest), &entry.repetitions))
        return false;
    self->tick_ns = fmin(self->tick_ns, tick_ns);
    entry.name = kg_arena_copy(&self->file.suite.arena, name);
    KG_PUSH(self->file.entries, entry);
    take_counters(self, rest);
    return true;
}

/* A name may hold spaces, so a row's figures begin at the first word where they can. */
static bool take_row(console *self, kg_str line) {
    kg_str rest = line;
    for (kg_take_first_word(&rest); rest.len; kg_take_first_word(&rest)) {
        kg_str name = kg_str_trim(kg_str_between(line.data, rest.data));
        if (take_result(self, name, rest) || take_absence(self, name, rest))
            return true;
    }
    return false;
}

static bool is_figure_without_time(kg_str line) {
    return kg_str_has(line, "_BigO ") || kg_str_has(line, " % ") || kg_str_ends(line, " %");
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    console *self = context;
    kg_str text = kg_str_trim(line->text), rest = text;
    if (take_header(&rest)) {
        self->in_table = true;
        take_titles(self, rest);
    } else if (kg_str_starts(text, "Run on (")) {
        KG_TRY(kg_google_settle(&self->file));
        self->in_table = false;
    } else if (self->in_table && !take_row(self, text) && line->unended && kg_str_has(text, "  ") &&
               !is_figure_without_time(text)) {
        return kg_printout_cut_off(self->file.suite.to, line->at, self->file.suite.err);
    }
    if (!self->in_table)
        kg_google_context_line(&self->file, text);
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    console self = {kg_google_open(to, err), .tick_ns = 1e9};
    kg_status status = kg_read_printout(in, take_line, &self, err);
    to->origin.tick_ns = KG_MAX(llround(self.tick_ns), 1);
    KG_FREE(self.titles);
    return kg_google_close(&self.file, status);
}

static const kg_input_format formats[] = {{"google-benchmark-console", .printed = true}, {0}};

const kg_reader kg_reader_google_console = {"google-benchmark-console", sniff, read_file, .formats = formats,
                                            .extensions = ".txt|.log"};
