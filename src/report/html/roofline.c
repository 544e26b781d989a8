/* Arithmetic intensity against speed, for the kernels whose counters give both operations and bytes. */
#include <math.h>

#include "report/html/sheet.h"

enum { NUMBERED_KERNELS = 12, MOST_KERNELS = 300 };

typedef struct {
    const kg_sheet_row *entry;
    double intensity[KG_SIDES], gflops[KG_SIDES]; /* 0 where unknown */
    kg_roof roof;
} point;

static point measure(const kg_sheet *sheet, const kg_sheet_row *entry) {
    point found = {entry};
    for (int side = 0; side < KG_SIDES; side++) {
        const kg_strs *names = &entry->row->sides[side].names;
        kg_readings readings =
            kg_read_counters(sheet->sides[side].counters, entry->row->kind, names->items, names->count);
        double flops = readings.derived[KG_FLOPS];
        double bytes = readings.derived[KG_BANDWIDTH] * readings.launch_ns / 1e9;
        if (flops > 0 && bytes > 0 && readings.launch_ns > 0 &&
            isfinite(flops / bytes + flops / readings.launch_ns)) {
            found.intensity[side] = flops / bytes;
            found.gflops[side] = flops / readings.launch_ns;
            found.roof = readings.roof;
        }
        kg_readings_free(&readings);
    }
    return found;
}

static int offenders_then_hottest(const void *left, const void *right) {
    const kg_row *a = ((const point *)left)->entry->row, *b = ((const point *)right)->entry->row;
    int order = KG_ORDER(b->verdict == KG_FAIL, a->verdict == KG_FAIL);
    order = order ? order : KG_ORDER(kg_judged(b, KG_CANDIDATE), kg_judged(a, KG_CANDIDATE));
    return order ? order : KG_ORDER(a, b);
}

static kg_shown show(double value) {
    if (value >= 1000)
        return kg_show_number(KG_FIELD_COUNT, round(value), false);
    return value > 0 ? kg_show_amount(value) : (kg_shown){"\u2013"};
}

static void set_pair(json_object *line, const char *key, const double *values) {
    kg_set_format(line, key, "%s \u2192 %s", show(values[KG_BASELINE]).text, show(values[KG_CANDIDATE]).text);
}

static void set_key(json_object *part, const kg_sheet *sheet, const point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_object *line = kg_add_entry(part, "roofline_key");
        kg_set_number(line, "number", (double)i + 1);
        kg_set_row_link(line, sheet, points[i].entry, points[i].entry->short_name);
        kg_set_word(line, "roof", kg_arithmetic_name(points[i].roof.arithmetic));
        set_pair(line, "intensity", points[i].intensity);
        set_pair(line, "speed", points[i].gflops);
    }
}

/* The roofs that the kernels are under. Where a peak is unknown, the best that they reached stands in. */
typedef struct {
    double gflops[KG_ARITHMETIC_COUNT], best_gflops[KG_ARITHMETIC_COUNT], gigabytes;
    bool has_peaks;
} roofs;

static roofs roofs_over(const point *points, size_t count) {
    roofs found = {.has_peaks = true};
    for (const point *p = points; p < points + count; p++) {
        kg_arithmetic kind = p->roof.arithmetic;
        found.gflops[kind] = fmax(found.gflops[kind], p->roof.gflops);
        found.best_gflops[kind] =
            fmax(found.best_gflops[kind], fmax(p->gflops[KG_BASELINE], p->gflops[KG_CANDIDATE]));
        found.gigabytes = fmax(found.gigabytes, p->roof.gigabytes);
        found.has_peaks &= p->roof.gflops > 0 && p->roof.gigabytes > 0;
    }
    return found;
}

/* The first list holds the peak bandwidth, how many kernels the key numbers, and the height of each roof that
 * data-roofs labels; each other one a kernel's intensity and speed on both sides. */
static json_object *chart_of(const point *points, size_t count, const roofs *over) {
    double first[2 + KG_ARITHMETIC_COUNT] = {over->gigabytes, NUMBERED_KERNELS};
    size_t used = 2;
    kg_buf names = {0}, values = {0};
    for (kg_arithmetic kind = 0; kind < KG_ARITHMETIC_COUNT; kind++) {
        bool known = over->gflops[kind] > 0;
        if (over->best_gflops[kind] <= 0)
            continue;
        kg_buf_printf(&names, "%s%s %s", names.len ? "," : "", kg_arithmetic_name(kind),
                      known ? "peak" : "best");
        first[used++] = known ? over->gflops[kind] : over->best_gflops[kind];
    }
    kg_add_chart_values(&values, first, used);
    for (const point *p = points; p < points + count; p++)
        kg_add_chart_values(&values,
                            (double[]){p->intensity[KG_BASELINE], p->gflops[KG_BASELINE],
                                       p->intensity[KG_CANDIDATE], p->gflops[KG_CANDIDATE]},
                            4);
    json_object *chart =
        kg_new_chart("roofline", "Speed against arithmetic intensity, on log scales", &values);
    kg_set_markup(chart, "roofs", &names);
    return chart;
}

void kg_set_roofline(json_object *part, const kg_sheet *sheet) {
    KG_VEC(point) points = {0};
    KG_EACH (entry, sheet->rows) {
        point found = measure(sheet, entry);
        if (found.gflops[KG_BASELINE] > 0 || found.gflops[KG_CANDIDATE] > 0)
            KG_PUSH(points, found);
    }
    if (!points.count)
        return;
    KG_SORT(points, offenders_then_hottest);
    roofs over = roofs_over(points.items, KG_MIN(points.count, MOST_KERNELS));
    kg_set_flag(part, "has_peaks", over.has_peaks);
    kg_set_filled(part, "roofline", kg_asset_report_chart_html,
                  chart_of(points.items, KG_MIN(points.count, MOST_KERNELS), &over));
    set_key(part, sheet, points.items, KG_MIN(points.count, NUMBERED_KERNELS));
    KG_FREE(points);
}
