#include "ingest/digest/prefill.h"

#include "ingest/digest/step_pools.h"

#define LEAST_LONGER 2
#define MOST_LAUNCHES 1.25 /* of a later step's: an autotuner's trials are many more */
#define LEAST_STEPS 3

typedef struct {
    double time, launches, reshaped_time;
} step_sums;

static bool trains(const kg_trace *trace, const kg_launch *launch) {
    return kg_caller_at(trace, launch->caller).phase;
}

static uint32_t shape_id(kg_intern *shapes, const kg_trace *trace, const kg_launch *launch) {
    uint32_t key[] = {launch->kernel, launch->shape, kg_caller_at(trace, launch->caller).inputs};
    return kg_intern_add(shapes, KG_BYTES_OF(key));
}

/* `reshaped_time` is in the second step's kernels, with shapes that it does not have. */
static void sum_steps(const kg_trace *trace, const kg_ids *work, step_sums sums[LEAST_STEPS + 1]) {
    bool *in_second = KG_NEW(bool, trace->catalog.kernels.count);
    kg_intern shapes = {0};
    KG_EACH (at, *work) {
        const kg_launch *launch = &trace->launches.items[*at];
        if (launch->step == 2) {
            in_second[launch->kernel] = true;
            shape_id(&shapes, trace, launch);
        }
    }
    size_t usual_shapes = shapes.keys.count;
    KG_EACH (at, *work) {
        const kg_launch *launch = &trace->launches.items[*at];
        if (!launch->step || launch->step > LEAST_STEPS || launch->flags || trains(trace, launch))
            continue;
        step_sums *own = &sums[launch->step];
        own->time += (double)launch->duration;
        own->launches++;
        if (in_second[launch->kernel] && shape_id(&shapes, trace, launch) >= usual_shapes)
            own->reshaped_time += (double)launch->duration;
    }
    kg_intern_free(&shapes);
    free(in_second);
}

void kg_find_prefill(kg_trace *trace, const kg_ids *work) {
    if (trace->steps.count < LEAST_STEPS || trace->origin.metric.varies != KG_VARIES_DEVICE ||
        kg_work_of_step(trace, 1).phase)
        return;
    step_sums sums[LEAST_STEPS + 1] = {0};
    sum_steps(trace, work, sums);
    const step_sums *first = &sums[1], *third = &sums[3];
    if (first->time < LEAST_LONGER * KG_MAX(sums[2].time, third->time) ||
        first->launches > MOST_LAUNCHES * third->launches || 2 * first->reshaped_time <= first->time ||
        2 * third->reshaped_time >= third->time)
        return;
    KG_EACH (step, trace->steps)
        step->name = kg_catalog_text(&trace->catalog,
                                     step == trace->steps.items ? KG_STR("prefill") : KG_STR("decode"));
}
