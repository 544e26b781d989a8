/* The report of `kerngate hotspots`. */
#ifndef KG_REPORT_HOTSPOTS_HOTSPOTS_H
#define KG_REPORT_HOTSPOTS_HOTSPOTS_H

#include "analysis/hotspots.h"
#include "report/report.h"

/* Its subject is a kg_hotspots. */
extern const kg_report kg_hotspots_report;

#endif
