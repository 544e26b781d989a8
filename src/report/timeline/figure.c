/* Fills assets/timeline.html, whose canvases assets/timeline.js paints. */
#include <math.h>

#include "report/page/page.h"
#include "report/page/template.h"
#include "report/timeline/payload.h"

#define PAGE_PAYLOAD_BYTES 4600000

extern const char kg_asset_timeline_html[];

/* The script takes its styles from here. */
static void set_legend(json_object *figure, const kg_timeline *timeline) {
    for (int work = 0; work < KG_WORK_COUNT; work++) {
        const kg_work_style *style = &kg_work_styles[work];
        json_object *entry = kg_add_entry(figure, "legend");
        kg_set_word(entry, "label", style->label);
        kg_set_word(entry, "colour", style->colour);
        kg_set_number(entry, "top", style->top);
        kg_set_number(entry, "height", style->height);
        kg_set_number(entry, "above", round(100 * style->top));
        kg_set_number(entry, "below", round(100 * (1 - style->top - style->height)));
        kg_set_flag(entry, "occurs", timeline->has_work[work]);
    }
}

static void set_panel(json_object *entry, const kg_timeline *timeline, const kg_panel *panel) {
    kg_arena arena = {0};
    kg_buf steps = {0};
    kg_set_word(entry, "title", panel->title);
    kg_set_text(entry, "summary", kg_panel_summary(&arena, timeline, panel));
    KG_EACH (lane, panel->lanes)
        kg_set_text(kg_add_entry(entry, "lanes"), "label", kg_lane_label(&arena, lane));
    KG_EACH (start, panel->step_starts)
        kg_buf_printf(&steps, "%.0f ", isnan(*start) ? -1 : *start);
    kg_set_markup(entry, "steps", &steps);
    kg_arena_free(&arena);
}

static json_object *figure_of(const kg_timeline *timeline, size_t most_bytes) {
    json_object *figure = kg_new_object();
    kg_set_number(figure, "from", (double)timeline->from);
    kg_set_number(figure, "end", (double)timeline->end);
    set_legend(figure, timeline);
    KG_EACH (panel, timeline->panels)
        set_panel(kg_add_entry(figure, "panels"), timeline, panel);
    kg_buf payload = {0};
    kg_coarseness lost = kg_write_timeline_payload(timeline, most_bytes, &payload);
    kg_set_markup(figure, "payload", &payload);
    kg_set_shown(figure, "quantum", KG_FIELD_TIME, lost.quantum > 1 ? (double)lost.quantum : NAN);
    kg_set_shown(figure, "resolution", KG_FIELD_TIME, lost.resolution ? (double)lost.resolution : NAN);
    return figure;
}

void kg_write_timeline_figure(const kg_timeline *timeline, size_t most_bytes, kg_buf *out) {
    kg_fill(kg_asset_timeline_html, figure_of(timeline, most_bytes), out);
}

void kg_write_timeline_html(const kg_timeline *timeline, kg_buf *out) {
    json_object *figure = figure_of(timeline, PAGE_PAYLOAD_BYTES);
    kg_set_flag(figure, "alone", true);
    kg_page_open(out, KG_STR("timeline"), (const char *const[]){kg_asset_timeline_css, NULL});
    kg_fill(kg_asset_timeline_html, figure, out);
    kg_page_close(out, (const char *const[]){kg_asset_timeline_data_js, kg_asset_timeline_gestures_js,
                                             kg_asset_timeline_js, NULL});
}
