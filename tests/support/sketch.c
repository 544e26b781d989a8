#include "support/sketch.h"

#include "ingest/digest/digest.h"

static kg_launch launch_of(kg_trace *trace, const sketched *item) {
    kg_shape shape = item->shape;
    if (item->grid) {
        shape.known |= KG_HAS_GRID;
        memcpy(shape.grid, (uint32_t[]){item->grid, 1, 1}, sizeof shape.grid);
        memcpy(shape.block, (uint32_t[]){256, 1, 1}, sizeof shape.block);
    }
    return (kg_launch){.start = KG_NO_TIME,
                       .duration = item->ns ? item->ns : 1000,
                       .kernel = kg_trace_kernel(trace, item->kind, kg_str_of(item->name)),
                       .shape = kg_catalog_shape(&trace->catalog, &shape),
                       .op = kg_catalog_text(&trace->catalog, kg_str_of(item->op))};
}

static kg_profile *finish(kg_runs *runs, kg_trace *trace) {
    KG_PUSH(runs->profiles, kg_digest(trace));
    kg_trace_free(trace);
    return KG_LAST(runs->profiles);
}

kg_profile *sketch_steps(kg_runs *runs, const sketched *launches, unsigned steps) {
    kg_trace *trace = kg_trace_new(KG_STR("sketch"));
    for (uint32_t step = 1; step <= steps; step++) {
        KG_PUSH(trace->steps, (kg_span){KG_NO_TIME, KG_NO_TIME});
        for (const sketched *item = launches; item->name; item++) {
            kg_launch launch = launch_of(trace, item);
            launch.step = step;
            for (uint32_t i = 0; i < KG_MAX(item->times, 1); i++)
                kg_trace_add_launch(trace, &launch);
        }
    }
    return finish(runs, trace);
}

kg_profile *sketch_summary(kg_runs *runs, const sketched *launches, kg_metric metric) {
    kg_trace *trace = kg_trace_new(KG_STR("sketch"));
    trace->origin.metric = metric;
    for (const sketched *item = launches; item->name; item++) {
        kg_launch launch = launch_of(trace, item);
        uint32_t calls = KG_MAX(item->times, 1);
        kg_trace_add_summary(
            trace, &(kg_summary){launch.kernel, launch.shape, launch.op, calls, launch.duration * calls});
    }
    return finish(runs, trace);
}
