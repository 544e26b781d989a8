/* Dates, in UTC. A time is in seconds since 1970, and 0 is an unknown one, which is shown as nothing. */
#ifndef KG_BASE_DAY_H
#define KG_BASE_DAY_H

#include <stdbool.h>

#include "base/quantity.h"

kg_shown kg_show_day(int64_t time, bool with_year); /* 3 March 2027 */
kg_shown kg_show_instant(int64_t time);             /* 2027-03-03T09:30:00Z */
int kg_today(void);                                 /* 20270303 */

#endif
