#include "base/day.h"

#include <time.h>

static kg_shown show(int64_t seconds, const char *format) {
    kg_shown shown = {{0}};
    time_t time = (time_t)seconds;
    struct tm date;
    if (seconds && gmtime_r(&time, &date))
        strftime(shown.text, sizeof shown.text, format, &date);
    return shown;
}

kg_shown kg_show_day(int64_t time, bool with_year) {
    return show(time, with_year ? "%-d %B %Y" : "%-d %B");
}

kg_shown kg_show_instant(int64_t time) {
    return show(time, "%Y-%m-%dT%H:%M:%SZ");
}

int kg_today(void) {
    time_t now = time(NULL);
    struct tm date = {0};
    gmtime_r(&now, &date);
    return (date.tm_year + 1900) * 10000 + (date.tm_mon + 1) * 100 + date.tm_mday;
}
