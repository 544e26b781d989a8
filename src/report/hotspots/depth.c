#include "report/hotspots/depth.h"

#include <math.h>

#include "report/inputs.h"

static const kg_column shape_columns[] = {
    {"Grid", "grid", 1},           {"Block", "block", 1},           {"Regs", "registers", 2},
    {"Shared", "shared_bytes", 2}, {"Scratch", "scratch_bytes", 3}, {"Occupancy", "occupancy_percent", 5},
    {"Size", "bytes", 1},          {"From", "operator", 4},         {0},
};

static void put_dimensions(kg_table *table, kg_arena *arena, const uint32_t *size, bool known) {
    if (!known || !size[0])
        kg_put_text(table, NULL);
    else if (size[1] <= 1 && size[2] <= 1)
        kg_put_text(table, kg_arena_printf(arena, "%u", size[0]));
    else
        kg_put_text(table, kg_arena_printf(arena, "%ux%ux%u", size[0], size[1], size[2]));
}

static void put_shape(kg_table *table, kg_arena *arena, const kg_shape *shape, kg_str op) {
    uint32_t known = shape->known;
    put_dimensions(table, arena, shape->grid, known & KG_HAS_GRID);
    put_dimensions(table, arena, shape->block, known & KG_HAS_GRID);
    kg_put_number(table, KG_FIELD_COUNT, known & KG_HAS_REGISTERS ? (double)shape->registers : NAN);
    kg_put_number(table, KG_FIELD_BYTES, known & KG_HAS_SHARED ? (double)shape->shared_bytes : NAN);
    kg_put_number(table, KG_FIELD_BYTES, known & KG_HAS_SCRATCH ? (double)shape->scratch_bytes : NAN);
    kg_put_number(table, KG_FIELD_PERCENT, known & KG_HAS_OCCUPANCY ? (double)shape->occupancy_percent : NAN);
    kg_put_number(table, KG_FIELD_BYTES, known & KG_HAS_BYTES ? (double)shape->bytes : NAN);
    kg_put_code(table, op);
}

kg_table *kg_add_shapes_table(kg_document *document, const kg_depth *depth, size_t first, size_t count) {
    static const kg_column columns[] = {
        {NULL, "name"},
        {"Calls", "calls"},
        {"Total", "total", 0, true},
        {"Mean", "mean", 0, true},
        {"Median", "median", 7, true},
        {"Min", "min", 6, true},
        {"Max", "max", 6, true},
        {0},
    };
    kg_table *table = kg_add_table(document, "Shapes", kg_unit_of_runs(depth->found->runs), columns);
    kg_table_add_columns(table, shape_columns);
    for (size_t i = depth->first_line[first]; i < depth->first_line[first + count]; i++) {
        const kg_shape_line *line = &depth->lines.items[i];
        kg_put_name(table, depth->found->rows.items[line->row].name);
        kg_put_count(table, line->calls);
        kg_put_number(table, table->unit, line->total);
        kg_put_number(table, table->unit, line->total / (double)line->calls);
        kg_put_number(table, table->unit, line->median > 0 ? line->median : NAN);
        kg_put_number(table, table->unit, line->most > 0 ? line->least : NAN);
        kg_put_number(table, table->unit, line->most > 0 ? line->most : NAN);
        put_shape(table, &document->arena, line->shape, line->op);
    }
    return table;
}

static void put_block(kg_document *document, kg_table *table, kg_str kernel, const kg_readings *readings,
                      kg_str block) {
    static const char *const units[] = {NULL, "percent", "bytes", "bytes/s"};
    bool first = true;
    KG_EACH (reading, *readings) {
        if (!kg_str_is(block, reading->block))
            continue;
        kg_put_name(table, kernel);
        kg_put_text(table, first ? reading->block : NULL);
        kg_put_text(table, reading->block);
        kg_put_code(table, kg_arena_copy(&document->arena, reading->label));
        kg_put_code(table, kg_arena_copy(&document->arena, reading->name));
        kg_put_text(table, kg_arena_printf(&document->arena, "%s", kg_show_reading(reading).text));
        kg_put_number(table, KG_FIELD_AMOUNT, reading->value);
        kg_put_text(table, units[reading->unit]);
        first = false;
    }
}

kg_table *kg_add_counters_table(kg_document *document, const kg_depth *depth, size_t first, size_t count) {
    static const kg_column columns[] = {
        {NULL, "name"},        {"Block"},       {NULL, "block"}, {"Counter"}, {NULL, "counter"},
        {"Mean for a launch"}, {NULL, "value"}, {NULL, "unit"},  {0},
    };
    kg_table *table = kg_add_table(document, "Counters", kg_unit_of_runs(depth->found->runs), columns);
    for (size_t i = first; i < first + count; i++) {
        const kg_hotspot *row = &depth->found->rows.items[i];
        kg_readings readings = kg_read_counters(depth->counters, depth->found->query.kind,
                                                row->raw_names.items, row->raw_names.count);
        kg_intern blocks = {0};
        KG_EACH (reading, readings)
            kg_intern_add(&blocks, kg_str_of(reading->block));
        KG_EACH (block, blocks.keys)
            put_block(document, table, row->name, &readings, *block);
        kg_intern_free(&blocks);
        kg_readings_free(&readings);
    }
    return table;
}

static void put_launch(kg_document *document, kg_table *table, const kg_listed_launch *entry,
                       int64_t origin) {
    const kg_catalog *catalog = &entry->trace->catalog;
    const kg_launch *launch = entry->launch;
    kg_lane lane = kg_lane_at(entry->trace, launch->lane);
    int64_t rank = entry->trace->origin.rank;
    kg_put_number(table, table->unit, (double)launch->duration);
    kg_put_number(table, KG_FIELD_TIME, launch->start == KG_NO_TIME ? NAN : (double)(launch->start - origin));
    kg_put_number(table, KG_FIELD_COUNT, launch->step ? (double)launch->step : NAN);
    kg_put_number(table, KG_FIELD_COUNT, rank == KG_UNKNOWN ? NAN : (double)rank);
    kg_put_code(table, lane.device == KG_NO_ID ? KG_STR("") : catalog->devices.items[lane.device].id);
    kg_put_code(table, kg_text_at(catalog, lane.stream));
    put_shape(table, &document->arena, kg_shape_at(catalog, launch->shape), kg_text_at(catalog, launch->op));
}

kg_table *kg_add_launches_table(kg_document *document, const kg_hotspots *found, size_t most) {
    static const kg_column columns[] = {
        {"Name", "name"},    {"Duration", "duration", 0, true}, {"Start", "start_ns"},   {"Step", "step", 2},
        {"Rank", "rank", 4}, {"Device", "device", 4},           {"Stream", "stream", 3}, {0},
    };
    kg_launch_list listed = kg_list_launches(found);
    kg_table *table = kg_add_table(document, "Launches", kg_unit_of_runs(found->runs), columns);
    kg_table_add_columns(table, shape_columns);
    for (size_t i = 0; i < KG_MIN(listed.launches.count, most); i++) {
        kg_put_name(table, found->rows.items[listed.launches.items[i].row].name);
        put_launch(document, table, &listed.launches.items[i], listed.origin);
    }
    table->omitted = listed.launches.count - kg_table_rows(table);
    KG_FREE(listed.launches);
    return table;
}
