#include <math.h>
#include <stdio.h>

#include "analysis/causes/facts.h"

void kg_add_cause(kg_cause_list *list, const char *kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    KG_PUSH(list->row->causes, (kg_cause){kind, kg_arena_vprintf(list->arena, format, args)});
    va_end(args);
}

kg_shown kg_show_times(double ratio) {
    static const char *const words[] = {"two",   "three", "four", "five", "six",
                                        "seven", "eight", "nine", "ten"};
    kg_shown shown;
    if (ratio >= 2 && ratio <= 10 && ratio == floor(ratio))
        snprintf(shown.text, sizeof shown.text, "%s times", words[(size_t)ratio - 2]);
    else
        snprintf(shown.text, sizeof shown.text,
                 ratio < 10    ? "%.1f times"
                 : ratio < 1e9 ? "%.0f times"
                               : "%.1e times",
                 ratio);
    return shown;
}

kg_shown kg_show_movement(double before, double after) {
    double ratio = after / before;
    kg_shown shown;
    if (before <= 0 || after <= 0)
        snprintf(shown.text, sizeof shown.text, "%s", after > before ? "rose" : "fell");
    else if (ratio >= 2.05)
        snprintf(shown.text, sizeof shown.text, "rose %.32s", kg_show_times(ratio).text);
    else if (ratio >= 1.8)
        snprintf(shown.text, sizeof shown.text, "%s", ratio < 1.98 ? "nearly doubled" : "doubled");
    else /* never "fell 100%" of something that is still there */
        snprintf(shown.text, sizeof shown.text, "%s %.0f%%", ratio > 1 ? "rose" : "fell",
                 fmin(100 * fabs(ratio - 1), 99));
    return shown;
}
