/* A timeline as SVG, or as a page that zooms. */
#ifndef KG_REPORT_TIMELINE_TIMELINE_H
#define KG_REPORT_TIMELINE_TIMELINE_H

#include "analysis/timeline.h"
#include "base/buffer.h"

/* Each kind of work has its own band of the lane as well as its own colour. */
typedef struct {
    const char *label, *colour;
    double top, height; /* as shares of the lane */
} kg_work_style;

extern const kg_work_style kg_work_styles[KG_WORK_COUNT];

/* Such as "rank 1, GPU 0, stream 7". */
kg_str kg_lane_label(kg_arena *arena, const kg_timeline_lane *lane);
/* Such as "120 launches in 4 ms". */
kg_str kg_panel_summary(kg_arena *arena, const kg_timeline *timeline, const kg_panel *panel);

void kg_write_timeline_svg(const kg_timeline *timeline, kg_buf *out);
void kg_write_timeline_html(const kg_timeline *timeline, kg_buf *out);
/* The zoomable figure alone, for a page that holds the assets. Its launches take about `most_bytes`. */
void kg_write_timeline_figure(const kg_timeline *timeline, size_t most_bytes, kg_buf *out);
extern const char kg_asset_timeline_css[], kg_asset_timeline_js[], kg_asset_timeline_data_js[],
    kg_asset_timeline_gestures_js[];

#endif
