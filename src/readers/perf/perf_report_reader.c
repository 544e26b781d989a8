/* The text of `perf report`: for each event, a few comments and a table. */
#include <math.h>

#include "base/number.h"
#include "readers/perf/events.h"
#include "readers/perf/report_rows.h"
#include "readers/perf/tally.h"
#include "readers/perf/text.h"

#define ROUNDING_PERCENT 0.005
#define NEGLIGIBLE_PERCENT 1.0
#define DEFAULT_CLOCK_PERIOD 250000.0
#define MILLIONTHS_IN_A_PERCENT 1e4
enum { MOST_MEMBERS = 32 };

typedef struct {
    kg_report_layout layout;
    kg_str members[MOST_MEMBERS];
    size_t member_count;
    double least_samples, samples_step; /* "3K" is 3,000 and up to 1,000 more */
    double event_count;                 /* 0: not stated */
    double listed_percent;              /* of the first member, as is `event` */
    uint32_t event;
    size_t rows;
} section;

typedef struct {
    kg_sample_tally tally;
    section section;
    uint64_t unended_line;
    kg_arena arena;
} reading;

static const char *path_of(const reading *self) {
    return self->tally.trace->origin.path.data;
}

static bool is_samples_line(kg_str line) {
    return kg_str_starts(line, "# Samples: ") && kg_str_has(line, " of event");
}

static bool is_report_line(kg_str line) {
    kg_report_layout layout = {0};
    kg_report_row row;
    line = kg_str_trim(line);
    if (kg_str_starts(line, "#"))
        return is_samples_line(line) || kg_str_starts(line, "# Total Lost Samples:") ||
               kg_str_starts(line, "# To display the perf.data header") ||
               (kg_parse_report_header(line, &layout) && layout.has_symbol);
    return line.len && kg_is_digit(line.data[0]) && kg_parse_report_row(line, &layout, &row) &&
           row.percentages.count;
}

static kg_score sniff(kg_str head) {
    return kg_head_has_line(head, is_report_line) ? KG_SURE : KG_NO;
}

/* A group states only the sums over its members. */
static double event_count(const section *part) {
    return part->member_count == 1 ? part->event_count : 0;
}

static double sample_count(const section *part) {
    double at_default_rate = part->event_count / DEFAULT_CLOCK_PERIOD;
    if (at_default_rate >= part->least_samples && at_default_rate < part->least_samples + part->samples_step)
        return at_default_rate;
    return (part->least_samples + part->samples_step / 2) / (double)part->member_count;
}

static kg_weight_kind weight_kind(const section *part) {
    if (part->layout.columns[KG_REPORT_PERIOD].present ||
        (event_count(part) > 0 && (!part->layout.known || part->layout.columns[KG_REPORT_SHARE].present)))
        return KG_WEIGHT_PERIODS;
    return part->layout.columns[KG_REPORT_SAMPLES].present ? KG_WEIGHT_SAMPLES : KG_WEIGHT_MILLIONTHS;
}

/* What --percent-limit, a filter or `head` left out stays in the total, so that it cannot pass as a gain. */
static kg_status end_section(reading *self, kg_error *err) {
    section *part = &self->section;
    double missing = 100 - part->listed_percent, slack = ROUNDING_PERCENT * (double)part->rows;
    if (part->layout.known && !part->layout.has_symbol)
        return kg_fail(err, KG_ERR_NO_SYMBOLS, path_of(self), KG_NOWHERE, "add `symbol` to perf's --sort",
                       "its table has no Symbol column");
    if (part->rows && missing < -NEGLIGIBLE_PERCENT - slack)
        return kg_fail(err, KG_ERR_MALFORMED, path_of(self), KG_NOWHERE,
                       "write one report to a file, with its comments: `perf report --stdio --no-children`",
                       "its shares add up to %.1f%%", part->listed_percent);
    if (self->unended_line && missing > slack)
        return kg_fail(err, KG_ERR_TRUNCATED, path_of(self), KG_AT_LINE(self->unended_line),
                       "write the report again", "it ends inside a line, with %.2f%% of the samples missing",
                       missing);
    if (!part->rows || !(missing > NEGLIGIBLE_PERCENT + slack))
        return KG_OK;
    kg_weight_kind weights = weight_kind(part);
    double whole = weights == KG_WEIGHT_MILLIONTHS ? 100 * MILLIONTHS_IN_A_PERCENT
                   : weights == KG_WEIGHT_SAMPLES  ? sample_count(part)
                                                   : event_count(part);
    kg_ledger lacking = {.losses[KG_LOST_ROWS] = {(uint64_t)llround(missing), 100}};
    kg_ledger_keep_worst(&self->tally.trace->ledger, &lacking);
    kg_notes_add(&self->tally.trace->notes, "partial-report",
                 "the report leaves functions out; together they are the row [not listed]");
    kg_sampled rest = {KG_STR("[not listed]"), .in_kernel = true, .event = part->event,
                       .samples = sample_count(part) * missing / 100, .weight = whole * missing / 100};
    return rest.weight > 0 ? kg_tally_add(&self->tally, &rest, err) : KG_OK;
}

static kg_status begin_section(reading *self, kg_str line, uint64_t number, kg_error *err) {
    section *part = &self->section;
    *part = (section){.member_count = 1};
    kg_str count = kg_str_trim(kg_text_between(line, ":", " of event"));
    double scale = kg_str_take_suffix(&count, "K")   ? 1e3
                   : kg_str_take_suffix(&count, "M") ? 1e6
                   : kg_str_take_suffix(&count, "G") ? 1e9
                                                     : 1;
    if (kg_parse_perf_number(count, &part->least_samples))
        part->least_samples *= scale, part->samples_step = scale > 1 ? scale : 0;
    kg_str members = kg_group_members(kg_arena_copy(&self->arena, kg_text_between(line, "'", "'")));
    for (size_t i = 0; i < MOST_MEMBERS && members.len; part->member_count = ++i)
        part->members[i] = kg_take_member(&members);
    if (members.len)
        return kg_fail(err, KG_ERR_LIMIT, path_of(self), KG_AT_LINE(number),
                       "write the report with --no-group", "past a limit: a group has more than %d events",
                       MOST_MEMBERS);
    return KG_OK;
}

static kg_status take_comment(reading *self, kg_str text, uint64_t number, kg_error *err) {
    uint64_t count = 0;
    if (is_samples_line(text)) {
        KG_TRY(end_section(self, err));
        KG_TRY(begin_section(self, text, number, err));
    } else if (kg_str_take_prefix(&text, "# Event count (approx.):")) {
        if (!kg_parse_unsigned(kg_str_trim(text), &count))
            return kg_fail(err, KG_ERR_MALFORMED, path_of(self), KG_AT_LINE(number), "write the report again",
                           "the event count is not a whole number");
        self->section.event_count = (double)count;
    } else if (!kg_parse_report_header(text, &self->section.layout)) {
        kg_tally_comment(&self->tally, text);
    }
    return KG_OK;
}

static kg_status add_member(reading *self, const kg_report_row *row, size_t member, const kg_lines *line,
                            kg_error *err) {
    section *part = &self->section;
    double figures[KG_REPORT_FIGURES];
    for (kg_report_figure figure = 0; figure < KG_REPORT_FIGURES; figure++)
        figures[figure] = kg_report_figure_of(row, &part->layout, figure, member, part->member_count);
    double share = figures[KG_REPORT_SHARE], samples = figures[KG_REPORT_SAMPLES];
    kg_weight_kind weights = weight_kind(part);
    double weight = weights == KG_WEIGHT_MILLIONTHS                  ? share * MILLIONTHS_IN_A_PERCENT
                    : weights == KG_WEIGHT_SAMPLES                   ? samples
                    : part->layout.columns[KG_REPORT_PERIOD].present ? figures[KG_REPORT_PERIOD]
                                                                     : share / 100 * event_count(part);
    if (isnan(weight))
        return kg_fail(err, line->unended ? KG_ERR_TRUNCATED : KG_ERR_MALFORMED, path_of(self),
                       KG_AT_LINE(line->number), "write it again with `perf report --stdio --no-children`",
                       "the row has no share or count of its own");
    uint32_t event = kg_tally_event(&self->tally, part->members[member], weights);
    if (!member)
        part->event = event, part->listed_percent += share, part->rows++;
    if (isnan(samples))
        samples = sample_count(part) * (isnan(share) ? weight / fmax(part->event_count, 1) : share / 100);
    /* Such a row is there for its callees, or for another event of the group. */
    if (weight <= 0 && samples <= 0 && (row->percentages.count > 1 || part->member_count > 1))
        return KG_OK;
    kg_sampled sampled = {row->symbol,    row->object,        .in_kernel = row->in_kernel,
                          .event = event, .samples = samples, .weight = weight};
    return kg_tally_add(&self->tally, &sampled, err);
}

static kg_status take_line(void *context, const kg_lines *line, kg_error *err) {
    reading *self = context;
    kg_str text = kg_str_trim(line->text);
    kg_report_row row;
    if (kg_str_starts(text, "#"))
        return take_comment(self, text, line->number, err);
    bool is_row = kg_parse_report_row(text, &self->section.layout, &row);
    /* A whole last row may lack its line break; without a header, nothing tells it from a cut one. */
    self->unended_line = line->unended && self->section.layout.known ? line->number : 0;
    for (size_t member = 0; is_row && member < self->section.member_count; member++)
        KG_TRY(add_member(self, &row, member, line, err));
    return KG_OK;
}

static kg_status read_report(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    reading self = {{.trace = to}, {.member_count = 1}};
    kg_status status = kg_each_perf_line(in, take_line, &self, &to->notes, err);
    status = kg_tally_finish(&self.tally, status ? status : end_section(&self, err), err);
    kg_sample_tally_free(&self.tally);
    kg_arena_free(&self.arena);
    return status;
}

const kg_reader kg_reader_perf_report = {"perf-report", sniff, read_report};
