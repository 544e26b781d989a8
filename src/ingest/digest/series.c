#include "ingest/digest/series.h"

#include <math.h>

#include "base/hash.h"
#include "base/select.h"

uint32_t kg_series_id(kg_series_index *index, kg_profile *profile, const kg_series *like) {
    while (index->of_kernel.count <= like->kernel)
        KG_PUSH(index->of_kernel, 0);
    uint32_t *known = &index->of_kernel.items[like->kernel];
    struct {
        uint32_t kernel, shape, op, phase, module, inputs, site;
    } key = {like->kernel, like->shape, like->op, like->phase, like->module, like->inputs, like->site};
    if (*known >= KG_MAX_KERNEL_SERIES && kg_intern_find(&index->keys, KG_BYTES_OF(key)) == KG_NO_ID)
        key.module = key.inputs = key.site = 0;
    if (*known >= 2 * KG_MAX_KERNEL_SERIES && kg_intern_find(&index->keys, KG_BYTES_OF(key)) == KG_NO_ID)
        key.shape = key.op = 0;
    size_t before = index->keys.keys.count;
    uint32_t id = kg_intern_add(&index->keys, KG_BYTES_OF(key));
    *known += id == before;
    if (id == profile->series.count)
        KG_PUSH(profile->series,
                (kg_series){key.kernel, key.shape, key.op, key.phase, key.module, key.inputs, key.site});
    return id;
}

void kg_series_index_all(kg_series_index *index, const kg_profile *profile) {
    KG_EACH (series, profile->series) {
        uint32_t key[] = {series->kernel, series->shape,  series->op,  series->phase,
                          series->module, series->inputs, series->site};
        while (index->of_kernel.count <= series->kernel)
            KG_PUSH(index->of_kernel, 0);
        index->of_kernel.items[series->kernel]++;
        /* A key's id is its series' id, so a key that a snapshot repeats still takes one. */
        size_t id = index->keys.keys.count;
        if (kg_intern_add(&index->keys, KG_BYTES_OF(key)) != id)
            kg_intern_add(&index->keys, KG_BYTES_OF(id));
    }
}

void kg_series_index_free(kg_series_index *index) {
    kg_intern_free(&index->keys);
    KG_FREE(index->of_kernel);
}

void kg_series_offer_longest(kg_series *series, kg_sample sample) {
    if (series->longest.count < KG_SERIES_EDGE)
        KG_PUSH(series->longest, sample);
    else if (sample.duration <= KG_LAST(series->longest).duration)
        return;
    size_t place = series->longest.count - 1;
    for (; place && series->longest.items[place - 1].duration < sample.duration; place--)
        series->longest.items[place] = series->longest.items[place - 1];
    series->longest.items[place] = sample;
}

/* The place within a stretch is scattered, so that a period in the durations cannot line up with it. */
size_t kg_series_sampled_launch(size_t sample, size_t count) {
    if (count <= KG_SERIES_SAMPLES || sample < KG_SERIES_EDGE)
        return sample;
    uint64_t stretch = sample - KG_SERIES_EDGE, stretches = KG_SERIES_SAMPLES - KG_SERIES_EDGE;
    uint64_t rest = count - KG_SERIES_EDGE;
    uint64_t begin = stretch * rest / stretches, end = (stretch + 1) * rest / stretches;
    return KG_SERIES_EDGE + begin + kg_hash_number(stretch) % (end - begin);
}

void kg_series_take_median(kg_series *series) {
    double values[KG_SERIES_SAMPLES];
    for (size_t i = 0; i < series->samples.count; i++)
        values[i] = (double)series->samples.items[i].duration;
    if (series->samples.count)
        series->median = kg_median(values, series->samples.count);
}

/* Steps nearly always arrive in order, so the search is from the end. */
static kg_cell *cell_of(kg_series *series, uint32_t step) {
    size_t place = series->cells.count;
    while (place && series->cells.items[place - 1].step > step)
        place--;
    if (place && series->cells.items[place - 1].step == step)
        return &series->cells.items[place - 1];
    KG_PUSH(series->cells, (kg_cell){0});
    kg_cell *cell = &series->cells.items[place];
    memmove(cell + 1, cell, (series->cells.count - 1 - place) * sizeof *cell);
    *cell = (kg_cell){step};
    return cell;
}

void kg_series_add_launch(kg_series *series, kg_series_progress *so_far, kg_sample sample, bool has_steps) {
    double duration = (double)sample.duration;
    if (!so_far->seen)
        so_far->origin = series->least = duration;
    if (so_far->seen++ == so_far->next_sampled) {
        KG_PUSH(series->samples, sample);
        if (series->samples.count < KG_SERIES_SAMPLES)
            so_far->next_sampled = kg_series_sampled_launch(series->samples.count, series->calls);
    }
    so_far->total += sample.duration;
    so_far->squares += (duration - so_far->origin) * (duration - so_far->origin);
    series->least = KG_MIN(series->least, duration);
    if (series->longest.count < KG_SERIES_EDGE || sample.duration > KG_LAST(series->longest).duration)
        kg_series_offer_longest(series, sample);
    if (has_steps) {
        kg_cell *cell = cell_of(series, sample.step);
        cell->calls++;
        cell->total += sample.duration;
    }
}

void kg_series_finish(kg_series *series, const kg_series_progress *so_far) {
    if (!series->calls)
        return;
    double calls = (double)series->calls;
    series->total = (double)so_far->total;
    series->most = (double)series->longest.items[0].duration;
    double shift = series->total / calls - so_far->origin;
    series->deviation = calls > 1 ? sqrt(fmax(so_far->squares - calls * shift * shift, 0) / (calls - 1)) : 0;
    kg_series_take_median(series);
}

static double squares_about_mean(const kg_series *series) {
    return series->calls ? series->deviation * series->deviation * (double)(series->calls - 1) : 0;
}

void kg_series_add_figures(kg_series *into, const kg_series *more) {
    into->impossible_calls += more->impossible_calls;
    if (!more->calls) {
        into->total += more->total;
        return;
    }
    double had = (double)into->calls, added = (double)more->calls, both = had + added;
    double gap = into->calls ? more->total / added - into->total / had : 0;
    double squares = squares_about_mean(into) + squares_about_mean(more) + gap * gap * had * added / both;
    into->deviation = both > 1 ? sqrt(squares / (both - 1)) : more->deviation;
    into->median = (into->median * had + more->median * added) / both;
    into->least = into->calls ? KG_MIN(into->least, more->least) : more->least;
    into->most = KG_MAX(into->most, more->most);
    into->calls += more->calls;
    into->total += more->total;
}

/* Deals from both lists in turn, each in proportion to its launches, so that the result stays in launch
 * order and every process's first launches stay at the front. */
static void merge_samples(kg_series *into, const kg_series *more) {
    const kg_series *both[2] = {into, more};
    size_t count = KG_MIN(into->samples.count + more->samples.count, KG_SERIES_SAMPLES);
    if (!more->samples.count)
        return;
    size_t quota[2], taken[2] = {0, 0};
    quota[0] = (size_t)llround((double)count * (double)into->calls / (double)(into->calls + more->calls));
    quota[0] = KG_MIN(quota[0], into->samples.count);
    quota[1] = KG_MIN(count - quota[0], more->samples.count);
    count = quota[0] + quota[1];
    kg_sample *merged = KG_NEW(kg_sample, count);
    for (size_t i = 0; i < count; i++) {
        int from = taken[0] == quota[0] || (taken[1] < quota[1] && taken[1] * quota[0] < taken[0] * quota[1]);
        merged[i] =
            both[from]->samples.items[taken[from]++ * both[from]->samples.count / KG_MAX(quota[from], 1)];
    }
    free(into->samples.items);
    into->samples.items = merged;
    into->samples.count = into->samples.capacity = count;
}

static void merge_cells(kg_series *into, const kg_series *more) {
    kg_series merged = {0};
    size_t next = 0;
    KG_EACH (cell, more->cells) {
        while (next < into->cells.count && into->cells.items[next].step <= cell->step)
            KG_PUSH(merged.cells, into->cells.items[next++]);
        if (!merged.cells.count || KG_LAST(merged.cells).step != cell->step)
            KG_PUSH(merged.cells, (kg_cell){cell->step});
        KG_LAST(merged.cells).calls += cell->calls;
        if (__builtin_add_overflow(KG_LAST(merged.cells).total, cell->total, &KG_LAST(merged.cells).total))
            KG_LAST(merged.cells).total = INT64_MAX;
    }
    while (next < into->cells.count)
        KG_PUSH(merged.cells, into->cells.items[next++]);
    KG_FREE(into->cells);
    into->cells = merged.cells;
}

void kg_series_merge(kg_series *into, const kg_series *more) {
    merge_samples(into, more);
    merge_cells(into, more);
    KG_EACH (sample, more->longest)
        kg_series_offer_longest(into, *sample);
    kg_series_add_figures(into, more);
    kg_series_take_median(into);
}

void kg_series_group_by_kernel(kg_profile *profile) {
    size_t count = profile->series.count;
    uint32_t *next = KG_NEW(uint32_t, profile->catalog.kernels.count + 1);
    uint32_t *moved = KG_NEW(uint32_t, count);
    kg_series *grouped = KG_NEW(kg_series, count);
    KG_EACH (series, profile->series)
        next[series->kernel + 1]++;
    for (size_t kernel = 0; kernel < profile->catalog.kernels.count; kernel++)
        next[kernel + 1] += next[kernel];
    for (size_t id = 0; id < count; id++) {
        moved[id] = next[profile->series.items[id].kernel]++;
        grouped[moved[id]] = profile->series.items[id];
    }
    KG_EACH (id, profile->order)
        *id = moved[*id];
    KG_EACH (launch, profile->collectives)
        launch->series = moved[launch->series];
    free(profile->series.items);
    profile->series.items = grouped;
    profile->series.capacity = count;
    free(moved);
    free(next);
}
