/* The report of `kerngate annotate`. */
#ifndef KG_REPORT_ANNOTATE_H
#define KG_REPORT_ANNOTATE_H

#include "analysis/annotate.h"
#include "report/report.h"

/* An instruction stands out above these shares of its function's samples. */
#define KG_HOT_PERCENT 5.0
#define KG_WARM_PERCENT 1.0

/* Its subject is a kg_annotations. */
extern const kg_report kg_annotate_report;

#endif
