#include "report/html/sheet.h"

#include <math.h>

#include "match/names.h"
#include "report/inputs.h"

enum { SHORT_NAME_LETTERS = 60, LABEL_LETTERS = 42, FEWEST_ROWS = 100, MOST_HOTSPOTS = 50 };

extern const char kg_asset_report_link_html[];

const char *const kg_side_titles[KG_SIDES] = {"Baseline", "Candidate"};

double kg_judged(const kg_row *row, int side) {
    return isfinite(row->sides[side].judged) ? row->sides[side].judged : 0;
}

static void choose_rows(kg_sheet *sheet, size_t most) {
    kg_strs names = {0};
    double whole = fmax(kg_judged(&sheet->workload->total, KG_BASELINE),
                        kg_judged(&sheet->workload->total, KG_CANDIDATE));
    KG_EACH (row, sheet->workload->rows) {
        size_t rank = row->sides[KG_CANDIDATE].rank;
        bool moves_the_total = row->in_total && fabs(kg_added_by(row)) > whole / 1000;
        if (sheet->rows.count >= most && !moves_the_total && !(rank && rank <= sheet->top))
            continue;
        KG_PUSH(sheet->rows, (kg_sheet_row){row});
        KG_PUSH(names, row->name);
    }
    kg_str *shortened = KG_ARENA_NEW(&sheet->arena, kg_str, names.count);
    kg_shorten_names(&sheet->arena, names.items, names.count, SHORT_NAME_LETTERS, shortened);
    for (size_t i = 0; i < names.count; i++)
        sheet->rows.items[i].short_name = shortened[i];
    kg_shorten_names(&sheet->arena, names.items, names.count, LABEL_LETTERS, shortened);
    for (size_t i = 0; i < names.count; i++)
        sheet->rows.items[i].label = shortened[i];
    KG_FREE(names);
}

static void index_side(kg_sheet *sheet, kg_sheet_side *side, const kg_runs *runs) {
    side->runs = runs;
    side->counters = kg_counter_index_new(runs);
    side->first_series = KG_ARENA_NEW(&sheet->arena, uint32_t *, runs->profiles.count);
    for (size_t run = 0; run < runs->profiles.count; run++) {
        const kg_profile *profile = runs->profiles.items[run];
        uint32_t *first = KG_ARENA_NEW(&sheet->arena, uint32_t, profile->catalog.kernels.count + 1);
        KG_EACH (series, profile->series)
            first[series->kernel + 1]++;
        for (size_t kernel = 0; kernel < profile->catalog.kernels.count; kernel++)
            first[kernel + 1] += first[kernel];
        side->first_series[run] = first;
    }
}

kg_sheet kg_sheet_of(const kg_result *result, size_t number) {
    const kg_workload *workload = &result->workloads.items[number];
    const kg_runs *candidate = workload->runs[KG_CANDIDATE];
    kg_sheet sheet = {.workload = workload,
                      .number = number,
                      .is_alone = result->workloads.count == 1,
                      .is_sampled = kg_is_sampled(&kg_origin_of(candidate)->metric),
                      .top = workload->top ? KG_MIN(workload->top, MOST_HOTSPOTS) : MOST_HOTSPOTS,
                      .unit = kg_unit_of(kg_origin_of(candidate)),
                      .noun = kg_row_noun(kg_origin_of(candidate), kg_main_kind(candidate))};
    choose_rows(&sheet, KG_MAX(KG_MAX_HTML_ROWS / result->workloads.count, FEWEST_ROWS));
    for (int side = 0; side < KG_SIDES; side++) {
        index_side(&sheet, &sheet.sides[side], workload->runs[side]);
        kg_timeline_add(&sheet.timeline, kg_side_titles[side], workload->runs[side]);
    }
    return sheet;
}

void kg_sheet_free(kg_sheet *sheet) {
    for (kg_sheet_side *side = sheet->sides; side < sheet->sides + KG_SIDES; side++) {
        kg_counter_index_free(side->counters);
        for (int kind = 0; kind < KG_KIND_COUNT; kind++) {
            if (side->depths[kind])
                kg_depth_free(side->depths[kind]);
            kg_hotspots_free(&side->hotspots[kind]);
        }
    }
    kg_timeline_free(&sheet->timeline);
    KG_FREE(sheet->rows);
    kg_arena_free(&sheet->arena);
}

void kg_find_row_series(const kg_sheet *sheet, const kg_row *row, int side, size_t run,
                        kg_series_list *list) {
    const kg_profile *profile = sheet->sides[side].runs->profiles.items[run];
    const uint32_t *first = sheet->sides[side].first_series[run];
    list->count = 0;
    KG_EACH (name, row->sides[side].names) {
        uint32_t kernel = kg_catalog_find_kernel(&profile->catalog, row->kind, *name);
        if (kernel == KG_NO_ID)
            continue;
        for (uint32_t i = first[kernel]; i < first[kernel + 1]; i++)
            KG_PUSH(*list, &profile->series.items[i]);
    }
}

void kg_set_row_id(json_object *into, const kg_sheet *sheet, const kg_sheet_row *entry) {
    kg_set_format(into, "id", "row-%zu-%td", sheet->number, entry - sheet->rows.items);
}

void kg_set_row_link(json_object *into, const kg_sheet *sheet, const kg_sheet_row *entry, kg_str label) {
    json_object *link = kg_new_object();
    kg_set_row_id(link, sheet, entry);
    kg_set_text(link, "title", entry->short_name);
    kg_set_text(link, "label", label);
    kg_set_filled(into, "link", kg_asset_report_link_html, link);
}
