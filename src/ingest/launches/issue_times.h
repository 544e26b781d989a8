/* When the host issued each launch. The device lags the host, often by more than a step. */
#ifndef KG_INGEST_LAUNCHES_ISSUE_TIMES_H
#define KG_INGEST_LAUNCHES_ISSUE_TIMES_H

#include "ingest/launches/order.h"

/* Turns the launches by start into the launches in launch order, each with the time of its issue. */
void kg_order_by_issue(const kg_trace *trace, kg_timed *order);

#endif
