/* The numbers behind the charts, as JSON attributes that assets/charts.js draws. */
#include <math.h>

#include "analysis/runs.h"
#include "model/suite.h"
#include "report/html/sheet.h"

enum { BINS = 48, MOST_RUNS_DRAWN = 8 };

typedef struct {
    double duration, launches; /* that it stands for */
} weighted_sample;

typedef KG_VEC(weighted_sample) sample_list;

static const char *unit_of(const kg_sheet *sheet) {
    return sheet->unit == KG_FIELD_TIME ? "ns" : sheet->unit == KG_FIELD_MILLIONTHS ? "ppm" : "";
}

void kg_add_chart_values(kg_buf *values, const double *numbers, size_t count) {
    kg_buf_add(values, values->len ? KG_STR(",[") : KG_STR("["));
    for (size_t i = 0; i < count; i++)
        kg_buf_printf(values, "%s%.6g", i ? "," : "", numbers[i]);
    kg_buf_char(values, ']');
}

json_object *kg_new_chart(const char *kind, const char *caption, kg_buf *values) {
    json_object *chart = kg_new_object();
    kg_set_word(chart, "kind", kind);
    kg_set_word(chart, "caption", caption);
    kg_set_format(chart, "values", "[%.*s]", KG_FMT(kg_buf_str(values)));
    kg_buf_free(values);
    return chart;
}

static void write_chart(const kg_sheet *sheet, json_object *chart, const char *axis, kg_buf *out) {
    kg_set_word(chart, "unit", unit_of(sheet));
    kg_set_word(chart, "axis", axis);
    kg_fill(kg_asset_report_chart_html, chart, out);
}

static int shortest_first(const void *left, const void *right) {
    const weighted_sample *a = left, *b = right;
    return a->duration != b->duration ? KG_ORDER(a->duration, b->duration)
                                      : KG_ORDER(a->launches, b->launches);
}

/* The first launches and the longest ones are kept outright, so each stands for itself alone. */
static void add_samples(const kg_series *series, sample_list *samples) {
    size_t count = series->samples.count;
    bool thinned = series->calls > count && count > KG_SERIES_EDGE;
    double stride = thinned ? (double)(series->calls - KG_SERIES_EDGE) / (double)(count - KG_SERIES_EDGE) : 1;
    int64_t among_longest = thinned && series->longest.count ? KG_LAST(series->longest).duration : INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (series->samples.items[i].duration <= among_longest)
            KG_PUSH(*samples, (weighted_sample){(double)series->samples.items[i].duration,
                                                i < KG_SERIES_EDGE ? 1 : stride});
    KG_EACH (sample, series->longest)
        if (sample->duration > among_longest)
            KG_PUSH(*samples, (weighted_sample){(double)sample->duration, 1});
}

static sample_list gather_samples(const kg_sheet *sheet, const kg_row *row, int side) {
    sample_list samples = {0};
    kg_series_list list = {0};
    for (size_t run = 0; run < sheet->sides[side].runs->profiles.count; run++) {
        kg_find_row_series(sheet, row, side, run, &list);
        KG_EACH (series, list)
            add_samples(*series, &samples);
    }
    KG_FREE(list);
    KG_SORT(samples, shortest_first);
    return samples;
}

/* The median, then each bin's percentage of the launches. */
static void add_histogram(kg_buf *out, const sample_list *samples, double low, double high,
                          bool logarithmic) {
    double figures[1 + BINS] = {0}, launches = 0, seen = 0;
    KG_EACH (sample, *samples)
        launches += sample->launches;
    KG_EACH (sample, *samples) {
        double at = logarithmic ? log(sample->duration / low) / log(high / low)
                                : (sample->duration - low) / (high - low);
        figures[1 + (int)fmin(BINS - 1, fmax(0, at * BINS))] += 100 * sample->launches / launches;
        if (seen <= launches / 2)
            figures[0] = seen == launches / 2 ? (figures[0] + sample->duration) / 2 : sample->duration;
        seen += sample->launches;
    }
    kg_add_chart_values(out, figures, samples->count ? KG_COUNT(figures) : 0);
}

static void write_distribution(const kg_sheet *sheet, const kg_row *row, kg_buf *out) {
    sample_list sides[KG_SIDES];
    double low = INFINITY, high = 0;
    for (int side = 0; side < KG_SIDES; side++) {
        sides[side] = gather_samples(sheet, row, side);
        if (sides[side].count) {
            low = fmin(low, sides[side].items[0].duration);
            high = fmax(high, KG_LAST(sides[side]).duration);
        }
    }
    if (high > 0) {
        bool logarithmic = low > 0 && high > 8 * low;
        double margin = fmax((high - low) / 20, high / 12 - (high - low) / 2);
        low = logarithmic ? low / 1.1 : fmax(0, low - margin);
        high = logarithmic ? high * 1.1 : high + margin;
        kg_buf values = {0};
        kg_add_chart_values(&values, (double[]){low, high, logarithmic}, 3);
        for (int side = 0; side < KG_SIDES; side++)
            add_histogram(&values, &sides[side], low, high, logarithmic);
        const char *caption = logarithmic ? "Time of one call, on a log scale" : "Time of one call";
        write_chart(sheet, kg_new_chart("histogram", caption, &values), NULL, out);
    }
    for (int side = 0; side < KG_SIDES; side++)
        KG_FREE(sides[side]);
}

/* A line is its side, the position of its last value, and its values. */
static void add_line(kg_buf *out, int side, double last_position, const kg_doubles *values) {
    kg_doubles line = {0};
    KG_PUSH(line, side);
    KG_PUSH(line, last_position);
    KG_EACH (value, *values)
        KG_PUSH(line, *value);
    kg_add_chart_values(out, line.items, line.count);
    KG_FREE(line);
}

/* Each of these fills in one run's values, and returns the position of the last. */
typedef double line_maker(const kg_profile *profile, const kg_series_list *list, kg_doubles *values);

static double divide_by_steps(const kg_profile *profile, kg_doubles *values) {
    double steps = 0;
    for (size_t i = 0; i < values->count; i++) {
        double pooled = (double)KG_MAX(profile->steps.items[i].count, 1);
        values->items[i] /= pooled;
        steps += pooled;
    }
    return steps;
}

static double time_by_step(const kg_profile *profile, const kg_series_list *list, kg_doubles *values) {
    while (list->count && values->count < profile->steps.count)
        KG_PUSH(*values, 0);
    KG_EACH (series, *list)
        KG_EACH (cell, (*series)->cells)
            if (cell->step && cell->step <= values->count)
                values->items[cell->step - 1] += (double)cell->total;
    return divide_by_steps(profile, values);
}

static double wall_by_step(const kg_profile *profile, const kg_series_list *list, kg_doubles *values) {
    (void)list;
    KG_EACH (step, profile->steps)
        KG_PUSH(*values, (double)step->wall);
    return divide_by_steps(profile, values);
}

static double time_by_launch(const kg_profile *profile, const kg_series_list *list, kg_doubles *values) {
    (void)profile;
    const kg_series *heaviest = NULL;
    KG_EACH (series, *list)
        if (!heaviest || (*series)->total > heaviest->total)
            heaviest = *series;
    if (!heaviest)
        return 0;
    KG_EACH (sample, heaviest->samples)
        KG_PUSH(*values, (double)sample->duration);
    return (double)heaviest->calls;
}

/* Returns whether any line has something to show. */
static bool write_lines(const kg_sheet *sheet, const kg_row *row, line_maker *make, const char *caption,
                        const char *axis, kg_buf *out) {
    kg_buf lines = {0};
    bool shows = false;
    kg_series_list list = {0};
    kg_doubles values = {0};
    for (int side = 0; side < KG_SIDES; side++) {
        const kg_runs *runs = sheet->sides[side].runs;
        for (size_t run = 0; run < KG_MIN(runs->profiles.count, MOST_RUNS_DRAWN); run++) {
            values.count = 0;
            kg_find_row_series(sheet, row, side, run, &list);
            double last = make(runs->profiles.items[run], &list, &values);
            if (values.count)
                add_line(&lines, side, last, &values);
            KG_EACH (value, values)
                shows |= *value > 0 && values.count > 1;
        }
    }
    if (shows)
        write_chart(sheet, kg_new_chart("lines", caption, &lines), axis, out);
    kg_buf_free(&lines);
    KG_FREE(list);
    KG_FREE(values);
    return shows;
}

/* With neither steps nor launches, repeat runs still show the scatter. */
static void write_runs(const kg_sheet *sheet, const kg_row *row, kg_buf *out) {
    if (sheet->sides[KG_BASELINE].runs->profiles.count + sheet->sides[KG_CANDIDATE].runs->profiles.count ==
        KG_SIDES)
        return;
    kg_buf lines = {0};
    for (int side = 0; side < KG_SIDES; side++) {
        kg_doubles totals = {0};
        KG_EACH (profile, sheet->sides[side].runs->profiles) {
            KG_PUSH(totals, 0);
            KG_EACH (name, row->sides[side].names) {
                const kg_kernel *kernel = kg_kernel_named(*profile, row->kind, *name);
                if (kernel)
                    KG_LAST(totals) += (double)kernel->total + kernel->fraction;
            }
        }
        add_line(&lines, side, (double)totals.count, &totals);
        KG_FREE(totals);
    }
    write_chart(sheet, kg_new_chart("lines", "Total in each run", &lines), "run", out);
}

void kg_write_row_charts(const kg_sheet *sheet, const kg_row *row, kg_buf *out) {
    for (int side = 0; side < KG_SIDES && row->metric.of_suite; side++)
        if (!kg_same_metric(&row->metric, &kg_origin_of(sheet->sides[side].runs)->metric))
            return; /* the charts are of the series, which a further metric lacks */
    write_distribution(sheet, row, out);
    if (!write_lines(sheet, row, time_by_step, "Time in each step", "step", out) &&
        !write_lines(sheet, row, time_by_launch, "Calls of its main launch shape, in order", "call", out))
        write_runs(sheet, row, out);
}

void kg_write_step_chart(const kg_sheet *sheet, kg_buf *out) {
    write_lines(sheet, &(kg_row){0}, wall_by_step, "Wall time of each step", "step", out);
}
