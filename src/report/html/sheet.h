/* One workload's part of the page, and the writers of its sections. */
#ifndef KG_REPORT_HTML_SHEET_H
#define KG_REPORT_HTML_SHEET_H

#include "analysis/timeline.h"
#include "model/counters.h"
#include "report/check/parts.h"
#include "report/hotspots/depth.h"
#include "report/page/page.h"
#include "report/page/template.h"
#include "report/view.h"

/* Over all workloads. The JSON and CSV reports hold every row. */
#define KG_MAX_HTML_ROWS 3000

typedef struct {
    const kg_row *row;
    kg_str short_name, label; /* for the table, and for beside a bar */
} kg_sheet_row;

typedef struct {
    const kg_runs *runs;
    kg_counter_index *counters;
    kg_hotspots hotspots[KG_KIND_COUNT]; /* these two are filled on first use */
    kg_depth *depths[KG_KIND_COUNT];
    uint32_t **first_series; /* by run, then by kernel and one past the last */
} kg_sheet_side;

typedef struct {
    const kg_workload *workload;
    size_t number; /* keeps element ids apart */
    bool is_alone, is_sampled;
    size_t top;
    kg_field_type unit;
    const char *noun;
    KG_VEC(kg_sheet_row) rows; /* the worst and the hottest, worst first */
    kg_sheet_side sides[KG_SIDES];
    kg_timeline timeline;
    kg_arena arena;
} kg_sheet;

extern const char *const kg_side_titles[KG_SIDES];

kg_sheet kg_sheet_of(const kg_result *result, size_t number);
void kg_sheet_free(kg_sheet *sheet);

/* These set "id", the row's element, and "link", a link to it. */
void kg_set_row_id(json_object *into, const kg_sheet *sheet, const kg_sheet_row *entry);
void kg_set_row_link(json_object *into, const kg_sheet *sheet, const kg_sheet_row *entry, kg_str label);
/* Zero for a side that lacks the row. */
double kg_judged(const kg_row *row, int side);

/* The series of a row in one run. */
typedef KG_VEC(const kg_series *) kg_series_list;
void kg_find_row_series(const kg_sheet *sheet, const kg_row *row, int side, size_t run, kg_series_list *list);

/* Each sets its keys of assets/report-workload.html. */
void kg_set_waterfall(json_object *part, const kg_sheet *sheet);
void kg_set_hotspot_bars(json_object *part, const kg_sheet *sheet);
void kg_set_rows(json_object *part, kg_sheet *sheet, size_t most_detail_bytes);
void kg_set_tree(json_object *part, kg_sheet *sheet);
void kg_set_roofline(json_object *part, const kg_sheet *sheet);
/* And these, of assets/report-row.html. Without `in_depth`, only the reasons and the names. */
void kg_set_row_detail(json_object *data, kg_sheet *sheet, const kg_row *row, bool in_depth);
void kg_set_listings(json_object *data, const kg_sheet *sheet, const kg_row *row);
void kg_set_gpu_listings(json_object *data, const kg_row *row);

/* What assets/charts.js draws. `values` is a list of lists of numbers, and is left empty. */
json_object *kg_new_chart(const char *kind, const char *caption, kg_buf *values);
void kg_add_chart_values(kg_buf *values, const double *numbers, size_t count);
extern const char kg_asset_report_chart_html[];
void kg_write_row_charts(const kg_sheet *sheet, const kg_row *row, kg_buf *out);
void kg_write_step_chart(const kg_sheet *sheet, kg_buf *out);

void kg_write_html_block(const kg_block *block, kg_buf *out);
/* Writes every block, and leaves the document empty. */
void kg_flush_html_blocks(kg_document *document, kg_buf *out);
void kg_set_blocks(json_object *into, const char *key, kg_document *document);
void kg_write_html_table(const kg_table *table, size_t most_rows, kg_buf *out);

#endif
