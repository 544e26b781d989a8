#include "report/html/html.h"

#include <math.h>

#include "report/check/parts.h"
#include "report/html/sheet.h"
#include "report/inputs.h"
#include "report/steps.h"
#include "report/timeline/timeline.h"

/* Each is shared among the workloads. */
enum { DETAIL_BYTES = 3000000, TIMELINE_BYTES = 3000000 };

extern const char kg_asset_report_css[], kg_asset_charts_js[], kg_asset_rows_js[];

static void write_sum_tile(const kg_workload *workload, const kg_row *row, const char *title, kg_buf *out) {
    kg_field_type unit = kg_workload_unit(workload);
    kg_buf_printf(out, "<div class=\"%s\"><dt>%s</dt><dd>%s<small>%s &rarr; %s ",
                  kg_verdict_name(row->verdict), title,
                  kg_show_number(KG_FIELD_PERCENT, row->change_percent, true).text,
                  kg_show_number(unit, kg_judged(row, KG_BASELINE), false).text,
                  kg_show_number(unit, kg_judged(row, KG_CANDIDATE), false).text);
    if (unit == KG_FIELD_AMOUNT)
        kg_html_wrap(out, "", workload->unit, " ");
    kg_buf_printf(out, "a %s", workload->per);
    if (row->gated && isfinite(row->limit_percent))
        kg_buf_printf(out, "; limit %g%%", row->limit_percent);
    else
        kg_buf_lit(out, "; not gated");
    kg_buf_lit(out, "</small></dd></div>\n");
}

static void write_tiles(const kg_workload *workload, kg_buf *out) {
    static const struct {
        kg_verdict verdict;
        const char *title;
    } counted[] = {{KG_FAIL, "Over the limit"}, {KG_INCONCLUSIVE, "Inconclusive"},
                   {KG_WAIVED, "Waived"},       {KG_IMPROVED, "Improved"},
                   {KG_PASS, "Passed"},         {KG_IGNORED, "Not gated"}};
    kg_buf_lit(out, "<dl class=\"tiles\">");
    write_sum_tile(workload, &workload->total, "Total", out);
    if (workload->has_step)
        write_sum_tile(workload, &workload->step, "Wall time", out);
    for (size_t i = 0; i < KG_COUNT(counted); i++) {
        size_t count = kg_count_rows(workload, counted[i].verdict);
        if (count)
            kg_buf_printf(out, "<div class=\"%s\"><dt>%s</dt><dd>%s</dd></div>\n",
                          kg_verdict_name(counted[i].verdict), counted[i].title, kg_show_count(count).text);
    }
    kg_buf_printf(out, "<div><dt>Runs</dt><dd>%zu + %zu</dd></div></dl>\n",
                  workload->runs[KG_BASELINE]->profiles.count, workload->runs[KG_CANDIDATE]->profiles.count);
}

static void write_sum_reason(const kg_row *row, const char *label, kg_buf *out) {
    if (row->verdict == KG_PASS || row->verdict == KG_IGNORED)
        return;
    kg_document document = {0};
    kg_str why = kg_row_explanation(&document.arena, row, SIZE_MAX);
    if (why.len)
        kg_add_block(&document, KG_BLOCK_TEXT, "%.*s", KG_FMT(why))->label = label;
    kg_flush_html_blocks(&document, out);
}

static void write_sums(const kg_workload *workload, kg_buf *out) {
    write_sum_reason(&workload->total, "Total", out);
    if (workload->has_step)
        write_sum_reason(&workload->step, "Wall time", out);
    write_tiles(workload, out);
}

static void write_warnings(const kg_result *result, kg_buf *out) {
    kg_document document = {0};
    kg_block *list = kg_add_list(&document);
    KG_EACH (note, result->warnings)
        if (!kg_is_user_note(note))
            kg_add_item(&document, list, "%s", note->message);
    if (list->items.count) {
        kg_buf_printf(out, "<details%s><summary>%s</summary>\n", list->items.count <= 3 ? " open" : "",
                      kg_counted(&document.arena, list->items.count, "warning"));
        kg_write_html_block(list, out);
        kg_buf_lit(out, "</details>\n");
    }
    kg_document_free(&document);
}

/* It opens with the summary's own words, so that the page and the comment agree. */
static void write_verdict(const kg_result *result, const kg_document *summary, kg_buf *out) {
    kg_block *const *blocks = summary->blocks.items;
    kg_buf_printf(out, "<section class=\"card verdict %s\" data-section=\"Verdict\"><header>",
                  kg_verdict_name(result->verdict));
    kg_write_badge(out, result->verdict);
    kg_html_wrap(out, "<h1>", blocks[0]->text, "</h1></header>\n");
    for (size_t i = 1; i < summary->blocks.count && blocks[i]->type == KG_BLOCK_TEXT; i++)
        kg_write_html_block(blocks[i], out);
    kg_document versions = {0};
    if (result->workloads.count == 1)
        write_sums(result->workloads.items, out);
    else if (result->workloads.count)
        kg_add_versions_table(&versions, result);
    kg_flush_html_blocks(&versions, out);
    write_warnings(result, out);
    kg_buf_lit(out, "</section>\n");
}

static void write_workload_heading(const kg_workload *workload, kg_buf *out) {
    kg_buf_printf(out, "<section class=\"card verdict workload %s\"", kg_verdict_name(workload->verdict));
    kg_html_wrap(out, " data-section=\"", workload->name, "\"><header>");
    kg_write_badge(out, workload->verdict);
    kg_html_wrap(out, "<h2>", workload->name, "</h2></header>\n");
    if (workload->advice)
        kg_html_wrap(out, "<p><b>Next:</b> ", kg_str_of(workload->advice), "</p>\n");
    write_sums(workload, out);
    kg_buf_lit(out, "</section>\n");
}

static void write_steps(const kg_sheet *sheet) {
    kg_document document = {0};
    kg_add_typical_steps(&document, NULL, sheet->workload->runs, kg_side_titles, KG_SIDES);
    if (document.blocks.count) {
        kg_open_card(sheet, "Steps", document.blocks.items[0]->text.data,
                     "A lost overlap or a new synchronisation shows here, even when no kernel changed.");
        kg_buf_lit(sheet->out, "<div class=\"charts\">");
        kg_write_html_block(KG_LAST(document.blocks), sheet->out);
        kg_write_step_chart(sheet);
        kg_buf_lit(sheet->out, "</div></section>\n");
    }
    kg_document_free(&document);
}

static void write_timelines(const kg_sheet *sheet, size_t most_bytes) {
    kg_timeline timeline = {0};
    for (int side = 0; side < KG_SIDES; side++)
        kg_timeline_add(&timeline, kg_side_titles[side], sheet->workload->runs[side]);
    if (timeline.panels.count) {
        kg_open_card(sheet, "Timeline", "Timeline", NULL);
        kg_write_timeline_figure(&timeline, most_bytes, sheet->out);
        kg_buf_lit(sheet->out, "</section>\n");
    }
    kg_timeline_free(&timeline);
}

static void write_method(const kg_sheet *sheet, const kg_result *result) {
    const kg_workload *workload = sheet->workload;
    kg_document document = {0};
    kg_table *inputs = kg_add_inputs_table(&document);
    for (int side = 0; side < KG_SIDES; side++)
        kg_put_input(&document, inputs, kg_side_names[side], workload->runs[side]);
    kg_block *list = kg_add_list(&document);
    KG_EACH (sentence, workload->method)
        kg_add_item(&document, list, "%s", *sentence);
    if (workload->history_count)
        kg_add_item(&document, list, "History: %s.",
                    kg_counted(&document.arena, workload->history_count, "earlier run"));
    kg_add_item(&document, list, "Judged by kerngate " KG_VERSION " under %s.",
                result->policy_path.len ? result->policy_path.data : "the built-in policy");
    kg_open_card(sheet, "Inputs", "What was compared", NULL);
    kg_flush_html_blocks(&document, sheet->out);
    kg_buf_lit(sheet->out, "</section>\n");
}

static void write_workload(const kg_result *result, size_t number, kg_buf *out) {
    kg_sheet sheet = kg_sheet_of(result, number, out);
    if (!sheet.is_alone)
        write_workload_heading(sheet.workload, out);
    kg_buf_lit(out, "<div class=\"halves\">\n");
    kg_write_waterfall(&sheet);
    kg_write_hotspot_bars(&sheet);
    kg_buf_lit(out, "</div>\n");
    kg_write_rows(&sheet, DETAIL_BYTES / result->workloads.count);
    kg_write_roofline(&sheet);
    write_steps(&sheet);
    write_timelines(&sheet, TIMELINE_BYTES / result->workloads.count);
    write_method(&sheet, result);
    kg_sheet_free(&sheet);
}

static void write_waivers(const kg_result *result, kg_buf *out) {
    kg_document document = {0};
    kg_add_waivers(&document, result);
    bool has_any = document.blocks.count > 0;
    if (has_any)
        kg_buf_lit(out, "<section class=\"card\" data-section=\"Waivers\"><h2>Accepting the slowdown</h2>");
    kg_flush_html_blocks(&document, out);
    if (has_any)
        kg_buf_lit(out, "</section>\n");
}

void kg_write_html(const kg_result *result, kg_buf *out) {
    kg_document summary = {0};
    kg_summarise_result(result, &summary);
    const char *title = kg_arena_printf(&summary.arena, "%s, %.*s", kg_verdict_name(result->verdict),
                                        KG_FMT(summary.blocks.items[0]->text));
    kg_page_open(out, kg_str_of(title),
                 (const char *const[]){kg_asset_report_css, kg_asset_timeline_css, NULL});
    write_verdict(result, &summary, out);
    for (int failing = 1; failing >= 0; failing--)
        for (size_t i = 0; i < result->workloads.count; i++)
            if ((result->workloads.items[i].verdict == KG_FAIL) == failing)
                write_workload(result, i, out);
    write_waivers(result, out);
    kg_page_close(out, (const char *const[]){kg_asset_charts_js, kg_asset_rows_js, kg_asset_timeline_data_js,
                                             kg_asset_timeline_js, NULL});
    kg_document_free(&summary);
}
