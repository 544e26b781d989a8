#include "readers/amd/dispatch.h"

#include <stdio.h>

#include "base/number.h"
#include "base/quantity.h"
#include "readers/recorder.h"
#include "readers/tabular/values.h"

/* No kernel runs this long; an end so far from a start of 0 is a stamp of its own, or an address. */
#define LONGEST_FROM_ZERO_NS INT64_C(600000000000)

const kg_column_role kg_dispatch_fields[KG_AMD_FIELDS] = {
    [KG_AMD_NAME] = {"kernelname", KG_NEEDED},
    [KG_AMD_DISPATCH] = {"dispatchid|index|correlationid"},
    [KG_AMD_DEVICE] = {"agentid|gpuid"},
    [KG_AMD_QUEUE] = {"queueid"},
    [KG_AMD_PROCESS] = {"processid|pid"},
    [KG_AMD_GUID] = {"guid"},
    [KG_AMD_CORRELATION] = {"correlationid"},
    [KG_AMD_START] = {"starttimestamp|begin", KG_TIMED},
    [KG_AMD_END] = {"endtimestamp|end", KG_TIMED},
    [KG_AMD_DURATION] = {"duration|kernelduration", KG_TIMED},
    [KG_AMD_GRID] = {"gridsizex|gridsize|grd"},
    [KG_AMD_GRID + 1] = {"gridsizey"},
    [KG_AMD_GRID + 2] = {"gridsizez"},
    [KG_AMD_BLOCK] = {"workgroupsizex|workgroupsize|wgr"},
    [KG_AMD_BLOCK + 1] = {"workgroupsizey"},
    [KG_AMD_BLOCK + 2] = {"workgroupsizez"},
    [KG_AMD_SHARED] = {"ldsblocksize|groupsegmentsize|ldsperworkgroup|lds"},
    [KG_AMD_SCRATCH] = {"scratchsize|privatesegmentsize|scratchperworkitem|scr"},
    [KG_AMD_REGISTERS] = {"vgprcount|archvgpr|vgpr"},
    [KG_AMD_ACCUMULATORS] = {"accumvgprcount|accumvgpr"},
    [KG_AMD_SCALARS] = {"sgprcount|sgpr"},
    [KG_AMD_WAVE] = {"wavesize"},
    [KG_AMD_COUNTER] = {"countername"},
    [KG_AMD_VALUE] = {"countervalue"},
};

static bool has_stamps(const kg_tabular *table) {
    return kg_table_has(table, KG_AMD_START) && kg_table_has(table, KG_AMD_END);
}

bool kg_is_dispatch_table(const kg_tabular *table) {
    if (has_stamps(table))
        return true;
    /* A name, an index and a duration could be anyone's table. */
    return kg_table_has(table, KG_AMD_DISPATCH) &&
           (!kg_table_has(table, KG_AMD_DURATION) || kg_table_has(table, KG_AMD_BLOCK));
}

static uint32_t read_shape(kg_tabular *table) {
    kg_shape shape = {0};
    int64_t items[3] = {0, 1, 1}, group[3] = {0, 1, 1};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size;
        if (kg_table_integer(table, KG_AMD_GRID + axis, &size))
            items[axis] = (int64_t)size;
        if (kg_table_integer(table, KG_AMD_BLOCK + axis, &size))
            group[axis] = (int64_t)size;
    }
    kg_shape_from_work_items(&shape, items, group);
    if (kg_table_size(table, KG_AMD_REGISTERS, &shape.registers)) {
        shape.known |= KG_HAS_REGISTERS;
        kg_table_size(table, KG_AMD_ACCUMULATORS, &shape.accumulator_registers);
        kg_table_size(table, KG_AMD_SCALARS, &shape.scalar_registers);
    }
    shape.known |= kg_table_size(table, KG_AMD_SHARED, &shape.shared_bytes) ? KG_HAS_SHARED : 0;
    shape.known |= kg_table_size(table, KG_AMD_SCRATCH, &shape.scratch_bytes) ? KG_HAS_SCRATCH : 0;
    kg_table_size(table, KG_AMD_WAVE, &shape.simd_width);
    return kg_catalog_shape(&table->to->catalog, &shape);
}

static kg_status read_times(kg_tabular *table, kg_launch *launch, bool *timed, kg_error *err) {
    *timed = kg_table_has(table, KG_AMD_DURATION);
    if (!has_stamps(table))
        return *timed ? kg_table_duration(table, KG_AMD_DURATION, KG_STR("ns"), &launch->duration, err)
                      : KG_OK;
    KG_TRY(kg_table_span(table, KG_AMD_START, KG_AMD_END, KG_STR("ns"), launch, err));
    if (!launch->start && launch->duration > LONGEST_FROM_ZERO_NS)
        return kg_table_fail(
            table, err, "record again with a newer rocprof; early rocprofv2 wrote such rows",
            "the start is 0 and the end is not, so the values are shifted against the header");
    /* rocprofv2 writes zeros when it only reads counters. */
    *timed = launch->start || launch->duration;
    return KG_OK;
}

static kg_str process_of_row(const kg_tabular *table) {
    return kg_table_text(table, kg_table_has(table, KG_AMD_GUID) ? KG_AMD_GUID : KG_AMD_PROCESS);
}

/* Processes number their queues alike, so those after the first get lanes of their own. */
static uint32_t read_lane(kg_tabular *table) {
    kg_str device = kg_agent_id(kg_table_text(table, KG_AMD_DEVICE)),
           queue = kg_table_text(table, KG_AMD_QUEUE);
    kg_str process = process_of_row(table);
    char label[128];
    if (!kg_str_equal(process, table->first_process)) {
        snprintf(label, sizeof label, "%.*s of %.*s", KG_FMT(queue), KG_FMT(process));
        queue = kg_str_of(label);
    }
    return kg_table_lane(table, device.len ? device : KG_STR("0"), queue);
}

kg_status kg_read_dispatch(kg_tabular *table, bool is_new, kg_launch *launch, bool *timed, kg_error *err) {
    kg_str name;
    *launch = (kg_launch){.start = KG_NO_TIME};
    KG_TRY(kg_table_name(table, KG_AMD_NAME, &name, err));
    KG_TRY(read_times(table, launch, timed, err));
    if (!table->first_process.data) {
        table->first_process = kg_trace_keep(table->to, process_of_row(table));
        kg_table_take_process(table, KG_AMD_PROCESS);
    }
    launch->kernel = kg_trace_kernel(table->to, KG_KIND_KERNEL, name);
    if (!*timed || !is_new)
        return KG_OK;
    uint64_t number;
    if (table->column_of[KG_AMD_DISPATCH] != table->column_of[KG_AMD_CORRELATION] &&
        kg_table_integer(table, KG_AMD_DISPATCH, &number))
        kg_numbering_add(&table->to->numbering, (kg_numbering){1, number, number});
    launch->lane = read_lane(table);
    kg_table_integer(table, KG_AMD_CORRELATION, &launch->correlation);
    if (!table->options->totals_only)
        launch->shape = read_shape(table);
    return KG_OK;
}

bool kg_dispatch_is_cut(kg_tabular *table) {
    uint32_t last = (uint32_t)table->columns.count - 1;
    uint64_t start = 0, end = 0, value = 0;
    if (!kg_parse_unsigned(kg_table_text(table, KG_AMD_START), &start) ||
        !kg_parse_unsigned(kg_table_text(table, KG_AMD_END), &end))
        return false;
    kg_str cell = kg_cell(&table->cells, last);
    if (cell.len && !kg_parse_unsigned(cell, &value))
        return false;
    if (last == table->column_of[KG_AMD_DURATION])
        return end > start && value <= (end - start) / 10;
    /* rocprofv2 writes 0 for CompleteNs. */
    bool is_stamp =
        last == table->column_of[KG_AMD_END] || kg_str_starts(KG_LAST(table->columns).key, "complete");
    return is_stamp && !kg_str_is(cell, "0") && value < start / 5;
}

kg_status kg_finish_dispatches(kg_tabular *table, uint64_t dispatches, bool read_counters, kg_error *err) {
    uint64_t timed = table->to->launch_count;
    table->to->origin.metric = !timed ? kg_no_time : read_counters ? kg_counted_time : kg_device_time;
    if (timed && timed < dispatches)
        return kg_fail(err, KG_ERR_MALFORMED, kg_source_name(table->in), KG_NOWHERE,
                       "record the run again, and let the program finish",
                       "%s of %s dispatches have 0 for both timestamps, so their time is missing",
                       kg_show_count(dispatches - timed).text, kg_show_count(dispatches).text);
    return KG_OK;
}
