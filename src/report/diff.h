/* The report of `kerngate diff`. */
#ifndef KG_REPORT_DIFF_H
#define KG_REPORT_DIFF_H

#include "analysis/diff.h"
#include "report/report.h"

/* Its subject is a kg_diff. */
extern const kg_report kg_diff_report;

#endif
