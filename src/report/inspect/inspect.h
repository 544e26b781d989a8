#ifndef KG_REPORT_INSPECT_INSPECT_H
#define KG_REPORT_INSPECT_INSPECT_H

#include "analysis/inspect.h"
#include "report/report.h"

/* Of a kg_inspection. */
extern const kg_report kg_inspect_report;

#endif
