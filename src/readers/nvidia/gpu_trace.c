#include "readers/nvidia/gpu_trace.h"

#include "model/device_model.h"
#include "readers/tabular/values.h"

kg_status kg_read_cuda_times(kg_tabular *table, kg_launch *launch, kg_error *err) {
    *launch = (kg_launch){0};
    kg_table_integer(table, KG_CUDA_CORRELATION, &launch->correlation);
    KG_TRY(kg_table_time(table, KG_CUDA_START, KG_STR(""), &launch->start, err));
    return kg_table_duration(table, KG_CUDA_DURATION, KG_STR(""), &launch->duration, err);
}

static bool read_sizes(kg_tabular *table, int field, uint32_t sizes[3]) {
    if (!kg_table_has(table, field + 1))
        return kg_parse_triple(kg_table_text(table, field), sizes);
    return kg_table_size(table, field, &sizes[0]) && kg_table_size(table, field + 1, &sizes[1]) &&
           kg_table_size(table, field + 2, &sizes[2]);
}

static kg_shape read_kernel_shape(kg_tabular *table, double kilo) {
    kg_shape shape = {.known = KG_HAS_GRID};
    uint64_t fixed = 0, dynamic = 0;
    if (!read_sizes(table, KG_CUDA_GRID, shape.grid) || !read_sizes(table, KG_CUDA_BLOCK, shape.block))
        shape = (kg_shape){0};
    shape.known |= kg_table_size(table, KG_CUDA_REGISTERS, &shape.registers) ? KG_HAS_REGISTERS : 0;
    if (kg_table_bytes(table, KG_CUDA_STATIC_SHARED, kilo, &fixed)) {
        kg_table_bytes(table, KG_CUDA_DYNAMIC_SHARED, kilo, &dynamic);
        shape.shared_bytes = (uint32_t)KG_MIN(fixed + dynamic, UINT32_MAX);
        shape.known |= KG_HAS_SHARED;
    }
    return shape;
}

/* A device reads "Tesla T4 (0)". nvprof's text cuts it at 15 characters, which can take the number and the
 * end of the model; dots then mark the model as cut. */
static uint32_t read_lane(kg_tabular *table) {
    kg_str device = kg_table_text(table, KG_CUDA_DEVICE), id = device, model = device;
    if (kg_is_missing(device))
        return 0;
    const char *open = kg_str_ends(device, ")") ? kg_str_last(device, '(') : NULL;
    if (open) {
        id = kg_str_between(open + 1, device.data + device.len - 1);
        model = kg_str_trim(kg_str_between(device.data, open));
    }
    kg_catalog *catalog = &table->to->catalog;
    size_t known = catalog->devices.count;
    uint32_t lane = kg_table_lane(table, id, kg_table_text(table, KG_CUDA_STREAM));
    if (catalog->devices.count > known && !kg_is_digit(device.data[0])) {
        bool cut = !open && !kg_str_has(device, " (");
        model = open ? model : kg_str_trim(kg_str_split(&device, '('));
        KG_LAST(catalog->devices).model =
            kg_str_of(kg_arena_printf(&catalog->arena, "%.*s%s", KG_FMT(model), cut ? KG_CUT_MODEL : ""));
    }
    return lane;
}

void kg_add_cuda_launch(kg_tabular *table, kg_kind kind, kg_str name, double kilo, kg_launch *launch) {
    kg_shape shape = {0};
    if (kind == KG_KIND_COPY)
        shape.known = kg_table_bytes(table, KG_CUDA_BYTES, kilo, &shape.bytes) ? KG_HAS_BYTES : 0;
    else if (!table->options->totals_only)
        shape = read_kernel_shape(table, kilo);
    launch->kernel = kg_trace_kernel(table->to, kind, name);
    launch->shape = kg_catalog_shape(&table->to->catalog, &shape);
    launch->lane = read_lane(table);
    kg_trace_add_launch(table->to, launch);
}

kg_kind kg_cuda_kind(kg_str name) {
    if (!kg_str_starts(name, "["))
        return KG_KIND_KERNEL;
    if (kg_str_has_any_case(name, "memcpy") || kg_str_has_any_case(name, "memset"))
        return KG_KIND_COPY;
    return kg_str_has_any_case(name, "graph") ? KG_KIND_GRAPH : KG_KIND_COUNT;
}
