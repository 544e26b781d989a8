/* What a waiver accepts. */
#include "analysis/check/judge.h"

bool kg_apply_waiver(const kg_waiver *waiver, double percent, kg_row *row) {
    bool covered = waiver && percent > 0 && percent <= waiver->up_to + KG_ROUNDING;
    if (covered && kg_is_alarm(row->verdict)) {
        row->verdict = KG_WAIVED;
        row->why = (kg_why){KG_REASON_WAIVED, percent, waiver->up_to, waiver->reason};
        row->runs_needed = 0;
    } else if (row->verdict == KG_FAIL) {
        row->waiver_percent = isfinite(percent) ? percent : NAN;
        row->why = waiver ? (kg_why){KG_REASON_OVER_WAIVER, percent, waiver->up_to} : row->why;
    }
    return covered;
}
