/* Fills assets/report.html and assets/report-workload.html. */
#include "report/html/html.h"

#include <math.h>

#include "report/html/sheet.h"
#include "report/inputs.h"
#include "report/steps.h"
#include "report/timeline/timeline.h"

/* Each is shared among the workloads. */
enum { DETAIL_BYTES = 3000000, TIMELINE_BYTES = 3000000, NAMED_CULPRITS = 3 };

extern const char kg_asset_report_html[], kg_asset_report_sums_html[], kg_asset_report_workload_html[];
extern const char kg_asset_report_css[], kg_asset_charts_js[], kg_asset_roofline_js[], kg_asset_rows_js[];

static void add_sum(json_object *sums, const kg_workload *workload, const kg_row *row, const char *title) {
    kg_field_type unit = kg_workload_unit(workload);
    kg_arena arena = {0};
    json_object *sum = kg_add_entry(sums, "sums");
    kg_set_word(sum, "title", title);
    kg_set_word(sum, "verdict", kg_verdict_name(row->verdict));
    kg_set_shown_change(sum, "change", KG_FIELD_PERCENT, row->change_percent);
    kg_set_shown(sum, "before", unit, kg_judged(row, KG_BASELINE));
    kg_set_shown(sum, "after", unit, kg_judged(row, KG_CANDIDATE));
    kg_set_word(sum, "per", row->metric.of_suite ? NULL : workload->per);
    if (unit == KG_FIELD_AMOUNT)
        kg_set_text(sum, "unit", row->metric.unit);
    if (row->gated && isfinite(row->limit_percent))
        kg_set_format(sum, "limit", "%g%%", row->limit_percent);
    if (row->verdict != KG_PASS && row->verdict != KG_IGNORED)
        kg_set_text(sum, "why", kg_row_explanation(&arena, row, SIZE_MAX));
    kg_arena_free(&arena);
}

static void set_sums(json_object *into, const kg_workload *workload) {
    static const struct {
        kg_verdict verdict;
        const char *title;
    } counted[] = {{KG_FAIL, "Over the limit"}, {KG_INCONCLUSIVE, "Inconclusive"},
                   {KG_WAIVED, "Waived"},       {KG_IMPROVED, "Improved"},
                   {KG_PASS, "Passed"},         {KG_IGNORED, "Not gated"}};
    json_object *sums = kg_new_object();
    if (!kg_compares_builds(workload))
        add_sum(sums, workload, &workload->total, kg_total_title(workload));
    if (workload->has_step)
        add_sum(sums, workload, &workload->step, "Wall time");
    for (size_t i = 0; i < KG_COUNT(counted); i++) {
        size_t count = kg_count_rows(workload, counted[i].verdict);
        if (!count)
            continue;
        json_object *tile = kg_add_entry(sums, "counts");
        kg_set_word(tile, "verdict", kg_verdict_name(counted[i].verdict));
        bool has_no_limit = counted[i].verdict == KG_FAIL && kg_compares_builds(workload);
        kg_set_word(tile, "title", has_no_limit ? "Failed" : counted[i].title);
        kg_set_shown(tile, "count", KG_FIELD_COUNT, (double)count);
    }
    kg_set_number(sums, "baseline_runs", (double)workload->runs[KG_BASELINE]->profiles.count);
    kg_set_number(sums, "candidate_runs", (double)workload->runs[KG_CANDIDATE]->profiles.count);
    kg_set_filled(into, "sums", kg_asset_report_sums_html, sums);
}

static void set_warnings(json_object *page, const kg_result *result) {
    kg_document document = {0};
    kg_block *list = kg_add_list(&document);
    KG_EACH (note, result->warnings)
        if (!kg_is_user_note(note))
            kg_add_item(&document, list, "%s", note->message);
    if (list->items.count) {
        json_object *warnings = kg_add_object(page, "warnings");
        kg_set_flag(warnings, "open", list->items.count <= 3);
        kg_set_word(warnings, "count", kg_counted(&document.arena, list->items.count, "warning"));
        kg_set_blocks(warnings, "list", &document);
    }
    kg_document_free(&document);
}

/* It opens with the summary's own words, so that the page and the comment agree. */
static void set_verdict(json_object *page, const kg_result *result, const kg_document *summary) {
    kg_block *const *blocks = summary->blocks.items;
    kg_buf advice = {0};
    kg_set_word(page, "verdict", kg_verdict_name(result->verdict));
    kg_set_text(page, "headline", blocks[0]->text);
    for (size_t i = 1; i < summary->blocks.count && blocks[i]->type == KG_BLOCK_TEXT; i++)
        kg_write_html_block(blocks[i], &advice);
    kg_set_markup(page, "advice", &advice);
    kg_document document = {0};
    if (result->workloads.count == 1)
        set_sums(page, result->workloads.items);
    else if (result->workloads.count)
        kg_add_versions_table(&document, result);
    kg_set_blocks(page, "workloads_table", &document);
    kg_add_waivers(&document, result);
    kg_set_blocks(page, "waivers", &document);
    set_warnings(page, result);
}

static void add_culprits(json_object *page, kg_sheet *sheet, size_t most) {
    kg_row_list culprits = kg_culprits(sheet->workload);
    for (size_t i = 0; i < KG_MIN(culprits.count, most); i++)
        KG_EACH (entry, sheet->rows) {
            if (entry->row != culprits.items[i])
                continue;
            json_object *culprit = kg_add_entry(page, "culprits");
            kg_set_text(culprit, "workload", sheet->is_alone ? KG_STR("") : sheet->workload->name);
            kg_set_row_link(culprit, sheet, entry, entry->short_name);
            kg_set_word(culprit, "figures", kg_row_figures(&sheet->arena, sheet->workload, entry->row));
            kg_set_text(culprit, "why", kg_row_explanation(&sheet->arena, entry->row, 1));
        }
    KG_FREE(culprits);
}

static void set_steps(json_object *part, const kg_sheet *sheet) {
    kg_document document = {0};
    kg_add_typical_steps(&document, NULL, sheet->workload->runs, kg_side_titles, KG_SIDES);
    if (document.blocks.count) {
        kg_buf markup = {0};
        kg_set_text(part, "steps_title", document.blocks.items[0]->text);
        kg_write_html_block(KG_LAST(document.blocks), &markup);
        kg_set_markup(part, "steps_table", &markup);
        kg_write_step_chart(sheet, &markup);
        kg_set_markup(part, "steps_chart", &markup);
    }
    kg_document_free(&document);
}

static void set_method(json_object *part, const kg_workload *workload, const kg_result *result) {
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
    kg_set_blocks(part, "method", &document);
}

static void write_workload(kg_sheet *sheet, const kg_result *result, kg_buf *out) {
    const kg_workload *workload = sheet->workload;
    json_object *part = kg_new_object();
    if (!sheet->is_alone) {
        json_object *heading = kg_add_object(part, "heading");
        kg_set_text(heading, "name", workload->name);
        kg_set_word(heading, "verdict", kg_verdict_name(workload->verdict));
        kg_set_word(heading, "advice", workload->advice);
        set_sums(heading, workload);
    }
    kg_set_number(part, "number", (double)sheet->number);
    kg_set_word(part, "per", workload->per);
    if (kg_compares_builds(workload)) {
        kg_document changes = {0};
        kg_add_leading_kernels(&changes, workload);
        kg_set_blocks(kg_add_object(part, "builds"), "changes", &changes);
    } else if (workload->total.metric.of_suite) {
        kg_set_flag(part, "of_suite", true);
    } else {
        kg_set_waterfall(part, sheet);
        kg_set_hotspot_bars(part, sheet);
    }
    kg_set_rows(part, sheet, DETAIL_BYTES / result->workloads.count);
    kg_set_tree(part, sheet);
    kg_set_roofline(part, sheet);
    set_steps(part, sheet);
    kg_buf timeline = {0};
    if (sheet->timeline.panels.count)
        kg_write_timeline_figure(&sheet->timeline, TIMELINE_BYTES / result->workloads.count, &timeline);
    kg_set_markup(part, "timeline", &timeline);
    set_method(part, workload, result);
    kg_fill(kg_asset_report_workload_html, part, out);
}

static void set_workloads(json_object *page, const kg_result *result) {
    kg_buf markup = {0};
    for (int failing = 1; failing >= 0; failing--)
        for (size_t i = 0; i < result->workloads.count; i++) {
            if ((result->workloads.items[i].verdict == KG_FAIL) != failing)
                continue;
            kg_sheet sheet = kg_sheet_of(result, i);
            if (sheet.workload->verdict == result->verdict)
                add_culprits(page, &sheet, sheet.is_alone ? NAMED_CULPRITS : 1);
            write_workload(&sheet, result, &markup);
            kg_sheet_free(&sheet);
        }
    kg_set_markup(page, "workloads", &markup);
}

void kg_write_html(const kg_result *result, kg_buf *out) {
    kg_document summary = {0};
    kg_summarise_result(result, &summary);
    const char *title = kg_arena_printf(&summary.arena, "%s, %.*s", kg_verdict_name(result->verdict),
                                        KG_FMT(summary.blocks.items[0]->text));
    json_object *page = kg_new_object();
    set_verdict(page, result, &summary);
    set_workloads(page, result);
    kg_page_open(out, kg_str_of(title),
                 (const char *const[]){kg_asset_report_css, kg_asset_timeline_css, NULL});
    kg_fill(kg_asset_report_html, page, out);
    kg_page_close(out, (const char *const[]){kg_asset_roofline_js, kg_asset_charts_js, kg_asset_rows_js,
                                             kg_asset_timeline_data_js, kg_asset_timeline_gestures_js,
                                             kg_asset_timeline_js, NULL});
    kg_document_free(&summary);
}
