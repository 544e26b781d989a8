#include "model/counters.h"

#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "model/counter_facts.h"

/* One run's counters, chained by kernel. A link is 1 + an index, and 0 ends the chain. */
typedef struct {
    uint32_t *first, *next;
} chains;

struct kg_counter_index {
    const kg_runs *runs;
    chains *of_run;
    kg_arena arena;
};

kg_counter_index *kg_counter_index_new(const kg_runs *runs) {
    kg_counter_index *index = KG_NEW(kg_counter_index, 1);
    index->runs = runs;
    index->of_run = KG_ARENA_NEW(&index->arena, chains, runs->profiles.count);
    for (size_t run = 0; run < runs->profiles.count; run++) {
        const kg_catalog *catalog = &runs->profiles.items[run]->catalog;
        chains *links = &index->of_run[run];
        links->first = KG_ARENA_NEW(&index->arena, uint32_t, catalog->kernels.count);
        links->next = KG_ARENA_NEW(&index->arena, uint32_t, catalog->counters.count);
        for (uint32_t link = (uint32_t)catalog->counters.count; link; link--) {
            uint32_t *first = &links->first[catalog->counters.items[link - 1].kernel];
            links->next[link - 1] = *first;
            *first = link;
        }
    }
    return index;
}

void kg_counter_index_free(kg_counter_index *index) {
    if (index)
        kg_arena_free(&index->arena);
    free(index);
}

typedef struct {
    double sum, launches;
} tally;

typedef struct {
    kg_intern names;
    KG_VEC(tally) tallies;
} counter_sums;

static void add_to_sums(counter_sums *sums, kg_str name, const kg_counter *counter) {
    if (!counter->launches || !isfinite(counter->sum))
        return;
    uint32_t id = kg_intern_add(&sums->names, name);
    if (id >= sums->tallies.count)
        KG_PUSH(sums->tallies, (tally){0});
    sums->tallies.items[id].sum += counter->sum;
    sums->tallies.items[id].launches += (double)counter->launches;
}

static kg_counter_value *add_reading(kg_readings *readings, kg_counter_value reading) {
    uint32_t id = kg_intern_add(&readings->names, reading.name);
    if (id >= readings->count) {
        reading.name = readings->names.keys.items[id];
        if (!reading.derived)
            reading.label = reading.name;
        KG_PUSH(*readings, reading);
    }
    return &readings->items[id];
}

static void add_means(kg_readings *raw, const counter_sums *sums) {
    kg_buf whole = {0};
    for (size_t i = 0; i < sums->tallies.count; i++) {
        kg_str name = sums->names.keys.items[i];
        size_t bracket = kg_str_find(name, "[");
        if (kg_str_ends(name, "]") && bracket != KG_NOT_FOUND && kg_is_digit(name.data[bracket + 1])) {
            kg_buf_set_len(&whole, 0);
            kg_buf_printf(&whole, "%.*s_sum", KG_FMT(kg_str_slice(name, 0, bracket)));
            name = kg_buf_str(&whole);
            if (kg_intern_find(&sums->names, name) != KG_NO_ID)
                continue;
        }
        add_reading(raw, (kg_counter_value){.name = name})->value +=
            sums->tallies.items[i].sum / sums->tallies.items[i].launches;
    }
    kg_buf_free(&whole);
}

static const kg_device *device_of(const kg_catalog *catalog) {
    const kg_device *described = NULL;
    KG_EACH (device, catalog->devices)
        if ((device->compute_units || device->peak_gigabytes > 0) &&
            (!described || (device->used && !described->used)))
            described = device;
    return described;
}

static kg_readings derived_first(const kg_readings *raw) {
    kg_readings all = {.launch_ns = raw->launch_ns, .device = raw->device, .roof = raw->roof};
    for (kg_derived which = 0; which < KG_DERIVED_COUNT; which++) {
        all.derived[which] = raw->derived[which];
        if (!isnan(raw->derived[which]))
            add_reading(&all, kg_describe_derived(which))->value = raw->derived[which];
    }
    KG_EACH (reading, *raw) {
        kg_counter_value described = kg_describe_counter(reading->name);
        described.value = reading->value;
        described.consumed = reading->consumed;
        add_reading(&all, described);
    }
    return all;
}

kg_readings kg_read_counters(const kg_counter_index *index, kg_kind kind, const kg_str *names, size_t count) {
    counter_sums sums = {0};
    kg_readings raw = {0};
    tally time = {0};
    for (size_t run = 0; run < index->runs->profiles.count; run++) {
        const kg_catalog *catalog = &index->runs->profiles.items[run]->catalog;
        const chains *links = &index->of_run[run];
        if (!raw.device)
            raw.device = device_of(catalog);
        for (size_t i = 0; i < count; i++) {
            uint32_t kernel = kg_catalog_find_kernel(catalog, kind, names[i]);
            if (kernel == KG_NO_ID)
                continue;
            time.sum += (double)catalog->kernels.items[kernel].total;
            time.launches += (double)catalog->kernels.items[kernel].calls;
            for (uint32_t link = links->first[kernel]; link; link = links->next[link - 1]) {
                const kg_counter *counter = &catalog->counters.items[link - 1];
                add_to_sums(&sums, kg_text_at(catalog, counter->name), counter);
            }
        }
    }
    raw.launch_ns = time.sum > 0 && time.launches > 0 ? time.sum / time.launches : NAN;
    add_means(&raw, &sums);
    for (size_t i = 0; i < KG_DERIVED_COUNT; i++)
        raw.derived[i] = NAN;
    if (raw.count)
        kg_derive_counters(&raw);
    kg_readings all = derived_first(&raw);
    kg_readings_free(&raw);
    kg_intern_free(&sums.names);
    KG_FREE(sums.tallies);
    return all;
}

const kg_counter_value *kg_find_reading(const kg_readings *readings, kg_str name) {
    uint32_t id = kg_intern_find(&readings->names, name);
    return id == KG_NO_ID ? NULL : &readings->items[id];
}

void kg_readings_free(kg_readings *readings) {
    KG_FREE(*readings);
    kg_intern_free(&readings->names);
}

kg_shown kg_show_reading(const kg_counter_value *reading) {
    if (reading->unit == KG_IN_BYTES)
        return kg_show_bytes(reading->value);
    kg_shown shown = kg_show_amount(reading->value);
    if (reading->unit == KG_IN_PERCENT)
        snprintf(shown.text, sizeof shown.text, "%.1f%%", reading->value);
    else if (reading->unit == KG_IN_BYTES_A_SECOND)
        snprintf(shown.text, sizeof shown.text, reading->value < 1e11 ? "%.3g GB/s" : "%.0f GB/s",
                 reading->value / 1e9);
    return shown;
}
