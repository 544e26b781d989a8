#include "readers/chrome/shapes.h"

/* The next run of digits, whatever precedes it. */
static inline uint64_t next_number(kg_str *text) {
    size_t at = 0;
    uint64_t value = 0;
    while (at < text->len && !kg_is_digit(text->data[at]))
        at++;
    for (; at < text->len && kg_is_digit(text->data[at]); at++)
        value = value * 10 + (uint64_t)(text->data[at] - '0');
    text->data += at;
    text->len -= at;
    return value;
}

static void next_triple(kg_str *text, uint32_t sizes[3]) {
    for (size_t i = 0; i < 3; i++)
        sizes[i] = (uint32_t)next_number(text);
}

static void count_blocks(kg_shape *shape) {
    for (size_t i = 0; i < 3; i++)
        if (shape->block[i])
            shape->grid[i] = (uint32_t)(((uint64_t)shape->grid[i] + shape->block[i] - 1) / shape->block[i]);
}

static inline void take_size(kg_shape *shape, uint32_t *size, uint32_t known, kg_str text) {
    if (text.len && kg_is_digit(text.data[0])) {
        *size = (uint32_t)next_number(&text);
        shape->known |= known;
    }
}

static void take_bytes(kg_shape *shape, kg_str text) {
    if (text.len && kg_is_digit(text.data[0])) {
        shape->bytes = next_number(&text);
        shape->known |= KG_HAS_BYTES;
    }
}

static void take_grid(kg_shape *shape, kg_str grid, kg_str block) {
    if (grid.len && block.len) {
        next_triple(&grid, shape->grid);
        next_triple(&block, shape->block);
        shape->known |= KG_HAS_GRID;
    }
}

/* What follows a label such as "grid:" in XLA's details. */
static kg_str detail(kg_str details, const char *label) {
    size_t at = kg_str_find(details, label);
    return at == KG_NOT_FOUND ? KG_STR("") : kg_str_slice(details, at + strlen(label), details.len);
}

static void take_kernel_details(kg_shape *shape, kg_str details) {
    enum { MOST_REGISTERS = 1024 };
    uint32_t dynamic = 0;
    take_grid(shape, detail(details, "grid:"), detail(details, "block:"));
    kg_str registers = detail(details, "regs:"), digits = registers;
    if (next_number(&digits) > MOST_REGISTERS) /* on ROCm, these fields hold whatever was in memory */
        return;
    take_size(shape, &shape->registers, KG_HAS_REGISTERS, registers);
    take_size(shape, &shape->shared_bytes, KG_HAS_SHARED, detail(details, "static_shared:"));
    take_size(shape, &dynamic, KG_HAS_SHARED, detail(details, "dynamic_shared:"));
    take_size(shape, &shape->occupancy_percent, KG_HAS_OCCUPANCY, detail(details, "occ_pct:"));
    shape->shared_bytes += dynamic;
}

static void take_details(kg_shape *shape, kg_str of_kernel, kg_str of_copy) {
    if (of_kernel.len)
        take_kernel_details(shape, of_kernel);
    if (of_copy.len) {
        take_bytes(shape, detail(of_copy, "size:"));
        take_bytes(shape, detail(of_copy, "num_bytes:"));
    }
}

static void take_work_items(kg_shape *shape, kg_str items, kg_str group) {
    uint64_t size = group.len ? next_number(&group) : 0;
    if (!size)
        return;
    shape->grid[0] = (uint32_t)((next_number(&items) + size - 1) / size);
    shape->block[0] = (uint32_t)size;
    shape->grid[1] = shape->grid[2] = shape->block[1] = shape->block[2] = 1;
    shape->known |= KG_HAS_GRID;
}

kg_shape kg_shape_in_args(const kg_record *event) {
    kg_shape shape = {0};
    take_grid(&shape, kg_record_text(event, KG_ARG_GRID), kg_record_text(event, KG_ARG_BLOCK));
    for (unsigned i = 0; i < 6 && kg_record_has(event, KG_ARG_GRID_X); i++)
        take_size(&shape, i < 3 ? &shape.grid[i] : &shape.block[i - 3], KG_HAS_GRID,
                  kg_record_text(event, KG_ARG_GRID_X + i));
    take_work_items(&shape, kg_record_text(event, KG_ARG_WORK_ITEMS),
                    kg_record_text(event, KG_ARG_WORKGROUP));
    take_size(&shape, &shape.registers, KG_HAS_REGISTERS, kg_record_text(event, KG_ARG_REGISTERS));
    take_size(&shape, &shape.accumulator_registers, KG_HAS_REGISTERS,
              kg_record_text(event, KG_ARG_ACCUMULATOR_REGISTERS));
    take_size(&shape, &shape.scalar_registers, KG_HAS_REGISTERS,
              kg_record_text(event, KG_ARG_SCALAR_REGISTERS));
    take_size(&shape, &shape.shared_bytes, KG_HAS_SHARED, kg_record_text(event, KG_ARG_SHARED));
    take_size(&shape, &shape.scratch_bytes, KG_HAS_SCRATCH, kg_record_text(event, KG_ARG_SCRATCH));
    take_size(&shape, &shape.occupancy_percent, KG_HAS_OCCUPANCY, kg_record_text(event, KG_ARG_OCCUPANCY));
    take_bytes(&shape, kg_record_text(event, KG_ARG_BYTES));
    take_details(&shape, kg_record_text(event, KG_ARG_KERNEL_DETAILS),
                 kg_record_text(event, KG_ARG_COPY_DETAILS));
    return shape;
}

kg_shape kg_shape_in_details(kg_str of_kernel, kg_str of_copy) {
    kg_shape shape = {0};
    take_details(&shape, of_kernel, of_copy);
    return shape;
}

/* Where the last `opener` is, or the text's length. */
static size_t last_of(kg_str text, char opener) {
    const char *at = kg_str_last(text, opener);
    return at ? (size_t)(at - text.data) : text.len;
}

kg_shape kg_shape_in_name(kg_str name, bool grid_in_work_items) {
    kg_shape shape = {0};
    if (!kg_str_ends(name, "]"))
        return shape;
    if (!kg_str_ends(name, "}]")) {
        take_bytes(&shape, kg_str_slice(name, last_of(name, '[') + 1, name.len));
        return shape;
    }
    size_t block_at = last_of(name, '{'), grid_at = last_of(kg_str_slice(name, 0, block_at), '{');
    take_grid(&shape, kg_str_slice(name, grid_at, block_at), kg_str_slice(name, block_at, name.len));
    if (grid_in_work_items)
        count_blocks(&shape);
    kg_str width = kg_str_slice(name, last_of(name, '['), grid_at);
    if (kg_str_take_prefix(&width, "[SIMD"))
        shape.simd_width = kg_str_starts(width, "_ANY") ? 1 : (uint32_t)next_number(&width);
    return shape;
}
