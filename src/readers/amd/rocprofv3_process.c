#include "readers/amd/rocprofv3_process.h"

void kg_v3_name(kg_v3_process *process, kg_number_map *names, uint64_t id, kg_str name) {
    kg_number_set(names, id, (uint64_t)kg_intern_add(&process->texts, name) + 1);
}

static kg_str name_in(const kg_v3_process *process, const kg_number_map *names, uint64_t id,
                      const char *absent) {
    uint64_t found = kg_number_get(names, id);
    return found ? process->texts.keys.items[found - 1] : kg_str_of(absent);
}

/* Most symbols never run, so one enters the catalog only when it is asked for. */
static const kg_v3_symbol *symbol_of(kg_v3_process *process, uint64_t id) {
    uint64_t found = kg_number_get(&process->symbol_ids, id);
    kg_v3_symbol *symbol = found ? &process->symbols.items[found - 1] : NULL;
    if (symbol && !symbol->kernel)
        symbol->kernel = 1 + kg_trace_kernel(process->recorder->trace, KG_KIND_KERNEL,
                                             process->texts.keys.items[symbol->name]);
    return symbol;
}

static bool name_dispatch(kg_v3_process *process, const kg_v3_record *record, kg_launch *launch) {
    kg_catalog *catalog = &process->recorder->trace->catalog;
    const kg_v3_symbol *symbol = symbol_of(process, record->name);
    process->nameless += !symbol;
    if (!symbol)
        return false;
    launch->kernel = symbol->kernel - 1;
    if (record->shape && symbol->registers) {
        kg_shape shape = *kg_shape_at(catalog, record->shape);
        shape.registers = symbol->registers;
        shape.accumulator_registers = symbol->accumulator_registers;
        shape.scalar_registers = symbol->scalar_registers;
        shape.known |= KG_HAS_REGISTERS;
        launch->shape = kg_catalog_shape(catalog, &shape);
    }
    kg_record_process(process->recorder, process->pid);
    return true;
}

static uint32_t lane_of(kg_v3_process *process, const kg_v3_record *record) {
    uint64_t device = kg_number_get(&process->devices, record->agent);
    device = device ? device : kg_number_get(&process->devices, record->source_agent);
    return kg_record_lane(
        process->recorder,
        (kg_queue){process->pid, (int64_t)(device ? device - 1 : record->agent), record->queue});
}

static void resolve(kg_v3_process *process, const kg_v3_record *record) {
    kg_trace *to = process->recorder->trace;
    kg_launch launch = {record->start, record->end - record->start,
                        kg_correlation_in(process->pid, record->correlation), .shape = record->shape};
    if (record->role == KG_V3_MARKER) {
        kg_record_range(to, name_in(process, &process->messages, record->correlation, ""), record->start,
                        record->end);
        return;
    }
    if (record->role == KG_V3_API) {
        kg_record_api_call(to, name_in(process, &process->operations, record->name, "unnamed call"), &launch);
        return;
    }
    if (record->role == KG_V3_COPY)
        launch.kernel = kg_trace_kernel(to, KG_KIND_COPY,
                                        name_in(process, &process->operations, record->name, "MEMORY_COPY"));
    else if (!name_dispatch(process, record, &launch))
        return;
    launch.lane = lane_of(process, record);
    kg_trace_add_launch(to, &launch);
}

void kg_v3_add(kg_v3_process *process, const kg_v3_record *record) {
    process->has_dispatches |= record->role == KG_V3_DISPATCH;
    if (process->has_names && record->role != KG_V3_COUNTED_DISPATCH)
        resolve(process, record);
    else
        KG_PUSH(process->waiting, *record);
}

void kg_v3_count_instance(kg_v3_process *process, uint64_t kernel, uint64_t counter, uint64_t launch,
                          double value) {
    uint64_t key[2] = {kernel, counter};
    uint32_t index = kg_intern_add(&process->count_ids, KG_BYTES_OF(key));
    if (index == process->counts.count)
        KG_PUSH(process->counts, (kg_v3_count){kernel, counter});
    kg_v3_count *count = &process->counts.items[index];
    count->sum += value;
    count->launches += count->last_launch != launch;
    count->last_launch = launch;
}

static void record_counters(kg_v3_process *process) {
    kg_trace *to = process->recorder->trace;
    KG_EACH (count, process->counts) {
        const kg_v3_symbol *symbol = symbol_of(process, count->kernel);
        kg_str name = name_in(process, &process->counter_names, count->counter, "");
        if (symbol && name.len)
            kg_catalog_count(&to->catalog, symbol->kernel - 1, name, count->sum, count->launches);
    }
    if (process->counts.count)
        to->origin.metric = kg_catalog_has(&to->catalog, KG_KIND_KERNEL) ? kg_counted_time : kg_no_time;
}

void kg_v3_finish(kg_v3_process *process) {
    /* With both a kernel trace and counters, each dispatch is listed twice. */
    KG_EACH (record, process->waiting)
        if (record->role != KG_V3_COUNTED_DISPATCH || !process->has_dispatches)
            resolve(process, record);
    record_counters(process);
    kg_number_map *maps[] = {&process->operations, &process->messages, &process->counter_names,
                             &process->devices, &process->symbol_ids};
    for (size_t i = 0; i < KG_COUNT(maps); i++)
        kg_number_map_free(maps[i]);
    kg_intern_free(&process->texts);
    kg_intern_free(&process->count_ids);
    KG_FREE(process->symbols);
    KG_FREE(process->counts);
    KG_FREE(process->waiting);
}
