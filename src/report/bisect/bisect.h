#ifndef KG_REPORT_BISECT_BISECT_H
#define KG_REPORT_BISECT_BISECT_H

#include "report/report.h"

/* Its subject is a kg_bisection. */
extern const kg_report kg_bisect_report;

#endif
