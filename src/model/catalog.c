#include "model/catalog.h"

#include <math.h>

static const kg_shape unknown_shape;

uint32_t kg_catalog_kernel(kg_catalog *catalog, kg_kind kind, kg_str name) {
    uint32_t named = kg_intern_add(&catalog->kernel_names[kind], name);
    if (named == catalog->kernel_ids[kind].count) {
        KG_PUSH(catalog->kernel_ids[kind], (uint32_t)catalog->kernels.count);
        KG_PUSH(catalog->kernels, (kg_kernel){KG_LAST(catalog->kernel_names[kind].keys), kind});
    }
    return catalog->kernel_ids[kind].items[named];
}

uint32_t kg_catalog_find_kernel(const kg_catalog *catalog, kg_kind kind, kg_str name) {
    uint32_t named = kg_intern_find(&catalog->kernel_names[kind], name);
    return named == KG_NO_ID ? KG_NO_ID : catalog->kernel_ids[kind].items[named];
}

uint32_t kg_catalog_text(kg_catalog *catalog, kg_str text) {
    return text.len ? kg_intern_add(&catalog->texts, text) + 1 : 0;
}

kg_str kg_text_at(const kg_catalog *catalog, uint32_t id) {
    return id ? catalog->texts.keys.items[id - 1] : KG_STR("");
}

uint32_t kg_catalog_shape(kg_catalog *catalog, const kg_shape *shape) {
    return shape->known ? kg_intern_add(&catalog->shapes, KG_BYTES_OF(*shape)) + 1 : 0;
}

const kg_shape *kg_shape_at(const kg_catalog *catalog, uint32_t id) {
    return id ? (const void *)catalog->shapes.keys.items[id - 1].data : &unknown_shape;
}

uint32_t kg_catalog_device(kg_catalog *catalog, kg_str id) {
    uint32_t device = kg_intern_add(&catalog->device_ids, id);
    if (device == catalog->devices.count)
        KG_PUSH(catalog->devices, (kg_device){.id = KG_LAST(catalog->device_ids.keys)});
    return device;
}

void kg_catalog_count(kg_catalog *catalog, uint32_t kernel, kg_str counter, double sum, uint64_t launches) {
    uint32_t key[2] = {kernel, kg_catalog_text(catalog, counter)};
    uint32_t id = kg_intern_add(&catalog->counter_ids, KG_BYTES_OF(key));
    if (id == catalog->counters.count)
        KG_PUSH(catalog->counters, (kg_counter){key[0], key[1]});
    catalog->counters.items[id].sum += sum;
    catalog->counters.items[id].launches += launches;
}

uint32_t kg_catalog_metric(kg_catalog *catalog, const kg_metric *metric) {
    uint32_t key[2] = {kg_catalog_text(catalog, metric->name), kg_catalog_text(catalog, metric->unit)};
    uint32_t id = kg_intern_add(&catalog->metric_ids, KG_BYTES_OF(key));
    if (id == catalog->metrics.count) {
        KG_PUSH(catalog->metrics, *metric);
        KG_LAST(catalog->metrics).name = kg_text_at(catalog, key[0]);
        KG_LAST(catalog->metrics).unit = kg_text_at(catalog, key[1]);
    }
    return id;
}

static bool find_text(const kg_catalog *catalog, kg_str text, uint32_t *id) {
    *id = text.len ? kg_intern_find(&catalog->texts, text) + 1 : 0;
    return *id || !text.len;
}

uint32_t kg_catalog_find_metric(const kg_catalog *catalog, const kg_metric *metric) {
    uint32_t key[2] = {0, 0};
    bool known = find_text(catalog, metric->name, &key[0]) && find_text(catalog, metric->unit, &key[1]);
    return known ? kg_intern_find(&catalog->metric_ids, KG_BYTES_OF(key)) : KG_NO_ID;
}

static double squared_deviations(const kg_figure *figure, double around) {
    double count = (double)figure->count, offset = figure->mean - around;
    return (count - 1) * figure->deviation * figure->deviation + count * offset * offset;
}

void kg_catalog_add_figure(kg_catalog *catalog, kg_figure figure) {
    figure.count = KG_MAX(figure.count, 1);
    uint32_t key[2] = {figure.kernel, figure.metric};
    uint32_t id = kg_intern_add(&catalog->figure_ids, KG_BYTES_OF(key));
    if (id == catalog->figures.count) {
        KG_PUSH(catalog->figures, figure);
        return;
    }
    kg_figure *pooled = &catalog->figures.items[id];
    double count = (double)(pooled->count + figure.count);
    double mean = pooled->mean + (figure.mean - pooled->mean) * (double)figure.count / count;
    pooled->deviation =
        sqrt((squared_deviations(pooled, mean) + squared_deviations(&figure, mean)) / (count - 1));
    pooled->mean = mean;
    pooled->count += figure.count;
}

const kg_figure *kg_catalog_find_figure(const kg_catalog *catalog, uint32_t kernel, uint32_t metric) {
    uint32_t key[2] = {kernel, metric};
    uint32_t id = kg_intern_find(&catalog->figure_ids, KG_BYTES_OF(key));
    return id == KG_NO_ID ? NULL : &catalog->figures.items[id];
}

void kg_catalog_set_listing(kg_catalog *catalog, uint32_t kernel, kg_listing listing) {
    kg_instruction *copies = KG_ARENA_NEW(&catalog->arena, kg_instruction, listing.count);
    for (size_t i = 0; i < listing.count; i++) {
        copies[i] = listing.items[i];
        copies[i].text = kg_arena_copy(&catalog->arena, copies[i].text);
        copies[i].source = kg_arena_copy(&catalog->arena, copies[i].source);
    }
    catalog->kernels.items[kernel].listing = (kg_listing){copies, listing.count};
}

bool kg_catalog_has(const kg_catalog *catalog, kg_kind kind) {
    KG_EACH (id, catalog->kernel_ids[kind])
        if (catalog->kernels.items[*id].calls)
            return true;
    return false;
}

static uint32_t merge_kernel(kg_catalog *into, const kg_kernel *from) {
    uint32_t id = kg_catalog_kernel(into, from->kind, from->name);
    kg_kernel *kernel = &into->kernels.items[id];
    kg_kernel_add(kernel, from->calls, from->total);
    kernel->fraction += from->fraction;
    kernel->collective |= from->collective;
    if (from->listing.count && !kernel->listing.count)
        kg_catalog_set_listing(into, id, from->listing);
    return id;
}

static uint32_t merge_device(kg_catalog *into, const kg_device *from) {
    uint32_t id = kg_catalog_device(into, from->id);
    kg_device *device = &into->devices.items[id];
    if (!device->model.len)
        device->model = kg_arena_copy(&into->arena, from->model);
    if (!device->architecture.len)
        device->architecture = kg_arena_copy(&into->arena, from->architecture);
    device->compute_units = KG_MAX(device->compute_units, from->compute_units);
    device->dies = KG_MAX(device->dies, from->dies);
    for (size_t kind = 0; kind < KG_ARITHMETIC_COUNT; kind++)
        device->peak_gflops[kind] = KG_MAX(device->peak_gflops[kind], from->peak_gflops[kind]);
    device->peak_gigabytes = KG_MAX(device->peak_gigabytes, from->peak_gigabytes);
    device->used |= from->used;
    return id;
}

void kg_catalog_merge(kg_catalog *into, const kg_catalog *from, kg_id_map *map) {
    *map = (kg_id_map){0};
    KG_EACH (kernel, from->kernels)
        KG_PUSH(map->kernels, merge_kernel(into, kernel));
    for (uint32_t id = 0; id <= from->texts.keys.count; id++)
        KG_PUSH(map->texts, kg_catalog_text(into, kg_text_at(from, id)));
    for (uint32_t id = 0; id <= from->shapes.keys.count; id++)
        KG_PUSH(map->shapes, kg_catalog_shape(into, kg_shape_at(from, id)));
    KG_EACH (device, from->devices)
        KG_PUSH(map->devices, merge_device(into, device));
    for (size_t i = 0; map->kernels.count && i < from->counters.count; i++) {
        const kg_counter *counter = &from->counters.items[i];
        kg_catalog_count(into, map->kernels.items[counter->kernel], kg_text_at(from, counter->name),
                         counter->sum, counter->launches);
    }
    KG_EACH (figure, from->figures) {
        kg_figure moved = *figure;
        moved.kernel = figure->kernel < map->kernels.count ? map->kernels.items[figure->kernel] : KG_NO_ID;
        moved.metric = kg_catalog_metric(into, &from->metrics.items[figure->metric]);
        kg_catalog_add_figure(into, moved);
    }
}

void kg_id_map_free(kg_id_map *map) {
    KG_FREE(map->kernels);
    KG_FREE(map->texts);
    KG_FREE(map->shapes);
    KG_FREE(map->devices);
}

void kg_catalog_free(kg_catalog *catalog) {
    KG_FREE(catalog->kernels);
    KG_FREE(catalog->counters);
    KG_FREE(catalog->devices);
    KG_FREE(catalog->metrics);
    KG_FREE(catalog->figures);
    kg_intern_free(&catalog->metric_ids);
    kg_intern_free(&catalog->figure_ids);
    kg_intern_free(&catalog->texts);
    kg_intern_free(&catalog->shapes);
    kg_intern_free(&catalog->counter_ids);
    kg_intern_free(&catalog->device_ids);
    for (size_t kind = 0; kind < KG_KIND_COUNT; kind++) {
        kg_intern_free(&catalog->kernel_names[kind]);
        KG_FREE(catalog->kernel_ids[kind]);
    }
    kg_arena_free(&catalog->arena);
}
