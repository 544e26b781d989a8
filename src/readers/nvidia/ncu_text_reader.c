/* What Nsight Compute prints without --csv: for each launch a line that names it, and tables of metrics. */
#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "readers/nvidia/ncu_launches.h"
#include "readers/printout.h"
#include "readers/tabular/values.h"

enum { NAME, UNIT, LEAST, MOST, MOST_COLUMNS = 5 };

typedef struct {
    kg_ncu_launches launches;
    kg_error *err;
    bool in_launch, in_table;
    kg_extents columns; /* of the last rule */
    kg_place at;
} reading;

/* What follows `label` in the list of a launch's facts, up to the next of them. */
static kg_str fact(kg_str facts, const char *label) {
    size_t at = kg_str_find(facts, label);
    facts = kg_str_slice(facts, at == KG_NOT_FOUND ? facts.len : at + strlen(label), facts.len);
    return kg_str_split(&facts, ',');
}

static bool is_launch(kg_str line) {
    return kg_str_starts(line, "  ") &&
           ((kg_str_has(line, ", Context ") && kg_str_has(line, ", Stream ")) ||
            kg_str_has(line, ", Invocations ") || kg_str_ends(kg_str_trim(line), " invocations"));
}

/* "name (864, 1, 1)x(256, 1, 1)", or before 2023 "name, 2020-Jun-01 12:00:00" or "name, Block Size 256". */
static kg_str take_name(kg_str *line, kg_shape *shape) {
    static const char *const firsts[] = {", Context ", ", Block Size ", ", Device "};
    size_t end = line->len;
    for (size_t i = 0; i < KG_COUNT(firsts); i++)
        end = KG_MIN(end, kg_str_find(*line, firsts[i]));
    kg_str name = kg_str_slice(*line, 0, end);
    *line = kg_str_slice(*line, end, line->len);
    const char *block = kg_str_ends(name, ")") ? kg_str_last(name, '(') : NULL;
    kg_str before = kg_str_between(name.data, block ? block : name.data);
    const char *grid = kg_str_ends(before, ")x") ? kg_str_last(before, '(') : NULL,
               *stamp = kg_str_last(name, ',');
    if (grid && kg_parse_triple(kg_str_between(grid, block), shape->grid) &&
        kg_parse_triple(kg_str_between(block, name.data + name.len), shape->block)) {
        shape->known = KG_HAS_GRID;
        name = kg_str_between(name.data, grid);
    } else if (stamp && kg_str_starts(kg_str_between(stamp, name.data + name.len), ", 20") &&
               kg_is_digit(name.data[name.len - 1])) {
        name = kg_str_between(name.data, stamp);
    }
    return kg_str_trim(name);
}

static kg_status begin_launch(reading *self, kg_str line) {
    kg_trace *to = self->launches.to;
    kg_ncu_launch launch = {{.calls = 1}, .line = self->at.line};
    kg_str name = take_name(&line, &launch.shape), device = fact(line, ", Device "),
           calls = fact(line, ", Invocations ");
    if (kg_str_take_suffix(&line, " invocations"))
        calls = kg_str_take_last_digits(&line);
    launch.is_summary = calls.len;
    if (!name.len || (calls.len && (!kg_parse_unsigned(calls, &launch.summary.calls) ||
                                    launch.summary.calls > UINT32_MAX)))
        return kg_fail(self->err, KG_ERR_MALFORMED, to->origin.path.data, self->at, KG_FIX_EXPORT_AGAIN,
                       "this launch lacks its name or its count");
    launch.summary.kernel = kg_trace_kernel(to, KG_KIND_KERNEL, name);
    launch.lane = kg_trace_lane(to, device.len ? device : KG_STR("0"), fact(line, ", Stream "));
    kg_ncu_add_launch(&self->launches, launch, fact(line, ", CC "));
    self->in_launch = true;
    self->in_table = false;
    return kg_trace_check(to, self->at, self->err);
}

static kg_str cell_of(const reading *self, kg_str line, size_t column) {
    const kg_extent *extent = &self->columns.items[column];
    return kg_str_trim(
        kg_str_slice(line, extent->from, column + 1 == self->columns.count ? line.len : extent->to));
}

/* Fractions have two decimals, so a mark before three digits is of thousands. */
static double number_of(kg_str cell) {
    return kg_printed_number(cell, KG_MARKS_THOUSANDS, NULL);
}

static kg_status take_time(reading *self, kg_str line, kg_ncu_role role, double value) {
    kg_ncu_launch *launch = &KG_LAST(self->launches);
    int shift = 0;
    if ((int)role < launch->time_rank || isnan(value))
        return KG_OK;
    bool has_unit = kg_parse_time_unit(cell_of(self, line, UNIT), &shift);
    double scale = pow(10, shift), total = value * scale * (double)launch->summary.calls;
    if (!has_unit || total < 0 || total > (double)KG_MAX_TIME_NS)
        return kg_fail(self->err, KG_ERR_MALFORMED, self->launches.to->origin.path.data, self->at,
                       KG_FIX_EXPORT_AGAIN,
                       "this duration lacks its unit, or is negative or beyond 73 years");
    launch->time_rank = (int)role + 1;
    launch->summary.total = llround(total);
    if (self->columns.count == MOST_COLUMNS) {
        launch->summary.least = fmin(fmax(scale * number_of(cell_of(self, line, LEAST)), 0), total);
        launch->summary.most = fmin(fmax(scale * number_of(cell_of(self, line, MOST)), 0), total);
    }
    int64_t *tick = &self->launches.to->origin.tick_ns;
    *tick = KG_MIN(*tick, KG_MAX(llround(scale / 100), 1));
    return KG_OK;
}

static kg_status take_row(reading *self, kg_str line) {
    kg_ncu_launch *launch = &KG_LAST(self->launches);
    kg_str metric = cell_of(self, line, NAME), cell = cell_of(self, line, self->columns.count - 1);
    kg_ncu_role role = kg_ncu_role_of(metric);
    double value = number_of(cell);
    if (role <= KG_NCU_DURATION_SUM)
        return take_time(self, line, role, value);
    if (role == KG_NCU_MODEL)
        kg_ncu_take_model(&self->launches, launch, cell);
    else if (metric.len && !isnan(value) && kg_ncu_wants(&self->launches, launch, role))
        kg_ncu_take_metric(&self->launches, launch, role, metric, cell_of(self, line, UNIT), value);
    return KG_OK;
}

/* A rule opens a table and another closes it. Newer versions put titles under the first, with a third rule.
 */
static void take_rule(reading *self, kg_str line) {
    self->columns.count = 0;
    for (kg_str rest = line, dashes; (dashes = kg_take_word(&rest)).len;) {
        size_t from = (size_t)(dashes.data - line.data);
        KG_PUSH(self->columns, (kg_extent){from, from + dashes.len});
    }
    self->in_table = !self->in_table && self->columns.count > UNIT + 1;
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    reading *self = context;
    kg_str text = line->text, trimmed = kg_str_trim(text);
    uint64_t process = 0;
    self->at = line->at;
    if (is_launch(text))
        return begin_launch(self, kg_str_trim(text));
    if (self->in_launch && kg_is_rule(trimmed))
        take_rule(self, text);
    else if (self->in_table && kg_str_starts(trimmed, "Metric Name"))
        self->in_table = false;
    else if (self->in_table && !line->unended)
        return take_row(self, text);
    else if (kg_str_take_prefix(&text, "[") && kg_str_has(text, "@") &&
             kg_parse_unsigned(kg_str_split(&text, ']'), &process) && !self->launches.count &&
             process <= INT64_MAX)
        self->launches.to->origin.process = (int64_t)process;
    return KG_OK;
}

static kg_score sniff(kg_str head) {
    return kg_has_line(head, "   ----------", is_launch) ? KG_SURE : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    reading self = {{to, options}, err};
    to->origin.producer = KG_STR("Nsight Compute");
    to->origin.tick_ns = INT64_MAX;
    kg_status status = kg_read_printout(in, take_line, &self, err);
    status = status ? status : kg_ncu_finish(&self.launches, err);
    if (!status && self.in_table)
        status = kg_printout_cut_off(to, self.at, err);
    if (to->origin.tick_ns == INT64_MAX)
        to->origin.tick_ns = 1;
    kg_ncu_free(&self.launches);
    KG_FREE(self.columns);
    return status;
}

static const kg_input_format formats[] = {{"ncu-text", KG_NVIDIA}, {0}};

const kg_reader kg_reader_ncu_text = {"ncu-text", sniff, read_file, .formats = formats,
                                      .extensions = ".txt|.log"};
