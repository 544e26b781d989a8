#include "ingest/launches/order.h"
#include "support/unit.h"

static int by_time_then_index(const void *left, const void *right) {
    const kg_timed *a = left, *b = right;
    return a->time != b->time ? KG_ORDER(a->time, b->time) : KG_ORDER(a->index, b->index);
}

static void sorts_like_a_stable_qsort(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        size_t count = test_random(&seed, 700), disorder = 1 + test_random(&seed, round % 2 ? 8 : 2000);
        kg_timed *sorted = KG_NEW(kg_timed, count), *expected = KG_NEW(kg_timed, count);
        for (uint32_t i = 0; i < count; i++)
            sorted[i] = expected[i] = (kg_timed){(int64_t)(i % 257 + test_random(&seed, disorder)) - 100, i};
        kg_sort_timed(sorted, count);
        kg_sort(expected, count, sizeof *expected, by_time_then_index);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(sorted[i].index, expected[i].index);
        free(sorted);
        free(expected);
    }
}

static void moves_every_launch_to_its_place(void **state) {
    (void)state;
    enum { COUNT = 1009, STRIDE = 389 };
    kg_trace *trace = kg_trace_new(KG_STR("t"));
    uint32_t kernel = kg_trace_kernel(trace, KG_KIND_KERNEL, KG_STR("k"));
    for (int64_t i = 0; i < COUNT; i++)
        kg_trace_add_launch(trace,
                            &(kg_launch){i * STRIDE % COUNT, i * STRIDE % COUNT + 5, .kernel = kernel});
    kg_timed *order = kg_launches_by_start(trace);
    kg_reorder_launches(trace, order);
    for (int64_t i = 0; i < COUNT; i++) {
        assert_int_equal(trace->launches.items[i].duration, i + 5);
        assert_int_equal(order[i].index, i);
    }
    free(order);
    kg_trace_free(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_like_a_stable_qsort),
        cmocka_unit_test(moves_every_launch_to_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
