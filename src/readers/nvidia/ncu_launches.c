#include "readers/nvidia/ncu_launches.h"

#include <math.h>

#include "base/word_lists.h"

static kg_device *device_of(const kg_ncu_launches *all, const kg_ncu_launch *launch) {
    return &all->to->catalog.devices.items[kg_lane_at(all->to, launch->lane).device];
}

void kg_ncu_add_launch(kg_ncu_launches *all, kg_ncu_launch launch, kg_str capability) {
    kg_device *described = device_of(all, &launch);
    described->used = true;
    if (capability.len >= 3 && capability.len <= 5 && !described->architecture.len)
        described->architecture =
            kg_str_of(kg_arena_printf(&all->to->catalog.arena, "sm_%.*s%c", (int)capability.len - 2,
                                      capability.data, capability.data[capability.len - 1]));
    KG_PUSH(*all, launch);
}

void kg_ncu_take_model(kg_ncu_launches *all, const kg_ncu_launch *launch, kg_str model) {
    if (!device_of(all, launch)->model.len)
        device_of(all, launch)->model = kg_trace_keep(all->to, model);
}

/* The first launch's metrics tell one export of a run from another. */
bool kg_ncu_wants(const kg_ncu_launches *all, const kg_ncu_launch *launch, kg_ncu_role role) {
    return role >= KG_NCU_REGISTERS && role != KG_NCU_SETTING &&
           (!all->options->totals_only || launch == all->items);
}

/* Old versions have no columns for the sizes, only their products. */
static void take_flat_size(kg_ncu_launch *launch, uint32_t sizes[3], uint32_t size) {
    if (!(launch->shape.known & KG_HAS_GRID))
        sizes[0] = size, sizes[1] = sizes[2] = 1;
    if (launch->shape.grid[0] && launch->shape.block[0])
        launch->shape.known |= KG_HAS_GRID;
}

static void take_counter(kg_ncu_launches *all, kg_ncu_launch *launch, kg_str metric, kg_str unit,
                         double value) {
    kg_catalog *catalog = &all->to->catalog;
    uint64_t calls = launch->summary.calls;
    all->text.len = 0;
    kg_buf_add(&all->text, metric);
    /* "Memory Throughput" labels a percentage too. */
    if (!kg_str_has(metric, "__") && kg_ncu_is_bandwidth(unit))
        kg_buf_lit(&all->text, " (byte/s)");
    kg_catalog_count(catalog, launch->summary.kernel, kg_buf_str(&all->text), value * (double)calls, calls);
    if (kg_is_one_of(metric,
                     "smsp__cycles_elapsed.avg.per_second|sm__cycles_elapsed.avg.per_second|SM Frequency"))
        launch->hertz = value;
    kg_ncu_sum sum = kg_ncu_sum_of(metric, &all->text);
    if (sum.name.len)
        KG_PUSH(all->rates, (kg_ncu_rate){(uint32_t)(launch - all->items), kg_catalog_text(catalog, sum.name),
                                          sum.per_cycle, value / sum.weight});
}

void kg_ncu_take_metric(kg_ncu_launches *all, kg_ncu_launch *launch, kg_ncu_role role, kg_str metric,
                        kg_str unit, double value) {
    value *= kg_ncu_scale(unit);
    uint32_t size = (uint32_t)fmin(fmax(round(value), 0), INT32_MAX);
    kg_shape *shape = &launch->shape;
    if (role == KG_NCU_REGISTERS) {
        shape->registers = size;
        shape->known |= KG_HAS_REGISTERS;
    } else if (role == KG_NCU_STATIC_SHARED || role == KG_NCU_DYNAMIC_SHARED) {
        *(role == KG_NCU_STATIC_SHARED ? &launch->static_shared : &launch->dynamic_shared) = size;
        shape->shared_bytes = launch->static_shared + launch->dynamic_shared;
        shape->known |= KG_HAS_SHARED;
    } else if (role == KG_NCU_GRID || role == KG_NCU_BLOCK) {
        take_flat_size(launch, role == KG_NCU_GRID ? shape->grid : shape->block, size);
    } else if (role == KG_NCU_MULTIPROCESSORS) {
        device_of(all, launch)->compute_units = size;
    } else if (role == KG_NCU_COUNTER) {
        take_counter(all, launch, metric, unit, value);
    }
}

static void add_launch(kg_trace *to, kg_ncu_launch *launch) {
    if (!(launch->shape.known & KG_HAS_GRID)) {
        memset(launch->shape.grid, 0, sizeof launch->shape.grid);
        memset(launch->shape.block, 0, sizeof launch->shape.block);
    }
    kg_summary *summary = &launch->summary;
    summary->shape = kg_catalog_shape(&to->catalog, &launch->shape);
    if (launch->is_summary)
        kg_trace_add_summary(to, summary);
    else
        kg_trace_add_launch(to, &(kg_launch){KG_NO_TIME, summary->total, .kernel = summary->kernel,
                                             .shape = summary->shape, .lane = launch->lane});
}

/* Launch by launch, since the mean of a kernel's rates says little of launches that differ in length. */
static void add_sums(const kg_ncu_launches *all) {
    kg_catalog *catalog = &all->to->catalog;
    KG_EACH (rate, all->rates) {
        const kg_ncu_launch *launch = &all->items[rate->launch];
        double span = (double)launch->summary.total / 1e9 * (rate->per_cycle ? launch->hertz : 1);
        if (span > 0)
            kg_catalog_count(catalog, launch->summary.kernel, kg_text_at(catalog, rate->counter),
                             rate->value * span, launch->summary.calls);
    }
}

kg_status kg_ncu_finish(kg_ncu_launches *all, kg_error *err) {
    const kg_ncu_launch *untimed = NULL;
    bool timed = false, has_single_times = false;
    KG_EACH (launch, *all)
        has_single_times |= launch->time_rank && !launch->is_summary;
    KG_EACH (launch, *all) {
        if (launch->is_summary && has_single_times) /* it sums up those launches again */
            continue;
        timed |= launch->time_rank > 0;
        if (launch->time_rank)
            add_launch(all->to, launch);
        else if (!untimed)
            untimed = launch;
    }
    add_sums(all);
    all->to->origin.metric = timed ? kg_replayed_time : kg_no_time;
    if (!timed || !untimed)
        return KG_OK;
    bool cut = untimed == &KG_LAST(*all);
    return kg_fail(err, cut ? KG_ERR_TRUNCATED : KG_ERR_MALFORMED, all->to->origin.path.data,
                   KG_AT_LINE(untimed->line), "profile again, and check ncu's output for errors",
                   "this launch has no duration, though others have");
}

void kg_ncu_free(kg_ncu_launches *all) {
    KG_FREE(*all);
    KG_FREE(all->rates);
    kg_buf_free(&all->text);
}
