#include "ingest/digest/step_pools.h"

#include "base/hash.h"

typedef enum { SAME_SIZE, SAME_MAGNITUDE, SAME_PHASE } likeness;

kg_step_work kg_work_of_step(const kg_trace *trace, uint32_t step) {
    kg_step_work work = kg_step_work_in(kg_text_at(&trace->catalog, trace->steps.items[step - 1].name));
    work.phase = work.phase ? work.phase : kg_stage_in_name(trace->origin.path);
    return work;
}

static uint64_t size_class(uint32_t size, likeness alike) {
    return alike == SAME_SIZE                ? size
           : alike == SAME_MAGNITUDE && size ? 32U - (unsigned)__builtin_clz(size)
                                             : 0;
}

/* Fills in each step's class, and returns how many there are. */
static size_t classify(const kg_trace *trace, likeness alike, uint32_t *classes) {
    kg_intern known = {0};
    for (uint32_t step = 1; step <= trace->steps.count; step++) {
        kg_step_work work = kg_work_of_step(trace, step);
        uint64_t key[] = {work.phase ? kg_hash(kg_str_of(work.phase)) : 0, size_class(work.batch, alike),
                          size_class(work.tokens, alike)};
        classes[step] = kg_intern_add(&known, KG_BYTES_OF(key));
    }
    size_t count = known.keys.count;
    kg_intern_free(&known);
    return count;
}

uint32_t *kg_pool_steps(const kg_trace *trace) {
    /* A stage's file leaves room for the other stage. */
    size_t count = trace->steps.count,
           room = kg_stage_in_name(trace->origin.path) ? KG_MAX_STEPS / 2 : KG_MAX_STEPS;
    uint32_t *pools = KG_NEW(uint32_t, count + 1), used = 0;
    if (count <= room) {
        for (uint32_t step = 1; step <= count; step++)
            pools[step] = step;
        return pools;
    }
    size_t class_count = classify(trace, SAME_SIZE, pools);
    for (likeness alike = SAME_MAGNITUDE; class_count > room / 2 && alike <= SAME_PHASE; alike++)
        class_count = classify(trace, alike, pools);
    struct share {
        uint64_t steps, seen, pools_begun;
        uint32_t pool;
    } *shares = KG_NEW(struct share, class_count);
    for (size_t step = 1; step <= count; step++)
        shares[pools[step]].steps++;
    for (size_t step = 1; step <= count; step++) {
        struct share *its = &shares[pools[step]];
        uint64_t allowed = KG_MIN(1 + (room - class_count) * its->steps / count, its->steps);
        if (its->seen++ * allowed / its->steps == its->pools_begun) {
            its->pools_begun++;
            its->pool = ++used;
        }
        pools[step] = its->pool;
    }
    free(shares);
    return pools;
}
