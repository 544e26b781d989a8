/* The reports of a trend. */
#ifndef KG_REPORT_TREND_TREND_H
#define KG_REPORT_TREND_TREND_H

#include "analysis/trend/trend.h"
#include "report/report.h"

typedef struct {
    const kg_trend *trend;
    bool judged;               /* its verdict was asked for */
    const char *commit_prefix; /* of a commit's web address; may be NULL */
} kg_trend_view;

/* Its subject is a kg_trend_view. */
extern const kg_report kg_trend_report;

void kg_write_trend_json(const void *view, kg_buf *out);
void kg_write_trend_page(const void *view, kg_buf *out);

#endif
