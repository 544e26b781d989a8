/* The waterfall and the hotspots. They are plain markup, so they show where scripts are blocked. */
#include <math.h>

#include "report/html/sheet.h"

enum { WATERFALL_ROWS = 9 };

typedef KG_VEC(const kg_sheet_row *) row_list;

typedef struct {
    const kg_sheet *sheet;
    double low, high; /* the ends of the axis */
    double level;
} waterfall;

static const kg_row *const *row_in(const void *item) {
    return &(*(const kg_sheet_row *const *)item)->row;
}

static int by_size_of_change(const void *left, const void *right) {
    return kg_largest_change_first(row_in(left), row_in(right));
}

static int slower_then_faster(const void *left, const void *right) {
    int order = KG_ORDER(kg_added_by(*row_in(left)) < 0, kg_added_by(*row_in(right)) < 0);
    return order ? order : by_size_of_change(left, right);
}

static double place(const waterfall *w, double value) {
    return 100 * (value - w->low) / (w->high - w->low);
}

static void add_total(json_object *part, const waterfall *w, int side) {
    double total = kg_judged(&w->sheet->workload->total, side);
    json_object *bar = kg_add_entry(part, "waterfall");
    kg_set_word(bar, "side", kg_side_titles[side]);
    kg_set_flag(bar, "cut", w->low > 0);
    kg_set_format(bar, "width", "%.2f", place(w, total));
    kg_set_shown(bar, "figure", w->sheet->unit, total);
}

static json_object *add_change(json_object *part, waterfall *w, double change) {
    double from = place(w, w->level), to = place(w, w->level + change);
    json_object *bar = kg_add_entry(part, "waterfall");
    kg_set_word(bar, "direction", change > 0 ? "slower" : "faster");
    kg_set_format(bar, "left", "%.2f", fmin(from, to));
    kg_set_format(bar, "width", "%.2f", fabs(to - from));
    kg_set_shown_change(bar, "figure", w->sheet->unit, change);
    w->level += change;
    return bar;
}

/* Starts from zero, unless the changes would then be too small to see. */
static waterfall fit_axis(const kg_sheet *sheet, const row_list *movers) {
    const kg_row *total = &sheet->workload->total;
    double start = kg_judged(total, KG_BASELINE), level = start;
    double low = fmin(start, kg_judged(total, KG_CANDIDATE)),
           high = fmax(start, kg_judged(total, KG_CANDIDATE));
    KG_EACH (entry, *movers) {
        level += kg_added_by((*entry)->row);
        low = fmin(low, level);
        high = fmax(high, level);
    }
    bool cuts = high > low && low > 3 * (high - low);
    return (waterfall){sheet, cuts ? low - (high - low) / 4 : 0, high > 0 ? high : 1, start};
}

void kg_set_waterfall(json_object *part, const kg_sheet *sheet) {
    size_t others = 0;
    row_list movers = {0};
    KG_EACH (row, sheet->workload->rows)
        others += row->in_total;
    KG_EACH (entry, sheet->rows)
        if (entry->row->in_total && kg_added_by(entry->row) != 0)
            KG_PUSH(movers, entry);
    KG_SORT(movers, by_size_of_change);
    movers.count = KG_MIN(movers.count, WATERFALL_ROWS);
    others -= movers.count;
    KG_SORT(movers, slower_then_faster);

    waterfall w = fit_axis(sheet, &movers);
    kg_set_shown(part, "axis_start", sheet->unit, w.low > 0 ? w.low : NAN);
    add_total(part, &w, KG_BASELINE);
    KG_EACH (entry, movers)
        kg_set_row_link(add_change(part, &w, kg_added_by((*entry)->row)), sheet, *entry, (*entry)->label);
    double rest = kg_judged(&sheet->workload->total, KG_CANDIDATE) - w.level;
    if (others || fabs(rest) > w.high * 1e-6)
        kg_set_shown(add_change(part, &w, rest), "others", KG_FIELD_COUNT, (double)others);
    add_total(part, &w, KG_CANDIDATE);
    KG_FREE(movers);
}

static int by_rank(const void *left, const void *right) {
    return kg_hottest_row_first(row_in(left), row_in(right));
}

void kg_set_hotspot_bars(json_object *part, const kg_sheet *sheet) {
    row_list hottest = {0};
    double longest = 1e-9;
    KG_EACH (entry, sheet->rows) {
        size_t rank = entry->row->sides[KG_CANDIDATE].rank;
        if (!rank || rank > sheet->top)
            continue;
        KG_PUSH(hottest, entry);
        longest =
            fmax(longest, fmax(kg_judged(entry->row, KG_BASELINE), kg_judged(entry->row, KG_CANDIDATE)));
    }
    KG_SORT(hottest, by_rank);
    KG_EACH (entry, hottest) {
        const kg_row *row = (*entry)->row;
        json_object *bar = kg_add_entry(part, "hotspots");
        kg_set_row_link(bar, sheet, *entry, (*entry)->label);
        kg_set_shown(bar, "before", sheet->unit, kg_judged(row, KG_BASELINE));
        kg_set_shown(bar, "after", sheet->unit, kg_judged(row, KG_CANDIDATE));
        kg_set_format(bar, "width_before", "%.2f", 100 * kg_judged(row, KG_BASELINE) / longest);
        kg_set_format(bar, "width_after", "%.2f", 100 * kg_judged(row, KG_CANDIDATE) / longest);
        kg_set_shown(bar, "share", KG_FIELD_PERCENT, row->sides[KG_CANDIDATE].share_percent);
    }
    KG_FREE(hottest);
}
