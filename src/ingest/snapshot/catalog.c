#include "ingest/snapshot/catalog.h"

#include <float.h>

#include "base/limits.h"
#include "io/folder.h"

#define MOST_PERCENT 1e6
#define MOST_KERNELS (16 * KG_MAX_KERNELS) /* the ranks of a job may each have their own */

kg_str kg_code_kept_text(kg_coder *coder, kg_str text, kg_arena *arena) {
    text = kg_code_text(coder, text);
    return coder->out ? text : kg_arena_copy(arena, text);
}

static bool starts_a_path(kg_str text, size_t at) {
    return text.data[at] == '/' && (!at || strchr(" ('\"=", text.data[at - 1])) && at + 1 < text.len &&
           !strchr(" /*", text.data[at + 1]);
}

kg_str kg_code_prose(kg_coder *coder, kg_str text) {
    if (!coder->out)
        return kg_code_text(coder, text);
    kg_buf bare = {0};
    for (size_t at = 0; at < text.len; at++) {
        if (starts_a_path(text, at)) {
            kg_str rest = kg_str_slice(text, at, text.len), path = kg_str_split(&rest, ' ');
            at += path.len - kg_file_name(path).len - 1;
        } else {
            kg_buf_char(&bare, text.data[at]);
        }
    }
    kg_code_text(coder, kg_buf_str(&bare));
    kg_buf_free(&bare);
    return text;
}

uint32_t kg_code_id(kg_coder *coder, uint32_t id, size_t count) {
    kg_coder_require(coder, count);
    return (uint32_t)kg_code_number(coder, id, count ? count - 1 : 0);
}

static uint32_t code_u32(kg_coder *coder, uint32_t value) {
    return (uint32_t)kg_code_number(coder, value, UINT32_MAX);
}

static void code_texts(kg_coder *coder, kg_catalog *catalog) {
    size_t count = kg_code_count(coder, catalog->texts.keys.count, KG_NO_ID - 1);
    for (uint32_t id = 1; id <= count && !coder->failed; id++) {
        kg_str text = kg_code_text(coder, kg_text_at(catalog, coder->out ? id : 0));
        kg_coder_require(coder, kg_catalog_text(catalog, text) == id);
    }
}

static void code_shapes(kg_coder *coder, kg_catalog *catalog) {
    size_t count = kg_code_count(coder, catalog->shapes.keys.count, KG_NO_ID - 1);
    for (uint32_t id = 1; id <= count && !coder->failed; id++) {
        kg_shape shape = *kg_shape_at(catalog, coder->out ? id : 0);
        uint32_t *fields[] = {&shape.known,
                              &shape.grid[0],
                              &shape.grid[1],
                              &shape.grid[2],
                              &shape.block[0],
                              &shape.block[1],
                              &shape.block[2],
                              &shape.registers,
                              &shape.accumulator_registers,
                              &shape.scalar_registers,
                              &shape.shared_bytes,
                              &shape.scratch_bytes,
                              &shape.occupancy_percent,
                              &shape.simd_width};
        for (size_t i = 0; i < KG_COUNT(fields); i++)
            *fields[i] = code_u32(coder, *fields[i]);
        shape.bytes = kg_code_number(coder, shape.bytes, UINT64_MAX);
        kg_coder_require(coder, kg_catalog_shape(catalog, &shape) == id);
    }
}

static void code_listing(kg_coder *coder, kg_catalog *catalog, uint32_t kernel) {
    kg_listing listing = catalog->kernels.items[kernel].listing;
    size_t count = kg_code_count(coder, listing.count, SIZE_MAX);
    KG_VEC(kg_instruction) read = {0};
    uint64_t address = 0;
    for (size_t i = 0; i < count && !coder->failed; i++) {
        kg_instruction line = coder->out ? listing.items[i] : (kg_instruction){0};
        line.address = address += kg_code_number(coder, line.address - address, UINT64_MAX);
        line.text = kg_code_text(coder, line.text);
        line.source = kg_code_prose(coder, line.source);
        line.percent = kg_code_real(coder, line.percent, MOST_PERCENT);
        line.classes = code_u32(coder, line.classes);
        if (!coder->out)
            KG_PUSH(read, line);
    }
    if (read.count)
        kg_catalog_set_listing(catalog, kernel, (kg_listing){read.items, read.count});
    KG_FREE(read);
}

static void code_kernels(kg_coder *coder, kg_catalog *catalog) {
    size_t count = kg_code_count(coder, catalog->kernels.count, MOST_KERNELS);
    for (uint32_t id = 0; id < count && !coder->failed; id++) {
        kg_kernel given = coder->out ? catalog->kernels.items[id] : (kg_kernel){0};
        kg_kind kind = kg_code_id(coder, given.kind, KG_KIND_COUNT);
        kg_str name = kg_code_text(coder, given.name);
        kg_coder_require(coder,
                         name.len <= KG_MAX_NAME_BYTES && kg_catalog_kernel(catalog, kind, name) == id);
        if (coder->failed)
            return;
        kg_kernel *kernel = &catalog->kernels.items[id];
        kernel->calls = kg_code_number(coder, kernel->calls, KG_MOST_CODED_CALLS);
        kernel->total = kg_code_change(coder, kernel->total, 0, KG_MAX_TIME_NS);
        kernel->fraction = kg_code_real(coder, kernel->fraction, (double)KG_MOST_CODED_CALLS);
        code_listing(coder, catalog, id);
    }
}

static void code_counters(kg_coder *coder, kg_catalog *catalog) {
    size_t count = kg_code_count(coder, catalog->counters.count, KG_NO_ID - 1);
    for (size_t i = 0; i < count && !coder->failed; i++) {
        kg_counter counter = coder->out ? catalog->counters.items[i] : (kg_counter){0};
        counter.kernel = kg_code_id(coder, counter.kernel, catalog->kernels.count);
        counter.name = kg_code_id(coder, counter.name, catalog->texts.keys.count + 1);
        counter.sum = kg_code_real(coder, counter.sum, DBL_MAX);
        counter.launches = kg_code_number(coder, counter.launches, KG_MOST_CODED_CALLS);
        if (coder->out || coder->failed)
            continue;
        kg_catalog_count(catalog, counter.kernel, kg_text_at(catalog, counter.name), counter.sum,
                         counter.launches);
        kg_coder_require(coder, catalog->counters.count == i + 1);
    }
}

static void code_devices(kg_coder *coder, kg_catalog *catalog) {
    size_t count = kg_code_count(coder, catalog->devices.count, KG_NO_ID - 1);
    for (uint32_t id = 0; id < count; id++) {
        kg_str name = kg_code_text(coder, coder->out ? catalog->devices.items[id].id : KG_STR(""));
        kg_coder_require(coder, kg_catalog_device(catalog, name) == id);
        if (coder->failed)
            return;
        kg_device *device = &catalog->devices.items[id];
        device->model = kg_code_kept_text(coder, device->model, &catalog->arena);
        device->architecture = kg_code_kept_text(coder, device->architecture, &catalog->arena);
        device->compute_units = code_u32(coder, device->compute_units);
        device->dies = code_u32(coder, device->dies);
        device->peak_gflops[KG_VECTOR_FP32] =
            kg_code_real(coder, device->peak_gflops[KG_VECTOR_FP32], DBL_MAX);
        device->peak_gigabytes = kg_code_real(coder, device->peak_gigabytes, DBL_MAX);
        device->used = kg_code_number(coder, device->used, 1);
    }
}

void kg_code_catalog(kg_coder *coder, kg_catalog *catalog) {
    code_texts(coder, catalog);
    code_shapes(coder, catalog);
    code_kernels(coder, catalog);
    code_counters(coder, catalog);
    code_devices(coder, catalog);
}
