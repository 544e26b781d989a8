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

static void write_pair(kg_buf *out, const double *values) {
    kg_buf_lit(out, "<td class=\"n\">");
    for (int side = 0; side < KG_SIDES; side++)
        kg_buf_printf(out, "%s%s", side ? " &rarr; " : "",
                      values[side] >= 1000 ? kg_show_number(KG_FIELD_COUNT, round(values[side]), false).text
                      : values[side] > 0   ? kg_show_amount(values[side]).text
                                           : "&ndash;");
    kg_buf_lit(out, "</td>");
}

static void write_key(const kg_sheet *sheet, const point *points, size_t count) {
    kg_buf_lit(
        sheet->out,
        "<div class=\"scroll\"><table class=\"plain key\"><thead><tr><th>#</th><th>Kernel</th><th>Roof</th>"
        "<th class=\"n\">FLOP a byte</th><th class=\"n\">GFLOP/s</th></tr></thead><tbody>\n");
    for (size_t i = 0; i < count; i++) {
        kg_buf_printf(sheet->out, "<tr><td>%zu</td><td>", i + 1);
        kg_write_row_link(sheet, points[i].entry);
        kg_buf_printf(sheet->out, "</td><td>%s</td>", kg_arithmetic_name(points[i].roof.arithmetic));
        write_pair(sheet->out, points[i].intensity);
        write_pair(sheet->out, points[i].gflops);
        kg_buf_lit(sheet->out, "</tr>\n");
    }
    kg_buf_lit(sheet->out, "</tbody></table></div>");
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
static void write_chart(const point *points, size_t count, const roofs *over, kg_buf *out) {
    kg_buf heights = {0};
    kg_buf_lit(
        out,
        "<figure class=\"scripted\"><figcaption>GFLOP/s against FLOP a byte of device memory</figcaption>"
        "<div data-roofs=\"");
    for (kg_arithmetic kind = 0; kind < KG_ARITHMETIC_COUNT; kind++) {
        bool known = over->gflops[kind] > 0;
        if (over->best_gflops[kind] <= 0)
            continue;
        kg_buf_printf(out, "%s%s %s", heights.len ? "," : "", kg_arithmetic_name(kind),
                      known ? "peak" : "best");
        kg_buf_printf(&heights, ",%g", known ? over->gflops[kind] : over->best_gflops[kind]);
    }
    kg_buf_printf(out, "\" data-chart=\"roofline\" data-values=\"[[%g,%d%s]", over->gigabytes,
                  NUMBERED_KERNELS, heights.data);
    kg_buf_free(&heights);
    for (const point *p = points; p < points + count; p++)
        kg_buf_printf(out, ",[%g,%g,%g,%g]", p->intensity[KG_BASELINE], p->gflops[KG_BASELINE],
                      p->intensity[KG_CANDIDATE], p->gflops[KG_CANDIDATE]);
    kg_buf_lit(out, "]\"></div></figure>\n");
}

void kg_write_roofline(const kg_sheet *sheet) {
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
    kg_open_card(
        sheet, "Roofline", "Roofline",
        over.has_peaks
            ? "Kernels under the slope are bound by memory; those under their flat roof, by arithmetic."
            : "Where the files lack a peak of the device, the roof is the best that any of these "
              "kernels reached.");
    kg_buf_lit(sheet->out, "<div class=\"charts\">");
    write_chart(points.items, KG_MIN(points.count, MOST_KERNELS), &over, sheet->out);
    write_key(sheet, points.items, KG_MIN(points.count, NUMBERED_KERNELS));
    kg_buf_lit(sheet->out, "</div></section>\n");
    KG_FREE(points);
}
