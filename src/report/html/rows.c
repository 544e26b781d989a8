/* The table of rows. Each fills assets/report-row.html, whose detail assets/rows.js opens. */
#include <math.h>

#include "match/names.h"
#include "report/html/sheet.h"

extern const char kg_asset_report_row_html[];

/* Where a change lies on the gauge: linear near zero and logarithmic far out, so that one scale fits all
 * rows. */
static double gauge_place(double percent) {
    return fmax(0, fmin(100, 44 + 11.5 * asinh(percent / 4)));
}

static void set_gauge(json_object *gauge, const kg_row *row) {
    if (!isnan(row->low_percent) && !isnan(row->high_percent)) {
        kg_set_format(gauge, "left", "%.1f", gauge_place(row->low_percent));
        kg_set_format(gauge, "right", "%.1f", 100 - gauge_place(row->high_percent));
    }
    if (row->gated && isfinite(row->limit_percent))
        kg_set_format(gauge, "limit", "%.1f",
                      gauge_place(row->metric.better == KG_HIGHER_IS_BETTER ? -row->limit_percent
                                                                            : row->limit_percent));
    kg_set_format(gauge, "change", "%.1f", gauge_place(row->change_percent));
}

static void add_figure(json_object *data, const char *style, double number, const char *text) {
    json_object *figure = kg_add_entry(data, "figures");
    kg_set_word(figure, "style", style);
    if (!isfinite(number))
        return;
    kg_set_format(figure, "sort", "%.9g", number);
    kg_set_word(figure, "text", text);
}

static void add_quantity(json_object *data, const char *style, const kg_row *row, double number,
                         bool is_change) {
    kg_arena arena = {0};
    add_figure(data, style, number, kg_show_quantity(&arena, &row->metric, number, is_change));
    kg_arena_free(&arena);
}

static void set_name(json_object *data, const kg_sheet_row *entry) {
    const kg_row *row = entry->row;
    kg_set_text(data, "name", entry->short_name);
    if (kg_names_its_metric(row))
        kg_set_text(kg_add_entry(data, "tags"), "text", row->metric.name);
    if (row->match != KG_MATCH_EXACT)
        kg_set_word(kg_add_entry(data, "tags"), "text", kg_match_name(row->match));
    if (row->kind != KG_KIND_KERNEL && row->kind != KG_KIND_HOST)
        kg_set_word(kg_add_entry(data, "tags"), "text", kg_kind_name(row->kind));
    if (row->verdict == KG_FAIL || row->verdict == KG_INCONCLUSIVE || row->verdict == KG_WAIVED)
        kg_set_word(data, "why",
                    row->causes.count && row->verdict == KG_FAIL ? row->causes.items[0].message
                                                                 : row->reason);
}

/* A search must find every kernel of the row by the name that people know, and the timeline its launches. */
static void set_members(json_object *data, const kg_sheet *sheet, const kg_row *row) {
    kg_arena arena = {0};
    kg_intern names = {0};
    kg_buf members = {0}, launches = {0};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (raw, row->sides[side].names)
            kg_intern_add(&names, kg_clean_name(&arena, *raw));
    KG_EACH (name, names.keys) {
        uint32_t id = kg_intern_find(&sheet->timeline.names, *name);
        if (id != KG_NO_ID)
            kg_buf_printf(&launches, "%s%u", launches.len ? " " : "", id);
        if (!kg_str_equal(*name, row->name))
            kg_buf_printf(&members, "%.*s ", KG_FMT(*name));
    }
    kg_set_text(data, "members", kg_buf_str(&members));
    kg_set_markup(data, "launches", &launches);
    kg_buf_free(&members);
    kg_intern_free(&names);
    kg_arena_free(&arena);
}

static void set_calls(json_object *data, const kg_sheet *sheet, const kg_row *row) {
    double calls[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++)
        calls[side] = round((double)row->sides[side].calls / (double)sheet->sides[side].runs->profiles.count);
    kg_set_number(data, "calls_sort", calls[KG_CANDIDATE]);
    kg_set_shown(data, "calls", KG_FIELD_COUNT, calls[KG_CANDIDATE]);
    if (calls[KG_BASELINE] != calls[KG_CANDIDATE])
        kg_set_shown(data, "calls_before", KG_FIELD_COUNT, calls[KG_BASELINE]);
}

static void write_row(kg_sheet *sheet, const kg_sheet_row *entry, bool in_depth, kg_buf *out) {
    const kg_row *row = entry->row;
    json_object *data = kg_new_object();
    kg_set_row_id(data, sheet, entry);
    kg_set_number(data, "workload", (double)sheet->number);
    kg_set_number(data, "order", (double)(sheet->rows.items - entry));
    kg_set_word(data, "verdict", kg_verdict_name(row->verdict));
    kg_set_word(data, "verdict_label", kg_verdict_label(row->verdict));
    kg_set_word(data, "match", kg_match_name(row->match));
    set_name(data, entry);
    set_members(data, sheet, row);
    for (int side = 0; side < KG_SIDES; side++)
        add_quantity(data, "side", row, kg_judged_on(sheet->workload, row, side), false);
    add_quantity(data, "wide", row, kg_added_by(row), true);
    add_figure(data, "change", row->change_percent,
               kg_show_number(KG_FIELD_PERCENT, row->change_percent, true).text);
    if (isfinite(row->change_percent))
        set_gauge(kg_add_object(data, "gauge"), row);
    set_calls(data, sheet, row);
    kg_set_row_detail(data, sheet, row, in_depth);
    kg_fill(kg_asset_report_row_html, data, out);
}

static void add_filter(json_object *part, const char *value, const char *label, size_t count) {
    if (!count)
        return;
    json_object *filter = kg_add_entry(part, "filters");
    kg_set_word(filter, "value", value);
    kg_set_word(filter, "label", label);
    kg_set_number(filter, "count", (double)count);
}

static void set_filters(json_object *part, const kg_sheet *sheet) {
    static const kg_verdict verdicts[] = {KG_FAIL,     KG_INCONCLUSIVE, KG_WAIVED,
                                          KG_IMPROVED, KG_PASS,         KG_IGNORED};
    static const char *const pairings[] = {[KG_MATCH_RENAMED] = "renamed",
                                           [KG_MATCH_REPLACED] = "swapped",
                                           [KG_MATCH_ADDED] = "new",
                                           [KG_MATCH_REMOVED] = "removed"};
    for (size_t i = 0; i < KG_COUNT(verdicts); i++) {
        size_t count = 0;
        KG_EACH (entry, sheet->rows)
            count += entry->row->verdict == verdicts[i];
        add_filter(part, kg_verdict_name(verdicts[i]), kg_verdict_label(verdicts[i]), count);
    }
    for (kg_match match = KG_MATCH_RENAMED; match <= KG_MATCH_REMOVED; match++) {
        size_t count = 0;
        KG_EACH (entry, sheet->rows)
            count += entry->row->match == match;
        add_filter(part, kg_match_name(match), pairings[match], count);
    }
}

void kg_set_rows(json_object *part, kg_sheet *sheet, size_t most_detail_bytes) {
    kg_set_word(part, "noun", kg_capitalised(&sheet->arena, sheet->noun));
    kg_set_flag(part, "sampled", sheet->is_sampled);
    set_filters(part, sheet);
    kg_buf markup = {0};
    KG_EACH (entry, sheet->rows) {
        size_t rank = entry->row->sides[KG_CANDIDATE].rank;
        write_row(sheet, entry, markup.len < most_detail_bytes || (rank && rank <= sheet->top), &markup);
    }
    kg_set_markup(part, "rows", &markup);
    if (sheet->rows.count < sheet->workload->rows.count)
        kg_set_shown(part, "left_out", KG_FIELD_COUNT,
                     (double)(sheet->workload->rows.count - sheet->rows.count));
}
