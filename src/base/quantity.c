#include "base/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/str.h"

/* Three significant digits, in the largest of the NULL-terminated units that keeps the value at 1 or more. */
static kg_shown show_scaled(double value, double base, const char *const *units) {
    size_t unit = 0;
    for (; fabs(value) >= base - 0.5 && units[unit + 1]; unit++)
        value /= base;
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    if (unit == 0 && value == floor(value))
        decimals = 0;
    kg_shown shown;
    snprintf(shown.text, sizeof shown.text, fabs(value) < 1e15 ? "%.*f%s" : "%.*e%s", decimals, value + 0.0,
             units[unit]);
    return shown;
}

kg_shown kg_show_time(double ns) {
    return show_scaled(ns, 1000, (const char *const[]){" ns", " us", " ms", " s", NULL});
}

kg_shown kg_show_bytes(double bytes) {
    return show_scaled(bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

kg_shown kg_show_amount(double value) {
    if (value != 0 && fabs(value) < 0.1) {
        kg_shown shown;
        snprintf(shown.text, sizeof shown.text, "%.3g", value);
        return shown;
    }
    return show_scaled(value, 1000, (const char *const[]){"", " k", " M", " G", " T", NULL});
}

kg_shown kg_show_count(uint64_t count) {
    char digits[24];
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
    kg_shown shown = {{0}};
    for (int from = 0, to = 0; from < len; from++) {
        if (from && (len - from) % 3 == 0)
            shown.text[to++] = ',';
        shown.text[to++] = digits[from];
    }
    return shown;
}
