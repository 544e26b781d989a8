/* The markup of the zoomable timeline. assets/timeline.js paints its canvases. */
#include <math.h>

#include "base/quantity.h"
#include "report/page/page.h"
#include "report/timeline/payload.h"

#define PAGE_PAYLOAD_BYTES 4600000

static void write_tools(kg_buf *out) {
    kg_buf_lit(out,
               "<div class=\"tools scripted\">"
               "<input type=\"search\" placeholder=\"Highlight by name\" aria-label=\"Highlight by name\">"
               "<button data-key=\"+\" aria-label=\"Zoom in\">+</button>"
               "<button data-key=\"-\" aria-label=\"Zoom out\">&minus;</button>"
               "<button data-key=\"0\">Show all</button><span class=\"soft view\"></span></div>\n"
               "<noscript><p>This timeline needs scripts. <code>kerngate timeline</code> also writes SVG.</p>"
               "</noscript>\n");
}

/* The script takes its styles from here. */
static void write_legend(const kg_timeline *timeline, kg_buf *out) {
    kg_buf_lit(out, "<ul class=\"legend\">");
    for (int work = 0; work < KG_WORK_COUNT; work++) {
        const kg_work_style *style = &kg_work_styles[work];
        kg_buf_printf(out,
                      "<li data-style=\"%s %g %g\"%s>"
                      "<i style=\"background:%s;clip-path:inset(%g%% 0 %g%%)\"></i>%s</li>",
                      style->colour, style->top, style->height, timeline->has_work[work] ? "" : " hidden",
                      style->colour, 100 * style->top, round(100 * (1 - style->top - style->height)),
                      style->label);
    }
    kg_buf_lit(out, "</ul>\n");
}

static void write_panel(const kg_timeline *timeline, const kg_panel *panel, kg_buf *out) {
    kg_arena arena = {0};
    kg_html_wrap(out, "<p class=\"input\"><b>", kg_str_of(panel->title), "</b> ");
    kg_html_wrap(out, "<span class=\"soft\">", kg_panel_summary(&arena, timeline, panel),
                 "</span></p>\n<ul class=\"lanes\">");
    KG_EACH (lane, panel->lanes)
        kg_html_wrap(out, "<li>", kg_lane_label(&arena, lane), "</li>");
    kg_buf_lit(out, "</ul><canvas class=\"panel\" data-steps=\"");
    KG_EACH (start, panel->step_starts)
        kg_buf_printf(out, "%.0f ", isnan(*start) ? -1 : *start);
    kg_buf_lit(out, "\"></canvas>\n");
    kg_arena_free(&arena);
}

void kg_write_timeline_figure(const kg_timeline *timeline, size_t most_bytes, kg_buf *out) {
    kg_buf_printf(out, "<div class=\"timeline\" data-from=\"%lld\" data-end=\"%lld\">\n",
                  (long long)timeline->from, (long long)timeline->end);
    write_tools(out);
    write_legend(timeline, out);
    kg_buf_lit(out, "<div class=\"plot\" tabindex=\"0\" role=\"application\" aria-label=\"Timeline\">\n"
                    "<canvas class=\"axis\"></canvas>\n");
    KG_EACH (panel, timeline->panels)
        write_panel(timeline, panel, out);
    kg_buf_lit(out, "</div>\n<p class=\"readout scripted\" role=\"status\"></p>\n"
                    "<script type=\"application/octet-stream\">");
    kg_coarseness lost = kg_write_timeline_payload(timeline, most_bytes, out);
    kg_buf_lit(
        out,
        "</script>\n<p class=\"hint scripted\">Drag to pan; double-click or Ctrl+wheel to zoom. Keys: + and "
        "&minus; zoom, &larr; and &rarr; pan, 0 shows all, &uarr; and &darr; pick a lane, N and P step "
        "through its launches. Fainter means less busy.");
    if (lost.quantum > 1)
        kg_buf_printf(out, " To keep the file small, times are rounded to %s.",
                      kg_show_time((double)lost.quantum).text);
    if (lost.resolution)
        kg_buf_printf(out, " Launches within %s of each other are joined.",
                      kg_show_time((double)lost.resolution).text);
    kg_buf_lit(out, "</p>\n</div>\n");
}

void kg_write_timeline_html(const kg_timeline *timeline, kg_buf *out) {
    kg_page_open(out, KG_STR("timeline"), (const char *const[]){kg_asset_timeline_css, NULL});
    kg_buf_lit(out, "<section class=\"card\">\n<h1>Timeline</h1>\n");
    kg_write_timeline_figure(timeline, PAGE_PAYLOAD_BYTES, out);
    kg_buf_lit(out, "</section>\n");
    kg_page_close(out, (const char *const[]){kg_asset_timeline_data_js, kg_asset_timeline_js, NULL});
}
