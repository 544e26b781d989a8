/* What opens under a row: reasons, charts, launch shapes, counters, listings and full names. */
#include <math.h>

#include "report/html/sheet.h"

enum {
    UNFOLDED_NAMES = 6,
    MOST_NAMES = 50,
    MOST_SHAPED_KERNELS = 4,
    MOST_SHAPES = 6,
    MOST_COUNTERS = 300,
    FEW_COUNTERS = 30
};

static void write_fact(kg_buf *out, const char *label, const char *text) {
    if (!text || !*text)
        return;
    kg_buf_printf(out, "<dt>%s</dt>", label);
    kg_html_wrap(out, "<dd>", kg_str_of(text), "</dd>\n");
}

static void write_figures(const kg_row *row, kg_buf *out) {
    kg_buf_printf(out, "<dt>Change</dt><dd>%s",
                  kg_show_number(KG_FIELD_PERCENT, row->change_percent, true).text);
    if (isfinite(row->low_percent) && isfinite(row->high_percent) && row->low_percent < row->high_percent)
        kg_buf_printf(out, ", between %s and %s",
                      kg_show_number(KG_FIELD_PERCENT, row->low_percent, true).text,
                      kg_show_number(KG_FIELD_PERCENT, row->high_percent, true).text);
    if (row->gated && isfinite(row->limit_percent))
        kg_buf_printf(out, "; the limit is %g%%", row->limit_percent);
    if (row->runs_needed)
        kg_buf_printf(out, "; %u runs a side would settle it", row->runs_needed);
    kg_buf_lit(out, "</dd>\n");
}

static void write_facts(const kg_row *row, kg_buf *out) {
    kg_buf_lit(out, "<dl class=\"facts\">");
    write_fact(out, "Verdict", row->reason);
    if (isfinite(row->change_percent))
        write_figures(row, out);
    if (row->causes.count)
        kg_buf_lit(out, "<dt>Causes</dt>");
    KG_EACH (cause, row->causes)
        kg_html_wrap(out, "<dd>", kg_str_of(cause->message), "</dd>\n");
    if (row->op.len)
        kg_html_wrap(out, "<dt>Launched by</dt><dd><code>", row->op, "</code></dd>\n");
    if (row->match != KG_MATCH_EXACT)
        write_fact(out, "Pairing", row->match_reason);
    kg_buf_lit(out, "</dl>\n");
}

static bool are_just(const kg_strs *names, kg_str name) {
    return !names->count || (names->count == 1 && kg_str_equal(names->items[0], name));
}

static void write_name_list(kg_buf *out, const char *label, const kg_strs *names) {
    if (names->count)
        kg_buf_printf(out, "<dt>%s</dt>", label);
    for (size_t i = 0; i < KG_MIN(names->count, MOST_NAMES); i++)
        kg_html_wrap(out, "<dd><code>", names->items[i], "</code></dd>\n");
    if (names->count > MOST_NAMES)
        kg_buf_printf(out, "<dd>and %zu more</dd>\n", names->count - MOST_NAMES);
}

static void write_names(const kg_row *row, kg_buf *out) {
    const kg_strs *before = &row->sides[KG_BASELINE].names, *after = &row->sides[KG_CANDIDATE].names;
    bool folds = before->count + after->count > UNFOLDED_NAMES;
    if (folds)
        kg_buf_printf(out,
                      "<details><summary>Full names (%zu in the baseline, %zu in the candidate)</summary>",
                      before->count, after->count);
    kg_html_wrap(out, "<dl class=\"facts names\"><dt>Full name</dt><dd><code>", row->name, "</code></dd>\n");
    if (before->count == 1 && after->count == 1 && are_just(before, after->items[0])) {
        if (!are_just(after, row->name))
            write_name_list(out, "In the files", after);
    } else if (!are_just(before, row->name) || !are_just(after, row->name)) {
        write_name_list(out, "In the baseline", before);
        write_name_list(out, "In the candidate", after);
    }
    kg_buf_add(out, folds ? KG_STR("</dl></details>\n") : KG_STR("</dl>\n"));
}

static const kg_depth *depth_of(kg_sheet_side *side, kg_kind kind) {
    kg_error absent;
    if (!side->hotspots[kind].runs &&
        !kg_find_hotspots(side->runs, &(kg_hotspot_query){.kind = kind}, &side->hotspots[kind], &absent))
        side->depths[kind] = kg_depth_new(&side->hotspots[kind]);
    return side->depths[kind];
}

static int lowest_first(const void *left, const void *right) {
    return KG_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The row's kernels as hotspots, the hottest first. */
static kg_ids find_hotspots(const kg_hotspots *found, const kg_row *row, int side) {
    kg_ids ids = {0};
    KG_EACH (name, row->sides[side].names) {
        uint32_t id = kg_hotspot_of(found, &(kg_kernel){.name = *name, .kind = row->kind});
        if (id != KG_NO_ID)
            KG_PUSH(ids, id);
    }
    KG_SORT(ids, lowest_first);
    return ids;
}

static void write_shapes(kg_sheet *sheet, const kg_row *row, int side) {
    const kg_depth *depth = row->sides[side].names.count ? depth_of(&sheet->sides[side], row->kind) : NULL;
    if (!depth)
        return;
    const kg_hotspots *found = &sheet->sides[side].hotspots[row->kind];
    kg_ids ids = find_hotspots(found, row, side);
    kg_document document = {0};
    for (size_t i = 0; i < KG_MIN(ids.count, MOST_SHAPED_KERNELS); i++) {
        uint32_t id = ids.items[i];
        const kg_table *table = kg_add_shapes_table(&document, depth, id, 1);
        if (!kg_table_rows(table) || (i && id == ids.items[i - 1]))
            continue;
        kg_buf_printf(sheet->out, "<h4>%s ", kg_side_titles[side]);
        if (ids.count > 1)
            kg_html_wrap(sheet->out, "<code>", kg_abridge(&document.arena, found->rows.items[id].name, 90),
                         "</code>");
        kg_buf_lit(sheet->out, "</h4>");
        kg_write_html_table(table, MOST_SHAPES, sheet->out);
    }
    if (ids.count > MOST_SHAPED_KERNELS)
        kg_buf_printf(sheet->out, "<p class=\"hint\">These are the hottest of its %zu kernels.</p>",
                      ids.count);
    KG_FREE(ids);
    kg_document_free(&document);
}

typedef struct {
    const kg_counter_value *sides[KG_SIDES], *either;
    double distance;
    size_t arrival;
} counter_pair;

static int derived_then_furthest(const void *left, const void *right) {
    const counter_pair *a = left, *b = right;
    if (a->either->derived != b->either->derived)
        return KG_ORDER(b->either->derived, a->either->derived);
    return a->distance != b->distance ? KG_ORDER(b->distance, a->distance) : KG_ORDER(a->arrival, b->arrival);
}

static void write_counter(const counter_pair *pair, kg_buf *out) {
    const kg_counter_value *before = pair->sides[KG_BASELINE], *after = pair->sides[KG_CANDIDATE];
    kg_html_wrap(out, "<tr><td>", pair->either->label, "</td>");
    kg_html_wrap(out, "<td class=\"soft\">", kg_str_of(pair->either->block), "</td>");
    for (int side = 0; side < KG_SIDES; side++)
        kg_buf_printf(out, "<td class=\"n\">%s</td>",
                      pair->sides[side] ? kg_show_reading(pair->sides[side]).text : "");
    double change = before && after ? 100 * (after->value / before->value - 1) : NAN;
    kg_buf_printf(out, "<td class=\"n\">%s</td></tr>\n", kg_show_number(KG_FIELD_PERCENT, change, true).text);
}

static void write_counters(kg_sheet *sheet, const kg_row *row) {
    kg_readings readings[KG_SIDES];
    KG_VEC(counter_pair) pairs = {0};
    for (int side = 0; side < KG_SIDES; side++)
        readings[side] = kg_read_counters(sheet->sides[side].counters, row->kind,
                                          row->sides[side].names.items, row->sides[side].names.count);
    KG_EACH (before, readings[KG_BASELINE]) {
        const kg_counter_value *after = kg_find_reading(&readings[KG_CANDIDATE], before->name);
        double distance =
            after ? fabs(after->value - before->value) / (fabs(after->value) + fabs(before->value)) : 0;
        KG_PUSH(pairs, (counter_pair){{before, after}, before, fmax(distance, 0), pairs.count});
    }
    KG_EACH (after, readings[KG_CANDIDATE])
        if (!kg_find_reading(&readings[KG_BASELINE], after->name))
            KG_PUSH(pairs, (counter_pair){{NULL, after}, after, 0, pairs.count});
    KG_SORT(pairs, derived_then_furthest);
    size_t shown = KG_MIN(pairs.count, row->verdict == KG_PASS ? FEW_COUNTERS : MOST_COUNTERS);
    if (shown) {
        kg_buf_printf(
            sheet->out,
            "<details%s><summary>Counters for a launch (%s)</summary>"
            "<div class=\"scroll tall\" tabindex=\"0\">"
            "<table class=\"plain\"><thead><tr><th>Counter</th><th>Block</th><th class=\"n\">Baseline</th>"
            "<th class=\"n\">Candidate</th><th class=\"n\">Change</th></tr></thead><tbody>\n",
            row->verdict == KG_FAIL ? " open" : "",
            shown < pairs.count ? kg_arena_printf(&sheet->arena, "%zu of %zu", shown, pairs.count)
                                : kg_show_count(shown).text);
        for (size_t i = 0; i < shown; i++)
            write_counter(&pairs.items[i], sheet->out);
        kg_buf_lit(sheet->out, "</tbody></table></div></details>\n");
    }
    KG_FREE(pairs);
    for (int side = 0; side < KG_SIDES; side++)
        kg_readings_free(&readings[side]);
}

static void write_launches(kg_sheet *sheet, const kg_row *row) {
    kg_buf *out = sheet->out;
    size_t before = out->len;
    kg_buf_printf(out, "<details><summary>%s caller, over all runs</summary>",
                  sheet->is_sampled ? "Samples by" : "Calls by launch shape and");
    size_t empty = out->len;
    for (int side = 0; side < KG_SIDES; side++)
        write_shapes(sheet, row, side);
    if (out->len == empty)
        kg_buf_set_len(out, before);
    else
        kg_buf_lit(out, "</details>\n");
}

void kg_write_row_detail(kg_sheet *sheet, const kg_row *row, bool in_depth) {
    write_facts(row, sheet->out);
    if (in_depth)
        kg_write_row_charts(sheet, row);
    write_names(row, sheet->out);
    if (!in_depth) {
        kg_buf_lit(sheet->out, "<p class=\"hint\">Its charts are left out, to keep the page small.</p>");
        return;
    }
    kg_write_listings(sheet, row);
    write_counters(sheet, row);
    write_launches(sheet, row);
}
