/* perf stat, as text, with -x or with -j: one benchmark, whose metrics are the events. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"
#include "readers/printout.h"
#include "syntax/lines.h"

#define HEADING "Performance counter stats for "

typedef struct {
    kg_str name, unit;
    double value, error; /* `error` is that of the mean, as a share of it */
} event;

typedef struct {
    kg_suite suite;
    KG_VEC(event) events; /* of one command */
    kg_intern names;
    kg_str command;
    uint64_t runs;
    double elapsed, elapsed_error; /* seconds; 0 unless the text gave them */
    bool is_text, is_open;
} stats;

static bool is_uncounted(kg_str value) {
    return kg_str_starts(value, "<not ");
}

static bool is_event(kg_str name, const char *names) {
    return kg_is_one_of(kg_str_split(&name, ':'), names);
}

static bool is_clock(kg_str name) {
    return is_event(name, "task-clock|cpu-clock");
}

static const event *find_event(const stats *self, const char *names) {
    KG_EACH (each, self->events)
        if (is_event(each->name, names))
            return each;
    return NULL;
}

static kg_status add_value(stats *self, kg_title title, double mean, double error, unsigned flags) {
    return kg_suite_add(&self->suite,
                        (kg_value){title, mean, flags, self->runs, error * mean * sqrt((double)self->runs)});
}

/* The time and the instructions are judged. Without either, every event that was asked for is. */
static kg_status add_events(stats *self) {
    const event *instructions = find_event(self, "instructions"),
                *clock = find_event(self, "task-clock|cpu-clock");
    const event *duration = find_event(self, "duration_time");
    double elapsed = self->elapsed > 0 ? self->elapsed * 1e9 : duration ? duration->value : 0;
    const event *time = elapsed > 0 ? NULL : clock;
    unsigned witness =
        !clock ? KG_WITNESS
               : kg_witness_if_busy(clock->value * fmax(kg_nanoseconds_in(clock->unit), 1), elapsed);
    if (elapsed > 0)
        KG_TRY(add_value(self, KG_TITLE("time", "ns"), elapsed, self->elapsed_error, 0));
    KG_EACH (each, self->events) {
        bool judged = each == instructions || each == time || (elapsed <= 0 && !clock && !instructions);
        bool vouches = instructions ? each == instructions : each == clock && !time;
        kg_title title = {each->name, each->unit.len         ? each->unit
                                      : is_clock(each->name) ? KG_STR("ns")
                                                             : KG_STR("")};
        if (each != duration)
            KG_TRY(add_value(self, title, each->value, each->error,
                             KG_LOWER | (each == instructions ? KG_COUNTED : 0) |
                                 (judged ? 0 : KG_ON_REQUEST) | (vouches ? witness : 0)));
    }
    return KG_OK;
}

/* Two builds are often two commands, so the command is part of the name only beside other commands. */
static kg_status end_command(stats *self) {
    kg_status status = KG_OK;
    if (self->events.count || self->elapsed > 0) {
        KG_TRY(kg_suite_record(&self->suite, KG_STR("program")));
        kg_suite_label(&self->suite, KG_STR("command"), self->command);
        status = add_events(self);
    }
    kg_intern_free(&self->names);
    self->events.count = 0;
    self->elapsed = self->elapsed_error = 0;
    self->runs = 1;
    return status;
}

/* Without headings, an event that comes again begins the next run. */
static kg_status add_event(stats *self, event found) {
    if (isnan(found.value) || !found.name.len)
        return KG_OK;
    if (kg_intern_find(&self->names, found.name) != KG_NO_ID) {
        if (self->is_text)
            return KG_OK; /* it was counted in several groups */
        KG_TRY(end_command(self));
    }
    kg_intern_add(&self->names, found.name);
    found.name = kg_arena_copy(&self->suite.arena, found.name);
    found.unit = kg_arena_copy(&self->suite.arena, found.unit);
    KG_PUSH(self->events, found);
    return KG_OK;
}

static double error_in(kg_str line) {
    size_t at = kg_str_find(line, "( +-");
    kg_str rest = kg_str_slice(line, at == KG_NOT_FOUND ? line.len : at + 4, line.len);
    return fmax(kg_printed_number(kg_str_trim(kg_str_split(&rest, '%')), KG_MARKS_FRACTION, NULL) / 100, 0);
}

static kg_status take_heading(stats *self, kg_str rest) {
    KG_TRY(end_command(self));
    kg_str_take_suffix(&rest, ":");
    if (kg_str_take_suffix(&rest, " runs)")) {
        double runs = kg_printed_number(kg_str_take_last_digits(&rest), KG_MARKS_THOUSANDS, NULL);
        self->runs = runs >= 1 && runs <= UINT32_MAX ? (uint64_t)runs : 1;
        kg_str_take_suffix(&rest, " (");
    }
    self->command = kg_arena_copy(&self->suite.arena, rest);
    self->is_open = true;
    return KG_OK;
}

static kg_status take_text(stats *self, kg_str line) {
    kg_str rest = line;
    if (kg_str_take_prefix(&rest, HEADING))
        return take_heading(self, rest);
    if (!self->is_open || is_uncounted(line))
        return KG_OK;
    if (kg_str_has(line, "seconds time elapsed")) {
        self->elapsed = kg_printed_number(kg_take_first_word(&rest), KG_MARKS_FRACTION, NULL);
        self->elapsed_error = error_in(line);
        self->is_open = false;
        return KG_OK;
    }
    rest = kg_str_split(&rest, '#');
    rest = kg_str_split(&rest, '(');
    event found = {kg_take_last_word(&rest), KG_STR(""), .error = error_in(line)};
    if (rest.len && kg_is_alpha(rest.data[rest.len - 1]))
        found.unit = kg_take_last_word(&rest);
    found.value = kg_printed_number(rest, KG_MARKS_THOUSANDS, NULL);
    return add_event(self, found);
}

static kg_str take_field(kg_str *line, char separator) {
    kg_str field = kg_str_trim(kg_str_split(line, separator));
    if (kg_str_take_prefix(&field, "\""))
        kg_str_take_suffix(&field, "\"");
    return field;
}

/* The value, its unit, the event, with -r its error, the time it was counted for, and that as a share. */
static bool split_fields(kg_str line, char separator, event *found) {
    kg_str value = take_field(&line, separator);
    found->unit = take_field(&line, separator);
    found->name = take_field(&line, separator);
    /* The terms of a raw event, as in cpu/event=1,umask=2/, may hold the separator. */
    if (kg_str_has(found->name, "/") && kg_str_has(found->name, "=") && !kg_str_ends(found->name, "/")) {
        kg_str_split(&line, '/');
        kg_str modifiers = kg_str_split(&line, separator);
        if (!line.len)
            return false;
        found->name = kg_str_between(found->name.data, modifiers.data + modifiers.len);
    }
    kg_str counted = take_field(&line, separator);
    if (kg_str_take_suffix(&counted, "%")) {
        found->error = kg_printed_number(counted, KG_MARKS_FRACTION, NULL) / 100;
        counted = take_field(&line, separator);
    }
    double share = kg_printed_number(take_field(&line, separator), KG_MARKS_FRACTION, NULL);
    found->value = kg_printed_number(value, KG_MARKS_FRACTION, NULL);
    return (!isnan(found->value) || is_uncounted(value)) && found->name.len &&
           kg_is_alpha(found->name.data[0]) &&
           (!found->unit.len || kg_is_one_of(found->unit, "msec|ns|Joules|MiB")) &&
           kg_str_take_digits(&counted).len && !counted.len && share >= 0 && share <= 100;
}

static bool split_any_fields(kg_str line, event *found) {
    return split_fields(line, ',', found) || split_fields(line, ';', found) ||
           split_fields(line, '\t', found);
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    stats *self = context;
    event found = {0};
    self->suite.at = line->at;
    if (self->is_text)
        return take_text(self, kg_str_trim(line->text));
    if (split_any_fields(line->text, &found))
        return add_event(self, found);
    return line->unended && line->text.len && kg_is_digit(line->text.data[0])
               ? kg_printout_cut_off(self->suite.to, line->at, self->suite.err)
               : KG_OK;
}

static kg_status read_document(void *context, json_object *root) {
    return add_event(context, (event){kg_member_text(root, "event"), kg_member_text(root, "unit"),
                                      kg_member_number(root, "counter-value"),
                                      kg_member_number(root, "variance") / 100});
}

static bool is_heading(kg_str line) {
    return kg_str_starts(kg_str_trim(line), HEADING);
}

static bool is_json(kg_str head) {
    return kg_str_starts(kg_after_opening(kg_first_document(head), "{"), "\"counter-value\"");
}

/* A table of another tool has a header, so only comments may precede the first event. */
static bool opens_with_fields(kg_str head) {
    event found = {0};
    kg_str line = KG_STR("");
    while (head.len && (!kg_str_trim(line).len || kg_str_starts(line, "#")))
        line = kg_take_line(&head);
    return split_any_fields(line, &found);
}

static bool is_usual_event(kg_str line) {
    event found = {0};
    return line.len && kg_is_digit(line.data[0]) && split_any_fields(line, &found) &&
           is_event(found.name, "task-clock|cpu-clock|instructions|cycles|duration_time");
}

static kg_score sniff(kg_str head) {
    if (is_json(head))
        return KG_SURE;
    return kg_has_line(head, HEADING, is_heading) || opens_with_fields(head) ||
                   kg_has_line(head, "100.00", is_usual_event)
               ? KG_LIKELY
               : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    kg_str head = kg_source_head(in);
    stats self = {kg_suite_open(to, "perf stat", &kg_repetition_time, err), .command = KG_STR(""), .runs = 1,
                  .is_text = kg_has_line(head, HEADING, is_heading)};
    kg_status status = is_json(head) ? kg_read_documents(in, read_document, &self, err)
                                     : kg_read_printout(in, take_line, &self, err);
    if (!status && self.is_open)
        status = kg_printout_cut_off(to, self.suite.at, err);
    status = status ? status : end_command(&self);
    KG_FREE(self.events);
    kg_intern_free(&self.names);
    return kg_suite_close(&self.suite, status);
}

static const kg_input_format formats[] = {{"perf-stat", .printed = true}, {0}};

const kg_reader kg_reader_perf_stat = {"perf-stat", sniff, read_file, .formats = formats,
                                       .extensions = ".txt|.csv|.json"};
