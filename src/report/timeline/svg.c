#include <math.h>

#include "base/quantity.h"
#include "report/page/page.h"
#include "report/timeline/timeline.h"
#include "report/wrap.h"

enum { WIDTH = 1280, MARGIN = 16, PLOT_RIGHT = WIDTH - 36, LETTER_WIDTH = 7, LABEL_LETTERS = 36 };
enum {
    LEGEND_HEIGHT = 34,
    AXIS_HEIGHT = 22,
    TITLE_HEIGHT = 30,
    STEP_HEIGHT = 14,
    LANE_HEIGHT = 28,
    LANE_GAP = 4
};
/* A mark takes up to about 400 bytes with its tooltip. */
enum { MOST_MARKS = 10000, TOOLTIP_BYTES = 240 };

extern const char kg_asset_timeline_svg_css[];

typedef struct {
    const kg_timeline *timeline;
    double left, scale;
    int64_t resolution;
    kg_marks joined;
    kg_arena arena;
    kg_buf *out;
} drawing;

static double x_of(const drawing *d, double ns) {
    return fmin(PLOT_RIGHT, d->left + fmax(0, ns - (double)d->timeline->from) * d->scale);
}

static size_t count_marks(drawing *d) {
    size_t count = 0;
    KG_EACH (panel, d->timeline->panels)
        KG_EACH (lane, panel->lanes)
            for (int work = 0; work < KG_WORK_COUNT; work++) {
                kg_join_marks(&lane->tracks[work], d->resolution, &d->joined);
                count += d->joined.count;
            }
    return count;
}

static void choose_resolution(drawing *d) {
    while (count_marks(d) > MOST_MARKS && d->resolution < d->timeline->end)
        d->resolution = d->resolution ? d->resolution * 2 : (int64_t)(0.25 / d->scale) + 1;
}

static void draw_legend(const drawing *d) {
    size_t x = MARGIN;
    for (int place = 1; place <= KG_WORK_COUNT; place++) {
        int work = place % KG_WORK_COUNT;
        const kg_work_style *style = &kg_work_styles[work];
        if (!d->timeline->has_work[work])
            continue;
        kg_buf_printf(d->out,
                      "<rect x=\"%zu\" y=\"%.1f\" width=\"14\" height=\"%.1f\" fill=\"%s\"/>"
                      "<text x=\"%zu\" y=\"24\">%s</text>\n",
                      x, 12 + 16 * style->top, 16 * style->height, style->colour, x + 20, style->label);
        x += 40 + LETTER_WIDTH * strlen(style->label);
    }
}

static void draw_axis(const drawing *d, int height) {
    int64_t from = d->timeline->from, end = d->timeline->end, step = 1, unit = 1;
    for (int i = 0; (end - from) / step > 10; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t power = 0;
    for (; power + 1 < KG_COUNT(units) && end / unit >= 1000; power++)
        unit *= 1000;
    for (int64_t tick = (from + step - 1) / step * step; tick <= end; tick += step) {
        double x = x_of(d, (double)tick);
        kg_buf_printf(d->out,
                      "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                      "<text class=\"tick\" x=\"%.1f\" y=\"%d\">%.12g %s</text>\n",
                      x, LEGEND_HEIGHT + 6, height - AXIS_HEIGHT - 6, x, height - 12,
                      (double)tick / (double)unit, units[power]);
    }
}

static void draw_tooltip(const drawing *d, const kg_mark *mark) {
    kg_buf *out = d->out;
    kg_buf_lit(out, "<title>");
    if (mark->count > 1)
        kg_buf_printf(out, "%u launches; the longest: ", mark->count);
    kg_str name = d->timeline->names.keys.items[mark->name];
    size_t start = out->len;
    for (size_t width = 120; width == 120 || out->len - start > TOOLTIP_BYTES; width /= 2) {
        kg_buf_set_len(out, start);
        kg_escape_xml(out, kg_text_start(kg_str_slice(name, 0, 4 * width), width));
    }
    kg_buf_printf(out, "\n%s at %s</title>", kg_show_time((double)mark->busy).text,
                  kg_show_time((double)mark->start).text);
}

static void draw_track(drawing *d, const kg_marks *track, const kg_work_style *style, int top) {
    const int height = LANE_HEIGHT - LANE_GAP;
    kg_join_marks(track, d->resolution, &d->joined);
    kg_buf_printf(d->out, "<g fill=\"%s\" transform=\"translate(0 %.1f)\">\n", style->colour,
                  top + height * style->top);
    KG_EACH (mark, d->joined) {
        double x = x_of(d, (double)mark->start), width = x_of(d, (double)mark->end) - x;
        /* A hairline parts neighbours, and even the shortest launch stays visible. */
        kg_buf_printf(d->out, "<rect x=\"%.2f\" width=\"%.2f\" height=\"%.1f\"", x,
                      width > 4 ? width - 0.5 : fmax(width, 0.6), height * style->height);
        if (mark->busy < mark->end - mark->start)
            kg_buf_printf(d->out, " fill-opacity=\"%.2f\"",
                          0.3 + 0.7 * (double)mark->busy / (double)(mark->end - mark->start));
        kg_buf_char(d->out, '>');
        draw_tooltip(d, mark);
        kg_buf_lit(d->out, "</rect>\n");
    }
    kg_buf_lit(d->out, "</g>\n");
}

static int panel_height(const kg_panel *panel) {
    return TITLE_HEIGHT + (panel->step_starts.count ? STEP_HEIGHT : 0) +
           LANE_HEIGHT * (int)panel->lanes.count;
}

static void draw_steps(const drawing *d, const kg_panel *panel, int top, int bottom) {
    double free_from = 0;
    for (size_t i = 0; i < panel->step_starts.count; i++) {
        double start = panel->step_starts.items[i], x = x_of(d, start);
        if (!(start >= (double)d->timeline->from) || x < free_from || x > PLOT_RIGHT - 20)
            continue;
        kg_buf_printf(d->out,
                      "<path class=\"step\" d=\"M%.1f %dV%d\"/>"
                      "<text class=\"soft\" x=\"%.1f\" y=\"%d\">step %zu</text>\n",
                      x, top, bottom, x + 4, top + 10, i + 1);
        free_from = x + 70;
    }
}

static void draw_panel(drawing *d, const kg_panel *panel, int top) {
    kg_buf *out = d->out;
    int bottom = top + panel_height(panel), y = bottom - LANE_HEIGHT * (int)panel->lanes.count;
    kg_buf_printf(out, "<rect class=\"page\" y=\"%d\" width=\"%d\" height=\"%d\"/>", top, WIDTH,
                  TITLE_HEIGHT);
    kg_buf_printf(out, "<text x=\"%d\" y=\"%d\">", MARGIN, top + 21);
    kg_html_wrap(out, "<tspan class=\"title\">", kg_str_of(panel->title), "</tspan>");
    kg_html_wrap(out, "<tspan class=\"soft\" dx=\"10\">", kg_panel_summary(&d->arena, d->timeline, panel),
                 "</tspan></text>\n");
    draw_steps(d, panel, top + TITLE_HEIGHT, bottom - LANE_GAP);
    KG_EACH (lane, panel->lanes) {
        kg_buf_printf(
            out,
            "<rect class=\"lane\" x=\"%.0f\" y=\"%d\" width=\"%.0f\" height=\"%d\"/><text x=\"%d\" y=\"%d\"",
            d->left, y, PLOT_RIGHT - d->left, LANE_HEIGHT - LANE_GAP, MARGIN, y + 16);
        kg_html_wrap(out, ">", kg_text_start(kg_lane_label(&d->arena, lane), LABEL_LETTERS), "</text>\n");
        for (int work = 0; work < KG_WORK_COUNT; work++)
            if (lane->tracks[work].count)
                draw_track(d, &lane->tracks[work], &kg_work_styles[work], y);
        y += LANE_HEIGHT;
    }
}

void kg_write_timeline_svg(const kg_timeline *timeline, kg_buf *out) {
    int height = LEGEND_HEIGHT + AXIS_HEIGHT + 8;
    size_t letters = 0;
    drawing d = {timeline, .out = out};
    KG_EACH (panel, timeline->panels) {
        height += panel_height(panel);
        KG_EACH (lane, panel->lanes)
            letters = KG_MAX(letters, kg_text_width(kg_lane_label(&d.arena, lane)));
    }
    d.left = (double)(2 * MARGIN + LETTER_WIDTH * KG_MIN(letters, LABEL_LETTERS));
    d.scale = (PLOT_RIGHT - d.left) / (double)(timeline->end - timeline->from);
    choose_resolution(&d);
    kg_buf_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
        "<title>kerngate timeline</title>\n<style>\n%s</style>\n"
        "<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n",
        WIDTH, height, WIDTH, height, kg_asset_timeline_svg_css);
    draw_legend(&d);
    draw_axis(&d, height);
    int top = LEGEND_HEIGHT;
    KG_EACH (panel, timeline->panels) {
        draw_panel(&d, panel, top);
        top += panel_height(panel);
    }
    kg_buf_lit(out, "</svg>\n");
    KG_FREE(d.joined);
    kg_arena_free(&d.arena);
}
