/* Walks a file line by line, and decides what each line is. */
#include <inttypes.h>
#include <limits.h>

#include "io/folder.h"
#include "readers/recorder.h"
#include "readers/tabular/header.h"
#include "readers/tabular/parts.h"
#include "readers/tabular/summaries.h"
#include "syntax/csv.h"

enum { COARSEST_POWER = 9 };

kg_str kg_table_file_name(const kg_tabular *table) {
    return kg_file_name(kg_str_of(kg_source_name(table->in)));
}

static bool in_csv(const kg_tabular *table) {
    return table->layout && kg_table_is_csv(table);
}

static kg_status next_line(kg_tabular *table, kg_error *err) {
    if (in_csv(table))
        return kg_csv_next(&table->lines, table->separator, &table->cells, err);
    KG_TRY(kg_lines_next(&table->lines, err));
    table->lines.text = kg_plain_line(table->lines.text, &table->plain_line);
    if (table->layout)
        kg_split_row(table, table->lines.text);
    return KG_OK;
}

static kg_status refuse_cut(const kg_tabular *table, kg_error *err) {
    return kg_fail(err, KG_ERR_TRUNCATED, kg_source_name(table->in), KG_AT_LINE(table->lines.number),
                   "record or copy the file again, and let the profiler finish",
                   "the file stops in the middle of a row");
}

static kg_status refuse_row(kg_tabular *table, kg_error *err) {
    size_t found = table->cells.count, wanted = table->columns.count;
    if (table->lines.unended && found <= wanted)
        return refuse_cut(table, err);
    if (table->cells.open_quote)
        return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "a quote is never closed");
    if (found == wanted)
        return kg_table_fail(table, err, "take the line out, if it is not a row", "this row holds no number");
    return kg_table_fail(
        table, err,
        found > wanted && table->separator == ',' ? "put quotes around names and numbers that hold commas"
                                                  : KG_FIX_EXPORT_AGAIN,
        "this row has %zu columns, but the header has %zu, so its values are missing or shifted", found,
        wanted);
}

static kg_status take_row(kg_tabular *table, kg_error *err) {
    if (kg_is_totals_row(&table->cells)) {
        kg_notes_add(&table->to->notes, "skipped-lines", "%s: a row of totals was left out",
                     kg_source_name(table->in));
        return KG_OK;
    }
    /* Lines after the last row are usual. Those between rows could have been rows, so they get a note. */
    if (table->loose_lines && table->row_count) {
        table->first_skipped = table->skipped_lines ? table->first_skipped : table->first_loose;
        table->skipped_lines += table->loose_lines;
    }
    table->loose_lines = 0;
    table->unended = table->lines.unended && !kg_str_ends(table->lines.text, "\"");
    if (table->unended && table->format->last_cell_is_cut && table->format->last_cell_is_cut(table))
        return refuse_cut(table, err);
    kg_status status = table->layout->row(table, err);
    if (status == KG_ERR_MALFORMED && table->lines.unended && table->row_count)
        return refuse_cut(table, err);
    KG_TRY(status);
    if (!table->row_count++ && table->independent_rows && in_csv(table) && table->header_count == 1)
        kg_read_rows_in_parts(table);
    return table->to->broken_limit ? kg_trace_check(table->to, KG_NOWHERE, err) : KG_OK;
}

static kg_status begin_table(kg_tabular *table, kg_error *err) {
    const kg_layout *layout = table->layout;
    kg_close_shares(table);
    table->loose_lines = 0;
    table->independent_rows = layout->independent_rows;
    if (!table->earliest || layout < table->earliest) {
        table->earliest = layout;
        table->to->origin.format = kg_str_of(layout->format);
    }
    KG_TRY(layout->begin ? layout->begin(table, err) : KG_OK);
    if (!layout->row)
        table->layout = NULL;
    return KG_OK;
}

/* The rule under a header shows the columns better than their titles do. A later one heads another table. */
static void take_rule(kg_tabular *table, kg_str line) {
    kg_split_at_gaps(line, &table->cells);
    if (table->separator != KG_ALIGNED)
        return;
    if (!table->row_count && table->cells.count == table->columns.count)
        kg_find_extents(line, &table->extents);
    else if (table->cells.count >= 3 && table->loose_lines)
        table->layout = NULL;
}

static kg_status take_line_in_table(kg_tabular *table, bool *taken, kg_error *err) {
    kg_str line = table->lines.text;
    *taken = true;
    if (kg_is_rule(line)) {
        take_rule(table, line);
        return KG_OK;
    }
    if (table->format->other_tables && kg_is_other_header(table, line)) {
        table->layout = NULL;
        return KG_OK;
    }
    kg_split_row(table, line);
    if (kg_is_blank_row(&table->cells) || (!table->row_count && kg_take_units(table)))
        return KG_OK;
    *taken = false;
    if (kg_str_starts(line, "=="))
        return KG_OK;
    if (kg_is_broken_row(table))
        return refuse_row(table, err);
    table->first_loose = table->loose_lines++ ? table->first_loose : table->lines.number;
    return KG_OK;
}

static kg_status take_line(kg_tabular *table, kg_error *err) {
    kg_str line = table->lines.text;
    if (table->layout && kg_is_whole_row(table))
        return take_row(table, err);
    if (kg_take_header(table, line))
        return begin_table(table, err);
    bool taken = false;
    KG_TRY(table->layout ? take_line_in_table(table, &taken, err) : KG_OK);
    return taken || !table->format->other_line ? KG_OK : table->format->other_line(table, line, err);
}

/* Profilers end their last line, but an editor or a script may not, so that alone is only a warning. */
static kg_status check_whole(kg_tabular *table, kg_error *err) {
    const char *file = kg_source_name(table->in);
    kg_close_shares(table);
    if (table->to->ledger.losses[KG_LOST_ROWS].lost && table->unended)
        return refuse_cut(table, err);
    /* Omniperf leaves sysinfo.csv unended, and a table of devices has no time to lose. */
    if (table->unended && kg_is_measured(&table->to->origin.metric))
        kg_notes_add(&table->to->notes, "unended-line",
                     "%s: its last row has no line break, so the file may be cut off", file);
    return KG_OK;
}

static kg_status walk(kg_tabular *table, kg_error *err) {
    for (;;) {
        KG_TRY(next_line(table, err));
        if (table->lines.done)
            return check_whole(table, err);
        KG_TRY(take_line(table, err));
    }
}

static kg_status check_for_time(const kg_tabular *table, kg_error *err) {
    const kg_catalog *catalog = &table->to->catalog;
    KG_EACH (kernel, catalog->kernels)
        if (kernel->kind == KG_KIND_KERNEL && kernel->total)
            return KG_OK;
    if (!kg_catalog_has(catalog, KG_KIND_KERNEL))
        return KG_OK;
    return kg_fail(err, KG_ERR_MALFORMED, kg_source_name(table->in), KG_NOWHERE,
                   "use the file as the profiler wrote it, or export it in a finer unit",
                   "no kernel lasts any time, so the times have lost their digits or were never taken");
}

static kg_status finish(kg_tabular *table, kg_error *err) {
    kg_trace *to = table->to;
    if (!table->earliest)
        return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, kg_source_name(table->in), KG_NOWHERE,
                       "have the profiler write a table, in a file of its own",
                       "it holds a profiler's messages, but no table of kernels");
    KG_TRY(table->format->end ? table->format->end(table, err) : KG_OK);
    kg_add_held_summaries(table);
    if (!kg_is_host_time(&to->origin.metric))
        kg_count_launch_calls(to);
    for (int power = 0; table->finest_power != INT_MAX && power < KG_MIN(table->finest_power, COARSEST_POWER);
         power++)
        to->origin.tick_ns *= 10;
    if (table->skipped_lines)
        kg_notes_add(&to->notes, "skipped-lines",
                     "%s: lines between the rows were taken for program output: %" PRIu64
                     ", from line %" PRIu64,
                     kg_source_name(table->in), table->skipped_lines, table->first_skipped);
    return check_for_time(table, err);
}

kg_status kg_table_read(const kg_table_format *format, void *state, kg_source *in,
                        const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_tabular table = {
        in, options, to, state, .format = format, .lines = {&window}, .finest_power = INT_MAX};
    kg_status status = walk(&table, err);
    if (!status || (status == KG_ERR_TRUNCATED && options->allow_truncated)) {
        kg_status finished = finish(&table, err);
        status = finished ? finished : status;
    }
    kg_table_release(&table);
    kg_window_close(&window);
    return status;
}
