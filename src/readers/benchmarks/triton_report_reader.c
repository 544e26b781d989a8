/* Triton's perf_report: the tables that print_data shows, and the CSV of save_path. A row is a benchmark,
 * named by its arguments, and each line of the plot is a metric. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/printout.h"
#include "syntax/csv.h"
#include "syntax/lines.h"

typedef struct {
    kg_str plot;
    kg_strs cells; /* the titles, then row after row */
    size_t width;
    uint64_t first_line;
} frame;

typedef struct {
    kg_suite suite;
    frame frame;
    kg_strs lines; /* of a printed table, from its header on */
    char separator;
    kg_cells cells;
} report;

static double number_in(kg_str cell) {
    return kg_printed_number(cell, KG_MARKS_FRACTION, NULL);
}

/* Nothing marks where the arguments end. They are text or whole numbers, and no library lends them its name.
 */
static bool is_argument(const frame *table, size_t column, kg_arena *arena) {
    static const char *const libraries[] = {"triton", "torch",   "blas", "cudnn",    "flash",
                                            "eager",  "compile", "ref",  "baseline", "naive",
                                            "cuda",   "cutlass", "ours"};
    kg_str title = table->cells.items[column];
    bool whole =
        kg_better_by_unit(kg_split_title(title, arena).unit) == KG_BETTER_UNKNOWN && !kg_str_ends(title, ")");
    for (size_t i = 0; i < KG_COUNT(libraries); i++)
        whole &= !kg_str_has_any_case(title, libraries[i]);
    for (size_t at = table->width + column; at < table->cells.count; at += table->width) {
        kg_str cell = table->cells.items[at];
        double value = number_in(cell);
        if (isnan(value) && cell.len && !kg_str_is_any_case(cell, "nan") && !kg_str_is(cell, "inf"))
            return true;
        whole &= value == floor(value);
    }
    return whole;
}

static kg_status add_row(report *self, const kg_str *row, size_t arguments, kg_str plot_unit) {
    const frame *table = &self->frame;
    kg_buf name = {0};
    kg_buf_add(&name, table->plot);
    for (size_t i = 0; i < arguments; i++) {
        kg_buf_printf(&name, "%s%.*s=", name.len ? " " : "", KG_FMT(table->cells.items[i]));
        if (isnan(number_in(row[i])))
            kg_buf_add(&name, row[i]);
        else
            kg_buf_printf(&name, "%.15g", number_in(row[i]));
    }
    kg_status status = kg_suite_record(&self->suite, kg_buf_str(&name));
    kg_buf_free(&name);
    for (size_t i = arguments; !status && i < table->width; i++) {
        kg_str whole = table->cells.items[i];
        kg_title title = kg_split_title(whole, &self->suite.arena);
        if (kg_better_by_unit(title.unit) == KG_BETTER_UNKNOWN) /* as in "Triton [FP16]" */
            title = (kg_title){whole, plot_unit};
        bool is_spread = kg_has_one_of(whole, "-min|-max|-CV");
        status =
            kg_suite_add(&self->suite, (kg_value){title, number_in(row[i]), is_spread ? KG_ON_REQUEST : 0});
    }
    return status;
}

static kg_status add_frame(report *self) {
    frame *table = &self->frame;
    size_t arguments = 1;
    while (arguments + 1 < table->width && is_argument(table, arguments, &self->suite.arena))
        arguments++;
    kg_str unit = kg_split_title(table->plot, &self->suite.arena).unit;
    for (size_t at = table->width; at < table->cells.count; at += table->width) {
        self->suite.at = KG_AT_LINE(table->first_line + at / table->width);
        KG_TRY(add_row(self, table->cells.items + at, arguments, unit));
    }
    table->cells.count = table->width = 0;
    return KG_OK;
}

/* pandas aligns every column to the right. The first is its index. */
static bool ends_column(const kg_strs *lines, size_t at) {
    KG_EACH (line, *lines)
        if (at > line->len || line->data[at - 1] == ' ' || (at < line->len && line->data[at] != ' '))
            return false;
    return true;
}

static kg_status split_printed(report *self) {
    frame *table = &self->frame;
    kg_ids ends = {0};
    for (size_t at = 1; at <= self->lines.items[0].len; at++)
        if (ends_column(&self->lines, at))
            KG_PUSH(ends, (uint32_t)at);
    table->width = ends.count;
    bool whole = ends.count >= 2;
    KG_EACH (line, self->lines) {
        kg_str index = *line;
        size_t from = line == self->lines.items ? 0 : kg_str_take_digits(&index).len;
        KG_EACH (end, ends) {
            KG_PUSH(table->cells, kg_str_trim(kg_str_slice(*line, from, *end)));
            from = *end;
        }
        whole &= from == line->len;
    }
    KG_FREE(ends);
    return whole ? add_frame(self)
                 : kg_suite_malformed(&self->suite, "is followed by a table whose columns do not line up");
}

static kg_status end_printed(report *self) {
    kg_status status = self->lines.count > 1 ? split_printed(self) : KG_OK;
    self->lines.count = 0;
    self->frame.plot = KG_STR("");
    return status;
}

static kg_str without_end_spaces(kg_str line) {
    while (line.len && kg_is_space(line.data[line.len - 1]))
        line.len--;
    return line;
}

static bool is_row(kg_str line, uint64_t index) {
    return kg_printed_number(kg_str_take_digits(&line), KG_MARKS_THOUSANDS, NULL) == (double)index &&
           kg_str_starts(line, " ");
}

static kg_status take_printed_line(void *context, const kg_printed_line *line) {
    report *self = context;
    kg_str text = without_end_spaces(line->text);
    if (self->lines.count &&
        (kg_str_starts(text, ".. ") || kg_str_has(text, " ... ") || kg_str_ends(self->lines.items[0], "\\")))
        return kg_fail(self->suite.err, KG_ERR_TRUNCATED, self->suite.to->origin.path.data, line->at,
                       "give the CSV that run(save_path=...) writes",
                       "pandas shortened or folded this table");
    if (self->lines.count ? is_row(text, self->lines.count - 1)
                          : self->frame.plot.len && kg_str_starts(text, "  ")) {
        if (line->unended && self->lines.count && text.len < self->lines.items[0].len)
            return kg_printout_cut_off(self->suite.to, line->at, self->suite.err);
        self->frame.first_line = self->lines.count ? self->frame.first_line : line->at.line;
        KG_PUSH(self->lines, kg_arena_copy(&self->suite.arena, text));
        return KG_OK;
    }
    KG_TRY(end_printed(self));
    if (kg_str_take_suffix(&text, ":"))
        self->frame.plot = kg_arena_copy(&self->suite.arena, text);
    return KG_OK;
}

static kg_status take_saved_line(void *context, const kg_printed_line *line) {
    report *self = context;
    frame *table = &self->frame;
    kg_csv_split(line->text, self->separator, &self->cells);
    size_t filled = kg_filled_width(&self->cells);
    if (!filled || line->at.line < table->first_line)
        return KG_OK;
    table->width = table->width ? table->width : filled;
    if (self->cells.count < table->width || filled > table->width)
        return kg_fail(self->suite.err, line->unended ? KG_ERR_TRUNCATED : KG_ERR_MALFORMED,
                       self->suite.to->origin.path.data, line->at, "use the file as Triton wrote it",
                       "this row has %zu columns, but the header has %zu", self->cells.count, table->width);
    for (size_t i = 0; i < table->width; i++)
        KG_PUSH(table->cells, kg_arena_copy(&self->suite.arena, kg_cell(&self->cells, i)));
    return KG_OK;
}

/* A plot's name and a colon, an indented header, and a row numbered 0 of the same length. */
static bool is_printed(kg_str head) {
    kg_str plot = KG_STR(""), header = KG_STR("");
    for (head = kg_str_split(&head, 0); head.len;) {
        kg_str line = without_end_spaces(kg_take_line(&head));
        if (kg_str_ends(plot, ":") && kg_str_starts(header, "  ") && is_row(line, 0) &&
            (line.len == header.len || kg_str_ends(header, "\\")))
            return true;
        plot = header, header = line;
    }
    return false;
}

static bool has_decimals(kg_str cell, size_t count) {
    return !isnan(number_in(cell)) && kg_str_take_last_digits(&cell).len == count &&
           (kg_str_ends(cell, ".") || kg_str_ends(cell, ","));
}

/* The CSV has no mark of its own but its numbers, which all have six decimals, or one before Triton 3. */
static char separator_of(kg_str header, kg_str row) {
    char separator = (char)(kg_str_has(header, ";") ? ';' : kg_str_has(header, "\t") ? '\t' : ',');
    kg_cells titles = {0}, cells = {0};
    kg_csv_split(header, separator, &titles);
    kg_csv_split(row, separator, &cells);
    titles.count = kg_filled_width(&titles);
    kg_str last = kg_cell(&cells, titles.count - 1), first = kg_cell(&cells, 0);
    bool saved = titles.count >= 2 && titles.count <= cells.count &&
                 kg_filled_width(&cells) <= titles.count && !isnan(number_in(first)) &&
                 (has_decimals(last, 6) || has_decimals(first, 6) ||
                  (has_decimals(last, 1) && has_decimals(first, 1)));
    for (size_t i = 0; saved && i < titles.count; i++)
        saved = kg_cell(&titles, i).len && isnan(number_in(kg_cell(&titles, i))) &&
                !kg_str_is_any_case(kg_cell(&titles, i), "name") &&
                !kg_str_is_any_case(kg_cell(&titles, i), "benchmark");
    kg_cells_free(&titles);
    kg_cells_free(&cells);
    return (char)(saved ? separator : 0);
}

/* The header's line, from 1, after any title; 0 for a file that is no such CSV. */
static uint64_t find_saved_header(kg_str head, char *separator) {
    enum { MOST_TITLE_LINES = 8 };
    kg_str header = kg_take_line(&head);
    for (uint64_t line = 1; line <= MOST_TITLE_LINES && head.len; line++) {
        kg_str row = kg_take_line(&head);
        if ((*separator = separator_of(header, row)))
            return line;
        header = row;
    }
    return 0;
}

static kg_score sniff(kg_str head) {
    char separator = 0;
    return is_printed(head) || find_saved_header(head, &separator) ? KG_MAYBE : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    report self = {kg_suite_open(to, "Triton's perf_report", &kg_mean_time, err), {KG_STR("")}};
    self.frame.first_line = find_saved_header(kg_source_head(in), &self.separator);
    kg_status status = kg_read_printout(in, self.separator ? take_saved_line : take_printed_line, &self, err);
    status = status ? status : self.separator ? add_frame(&self) : end_printed(&self);
    KG_FREE(self.frame.cells);
    KG_FREE(self.lines);
    kg_cells_free(&self.cells);
    return kg_suite_close(&self.suite, status);
}

static const kg_input_format formats[] = {{"triton-report", .printed = true}, {0}};

const kg_reader kg_reader_triton_report = {"triton-report", sniff, read_file, .formats = formats,
                                           .extensions = ".csv|.txt"};
