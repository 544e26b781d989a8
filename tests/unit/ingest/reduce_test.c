/* Ties, scope, impossible durations and step figures, on traces that are built here. */
#include "ingest/reduce.h"
#include "support/unit.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)

typedef struct {
    kg_trace *trace;
    kg_profile *profile;
    kg_load_options options;
    kg_error err;
} fixture;

typedef struct {
    const char *name;
    int64_t start, duration;
    uint64_t id;
    const char *stream, *device;
} event;

static int set_up(void **state) {
    fixture *f = *state = KG_NEW(fixture, 1);
    f->trace = kg_trace_new(KG_STR("t.json"));
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    kg_trace_free(f->trace);
    kg_profile_free(f->profile);
    free(f);
    return 0;
}

static void add(fixture *f, event e) {
    kg_str name = kg_str_of(e.name);
    kg_kind kind = kg_str_starts(name, "Mem")    ? KG_KIND_COPY
                   : kg_str_starts(name, "aten") ? KG_KIND_HOST
                                                 : KG_KIND_KERNEL;
    kg_launch launch = {e.start, e.duration, e.id, kg_trace_kernel(f->trace, kind, name)};
    launch.lane = kg_trace_lane(f->trace,
                                kg_str_of(kind == KG_KIND_HOST ? ""
                                          : e.device           ? e.device
                                                               : "0"),
                                kg_str_of(e.stream ? e.stream : "7"));
    if (kind == KG_KIND_COPY)
        launch.shape = kg_catalog_shape(&f->trace->catalog, &(kg_shape){.bytes = 64, .known = KG_HAS_BYTES});
    kg_trace_add_launch(f->trace, &launch);
}

static void call(fixture *f, uint64_t id, int64_t start) {
    KG_PUSH(f->trace->calls, (kg_call){id, start});
}

static void span(fixture *f, kg_spans *spans, const char *name, int64_t start, int64_t end) {
    KG_PUSH(*spans, (kg_span){start, end, kg_catalog_text(&f->trace->catalog, kg_str_of(name))});
}

static void reduce(fixture *f) {
    assert_int_equal(kg_reduce(f->trace, &f->options, &f->profile, &f->err), KG_OK);
}

static const kg_launch *launch_of(const fixture *f, const char *name) {
    KG_EACH (launch, f->trace->launches)
        if (kg_str_is(f->trace->catalog.kernels.items[launch->kernel].name, name))
            return launch;
    fail_msg("no launch of %s", name);
    abort();
}

static size_t marked(const fixture *f) {
    size_t count = 0;
    KG_EACH (launch, f->trace->launches)
        count += launch->flags == KG_LAUNCH_IMPOSSIBLE;
    assert_int_equal(f->profile->notes.count > 0, count > 0);
    return count;
}

static void a_launch_belongs_to_the_step_that_issued_it(void **state) {
    fixture *f = *state;
    span(f, &f->trace->steps, "ProfilerStep#2", 100, 200);
    span(f, &f->trace->steps, "ProfilerStep#1", 0, 100);
    span(f, &f->trace->steps, "ProfilerStep#3", 200, 900);
    add(f, (event){"second", 500, 10, 13});
    add(f, (event){"graph_a", 300, 10, 11});
    add(f, (event){"graph_b", 320, 10, 11});
    add(f, (event){"lost_call", 340, 10, 12});
    add(f, (event){"early", 5, 10, 3});
    add(f, (event){"on_other_stream", 250, 10, 14, "9"});
    call(f, 13, 150);
    call(f, 11, 50);
    call(f, 14, 160);
    reduce(f);
    const char *order[] = {"early", "graph_a", "graph_b", "lost_call", "second", "on_other_stream"};
    const uint32_t steps[] = {0, 1, 1, 2, 2, 2};
    for (size_t i = 0; i < KG_COUNT(order); i++) {
        assert_ptr_equal(launch_of(f, order[i]), &f->trace->launches.items[i]);
        assert_int_equal(f->trace->launches.items[i].step, steps[i]);
    }
    assert_int_equal(f->profile->steps.count, 2);
}

static void calls_are_found_in_any_order(void **state) {
    enum { COUNT = 499, STRIDE = 37 };
    fixture *f = *state;
    for (int64_t i = 0; i < COUNT; i++) {
        int64_t turn = i * STRIDE % COUNT;
        add(f, (event){"k", MS + i, i, (uint64_t)(3 * i + 1)});
        call(f, (uint64_t)(3 * turn + 1), COUNT - turn);
        call(f, (uint64_t)(3 * i + 2), 0);
    }
    reduce(f);
    for (int64_t i = 0; i < COUNT; i++)
        assert_int_equal(f->trace->launches.items[i].duration, COUNT - 1 - i);
}

static void the_innermost_range_is_the_operator(void **state) {
    fixture *f = *state;
    span(f, &f->trace->ranges, "attention", 10, 20);
    span(f, &f->trace->ranges, "forward", 10, 50);
    add(f, (event){"inner", 15, 1});
    add(f, (event){"outer", 30, 1});
    add(f, (event){"outside", 60, 1});
    reduce(f);
    assert_str_is(kg_text_at(&f->trace->catalog, launch_of(f, "inner")->op), "attention");
    assert_str_is(kg_text_at(&f->trace->catalog, launch_of(f, "outer")->op), "forward");
    assert_int_equal(launch_of(f, "outside")->op, 0);
}

static void the_scope_names_steps_and_cuts_the_totals(void **state) {
    fixture *f = *state;
    for (int64_t i = 0; i < 3; i++) {
        span(f, &f->trace->ranges, "iter", 100 * i, 100 * i + 99);
        span(f, &f->trace->ranges, "decode", 100 * i + 50, 100 * i + 90);
        add(f, (event){"k", 100 * i + 10, 7});
        add(f, (event){"k", 100 * i + 60, 5});
        add(f, (event){"k", 100 * i + 60, 9, .device = "1"});
    }
    f->options.scope = (kg_scope){KG_STR("it*"), KG_STR("dec*"), KG_STR("0")};
    reduce(f);
    assert_int_equal(f->profile->steps.count, 3);
    assert_int_equal(f->profile->catalog.kernels.items[0].calls, 3);
    assert_int_equal(f->profile->catalog.kernels.items[0].total, 15);
    assert_false(f->profile->catalog.devices.items[1].used);
    assert_str_is(f->profile->scope, "steps 'it*', range 'dec*', device 0");
}

static void a_kernel_that_runs_far_over_its_stream_is_marked(void **state) {
    fixture *f = *state;
    add(f, (event){"corrupt", 0, 1600 * MS});
    add(f, (event){"a", 100 * US, 50 * US});
    add(f, (event){"b", 200 * US, 50 * US});
    reduce(f);
    assert_int_equal(marked(f), 1);
    assert_true(launch_of(f, "corrupt")->flags);
    assert_int_equal(f->profile->whole.busy, 100 * US);
    assert_int_equal(f->profile->ranks.items[0].compute, 100 * US);
}

static void a_fill_that_outlasts_the_capture_is_marked(void **state) {
    fixture *f = *state;
    add(f, (event){"a", 0, 50 * US});
    add(f, (event){"backwards", 500 * MS, -5});
    add(f, (event){"Memset", 1000 * MS, 600000 * MS, .stream = "copy"});
    reduce(f);
    assert_int_equal(marked(f), 2);
    assert_int_equal(f->profile->notes.count, 3);
    assert_int_equal(f->profile->ledger.losses[KG_LOST_TIMES].lost, 1); /* that kernel has no time at all */
}

static void true_overlaps_are_left_alone(void **state) {
    fixture *f = *state;
    add(f, (event){"firmware", 100, 900});
    add(f, (event){"inside", 200, 100});
    add(f, (event){"aten::linear", 0, 50 * MS});
    add(f, (event){"aten::mm", 1, 1});
    add(f, (event){"beside", 150, 80 * MS, .stream = "9"});
    for (int64_t i = 1; i <= 4; i++) {
        add(f, (event){"shares_its_queue", i * 10 * MS, 5 * MS});
        add(f, (event){"small", i * 10 * MS + US, US});
        add(f, (event){"sometimes_overlaps", i * 10 * MS, 5 * MS, .stream = "11"});
    }
    add(f, (event){"small", 10 * MS + US, US, .stream = "11"});
    add(f, (event){"long_and_last", 100 * MS, 600000 * MS});
    reduce(f);
    assert_int_equal(marked(f), 0);
}

static void busy_time_and_overlap_agree_with_a_count_of_ticks(void **state) {
    enum { TICKS = 4000, COMPUTE = 1, COMMUNICATION = 2, COPY = 4 };
    static const char *const names[] = {"gemm", "ncclKernel_AllReduce", "Memcpy HtoD"};
    fixture *f = *state;
    unsigned char active[TICKS] = {0};
    uint64_t seed = 7, copies = 0;
    int64_t with[8] = {0}, copy_time = 0;
    for (int i = 0; i < 200; i++) {
        uint64_t kind = test_random(&seed, 3);
        int64_t start = (int64_t)test_random(&seed, TICKS - 50), duration = (int64_t)test_random(&seed, 50);
        add(f, (event){names[kind], start, duration});
        copies += kind == 2;
        copy_time += kind == 2 ? duration : 0;
        for (int64_t tick = start; tick < start + duration; tick++)
            active[tick] |= (unsigned char)(1u << kind);
    }
    for (size_t tick = 0; tick < TICKS; tick++)
        for (unsigned both = 0; both < KG_COUNT(with); both++)
            with[both] += active[tick] && (active[tick] & both) == both;
    span(f, &f->trace->steps, "one", 0, TICKS / 2);
    span(f, &f->trace->steps, "two", TICKS / 2, TICKS);
    reduce(f);
    const kg_step *whole = &f->profile->whole, *steps = f->profile->steps.items;
    assert_int_equal(whole->busy, with[0]);
    assert_int_equal(whole->compute, with[COMPUTE]);
    assert_int_equal(whole->communication, with[COMMUNICATION]);
    assert_int_equal(whole->copy, with[COPY]);
    assert_int_equal(whole->communication_overlap, with[COMPUTE | COMMUNICATION]);
    assert_int_equal(whole->copy_overlap, with[COMPUTE | COPY]);
    assert_int_equal(whole->copy_time[KG_COPY_TO_DEVICE], copy_time);
    assert_int_equal(whole->copy_bytes[KG_COPY_TO_DEVICE], 64 * copies);
    assert_int_equal(steps[0].busy + steps[1].busy, whole->busy);
}

static void a_step_lasts_as_long_as_the_slower_of_host_and_device(void **state) {
    fixture *f = *state;
    span(f, &f->trace->steps, "host runs ahead", 0, 10);
    span(f, &f->trace->steps, "host waits", 10, 1000);
    add(f, (event){"k", 5, 300});
    add(f, (event){"k", 5, 100, .device = "1"});
    add(f, (event){"k", 400, 50});
    reduce(f);
    assert_int_equal(f->profile->steps.items[0].wall, 300);
    assert_int_equal(f->profile->steps.items[0].busy, 200);
    assert_int_equal(f->profile->steps.items[1].wall, 990);
}

static void an_inferred_step_lasts_until_the_next(void **state) {
    fixture *f = *state;
    for (int64_t i = 0; i < 5; i++) {
        add(f, (event){"a", 100 * i, 10});
        add(f, (event){"b", 100 * i + 20, 10});
    }
    reduce(f);
    assert_int_equal(f->profile->steps.count, 5);
    KG_EACH (step, f->profile->steps)
        assert_int_equal(step->wall, 100);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_launch_belongs_to_the_step_that_issued_it),
        TEST(calls_are_found_in_any_order),
        TEST(the_innermost_range_is_the_operator),
        TEST(the_scope_names_steps_and_cuts_the_totals),
        TEST(a_kernel_that_runs_far_over_its_stream_is_marked),
        TEST(a_fill_that_outlasts_the_capture_is_marked),
        TEST(true_overlaps_are_left_alone),
        TEST(busy_time_and_overlap_agree_with_a_count_of_ticks),
        TEST(a_step_lasts_as_long_as_the_slower_of_host_and_device),
        TEST(an_inferred_step_lasts_until_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
