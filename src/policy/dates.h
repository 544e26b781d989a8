/* Dates, as people write them. */
#ifndef KG_POLICY_DATES_H
#define KG_POLICY_DATES_H

#include "base/str.h"

/* Each as 20270301. With two, the text is ambiguous, as 03/01/2027 is. */
typedef struct {
    int days[2];
    size_t count;
} kg_dates;

kg_dates kg_dates_meant_by(kg_str text);

#endif
