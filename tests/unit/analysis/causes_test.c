#include <math.h>

#include "analysis/causes/causes.h"
#include "base/buffer.h"
#include "report/check/words.h"
#include "support/sketch.h"
#include "support/unit.h"

/* One failing row of every kernel in the runs. */
typedef struct {
    kg_runs runs[KG_SIDES];
    kg_row row;
    kg_result result;
    kg_buf text;
    bool unanswered;
} bench;

static int set_up(void **state) {
    *state = KG_NEW(bench, 1);
    return 0;
}

static void clear(bench *b) {
    for (int side = 0; side < KG_SIDES; side++) {
        kg_runs_free(&b->runs[side]);
        KG_FREE(b->row.sides[side].names);
    }
    KG_FREE(b->row.causes);
    kg_result_clear(&b->result);
    kg_buf_free(&b->text);
    *b = (bench){.row.verdict = KG_FAIL};
}

static int tear_down(void **state) {
    clear(*state);
    free(*state);
    return 0;
}

static kg_catalog *catalog_of(bench *b, int side) {
    return &b->runs[side].profiles.items[0]->catalog;
}

static void name_kernels(bench *b) {
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (kernel, catalog_of(b, side)->kernels)
            KG_PUSH(b->row.sides[side].names, kernel->name);
}

/* The captures differ in length. */
static void sketch(bench *b, const sketched *baseline, const sketched *candidate) {
    clear(b);
    sketch_steps(&b->runs[KG_BASELINE], baseline, 4);
    sketch_steps(&b->runs[KG_CANDIDATE], candidate, 6);
    name_kernels(b);
}

static const char *causes(bench *b) {
    kg_evidence *evidence = kg_evidence_new(&b->runs[KG_BASELINE], &b->runs[KG_CANDIDATE]);
    kg_explain_row(evidence, &b->row, &b->result.arena);
    kg_evidence_free(evidence);
    KG_EACH (cause, b->row.causes)
        kg_buf_printf(&b->text, "%s[%s] %s", b->text.len ? "; " : "", cause->kind, cause->message);
    return kg_buf_str(&b->text).data;
}

static const char *broken(bench *b, kg_rule rule) {
    kg_evidence *evidence = kg_evidence_new(&b->runs[KG_BASELINE], &b->runs[KG_CANDIDATE]);
    b->unanswered = false;
    kg_why found = kg_broken_bound(evidence, &b->row, &rule, &b->result);
    b->unanswered |= found.reason == KG_REASON_UNANSWERED_BOUND;
    const char *why =
        kg_is_broken_bound(found.reason) ? kg_reason_text(&b->result.arena, NULL, &found) : NULL;
    kg_evidence_free(evidence);
    return why ? why : b->unanswered ? "unanswered" : "holds";
}

static void splits_the_change(void **state) {
    bench *b = *state;
    sketch(b, SKETCH({"k", 1000, "aten::mm"}), SKETCH({"k", 1500, "aten::mm"}));
    assert_string_equal(causes(b), "[slower] slower launches (1.00 us -> 1.50 us each)");
    assert_str_is(b->row.op, "aten::mm");

    sketch(b, SKETCH({"k", .times = 2}), SKETCH({"k", .times = 3}));
    assert_string_equal(causes(b), "[calls] more launches (2 -> 3 a step)");

    sketch(b, SKETCH({"k", 1000, .times = 2}), SKETCH({"k", 2000, .times = 3}));
    assert_string_equal(causes(b), "[slower] slower launches (1.00 us -> 2.00 us each, +3.00 us); "
                                   "[calls] more launches (2 -> 3 a step, +1.00 us)");

    sketch(b, SKETCH({"k", 1000, .grid = 8, .times = 3}, {"k", 5000, .grid = 64}),
           SKETCH({"k", 1000, .grid = 8}, {"k", 5000, .grid = 64, .times = 3}));
    assert_string_equal(causes(b),
                        "[launch-shape] a costlier mix of launch shapes (mean 2.00 us -> 4.00 us); "
                        "[launch-shape] the grid is eight times larger (8 -> 64 blocks)");

    sketch(b, SKETCH({"k"}), SKETCH({"k"}));
    assert_string_equal(causes(b), "");
}

static void names_what_replaced_a_kernel(void **state) {
    bench *b = *state;
    sketch(b, SKETCH({"old"}), SKETCH({"_Z3newv", 3000}));
    b->row.match = KG_MATCH_REPLACED;
    assert_string_equal(causes(b), "[replaced] old was replaced by new(): +2.00 us a step");

    sketch(b, SKETCH({"a", 3000, .grid = 1}, {"b", .grid = 2}),
           SKETCH({"c", .grid = 3}, {"d", 3000, .grid = 4}));
    b->row.match = KG_MATCH_REPLACED;
    assert_string_equal(causes(b), "[replaced] a and b were replaced by d and c: +0 ns a step");
}

#define ALL_RESOURCES (KG_HAS_REGISTERS | KG_HAS_SHARED | KG_HAS_SCRATCH | KG_HAS_OCCUPANCY)
static const kg_shape lean = {
    .registers = 32, .shared_bytes = 1024, .occupancy_percent = 100, .known = ALL_RESOURCES};
static const kg_shape heavy = {.registers = 128,
                               .shared_bytes = 49152,
                               .scratch_bytes = 64,
                               .occupancy_percent = 25,
                               .known = ALL_RESOURCES};

static void names_resources_with_both_values(void **state) {
    bench *b = *state;
    sketch(b, SKETCH({"k", .shape = lean}), SKETCH({"k", .shape = heavy}));
    assert_string_equal(causes(b), "[scratch] scratch memory (spills) rose from 0 B to 64 B; "
                                   "[registers] registers rose from 32 to 128; "
                                   "[shared-memory] shared memory rose from 1.00 KiB to 48.0 KiB; "
                                   "[launch-shape] occupancy fell from 100% to 25%");
    sketch(b, SKETCH({"k"}), SKETCH({"k", .grid = 4, .shape = heavy}));
    assert_string_equal(causes(b), ""); /* the baseline does not say */
}

static void count(bench *b, const char *name, double before, double after) {
    kg_catalog_count(catalog_of(b, KG_BASELINE), 0, kg_str_of(name), before * 4, 4);
    if (!isnan(after))
        kg_catalog_count(catalog_of(b, KG_CANDIDATE), 0, kg_str_of(name), after * 6, 6);
}

static void sketch_counters(bench *b) {
    sketch(b, SKETCH({"k"}), SKETCH({"k"}));
    count(b, "SQ_WAVES", 1000, 1500);
    count(b, "SQ_INSTS_LDS", 0, 9000);
    count(b, "SQ_INSTS_VALU", 5000, 5100);
    count(b, "GRBM_COUNT", 100, 900);
    count(b, "FETCH_SIZE", 1024, 1950);
    count(b, "L2CacheHit", 99, 94);
    count(b, "TA_BUSY_sum", 10, NAN);
}

static void ranks_counters_by_how_far_they_moved(void **state) {
    sketch_counters(*state);
    assert_string_equal(causes(*state), "[counter] bytes fetched nearly doubled (1.00 MiB -> 1.90 MiB); "
                                        "[counter] L2 hit rate fell from 99.0% to 94.0%; "
                                        "[counter] SQ_INSTS_LDS rose from 0 to 9.00 k; "
                                        "[counter] SQ_WAVES rose 50% (1.00 k -> 1.50 k)");
}

static kg_rule rule_on_counter(kg_counter_bound *bound) {
    kg_rule rule = kg_rule_unset();
    rule.counters.items = bound;
    rule.counters.count = 1;
    return rule;
}

#define BOUND(name, rise, fall) rule_on_counter(&(kg_counter_bound){KG_STR(name), rise, fall})

static void bounds_counters(void **state) {
    bench *b = *state;
    sketch_counters(b);
    assert_string_equal(broken(b, BOUND("SQ_WAVES", 49, NAN)),
                        "SQ_WAVES rose 50% (1.00 k -> 1.50 k); max_rise is 49%");
    assert_string_equal(broken(b, BOUND("SQ_WAVES", 50, 0)), "holds");
    assert_contains(broken(b, BOUND("SQ_*", 1000, NAN)), "SQ_INSTS_LDS rose");
    assert_contains(broken(b, BOUND("bytes_fetched", 10, NAN)), "nearly doubled");
    assert_contains(broken(b, BOUND("l2_hit_rate", NAN, 5)), "max_fall is 5%");
    assert_string_equal(broken(b, BOUND("l2_hit_rate", 0, NAN)), "holds");
    assert_string_equal(broken(b, BOUND("TA_BUSY_sum", 10, NAN)), "unanswered");
    assert_string_equal(broken(b, BOUND("SQ_WAVE", 10, NAN)), "unanswered");
    assert_int_equal(b->result.warnings.count, 2);
}

static void bounds_registers_and_scratch(void **state) {
    bench *b = *state;
    kg_rule registers = kg_rule_unset(), scratch = registers;
    registers.max_registers = 32;
    scratch.max_scratch = 0;
    sketch(b, SKETCH({"k", .shape = heavy}), SKETCH({"k", .shape = lean}));
    assert_string_equal(broken(b, registers), "holds");
    assert_string_equal(broken(b, scratch), "holds");
    sketch(b, SKETCH({"k"}), SKETCH({"k", .shape = lean, .times = 9}, {"k", .shape = heavy}));
    assert_string_equal(broken(b, registers), "uses 128 registers; max_registers is 32");
    assert_string_equal(broken(b, scratch), "uses 64 B of scratch memory; max_scratch is 0 B");
    sketch(b, SKETCH({"k", .shape = lean}), SKETCH({"k"}));
    assert_string_equal(broken(b, registers), "unanswered");
    assert_string_equal(broken(b, scratch), "unanswered");
}

enum {
    SCALAR = 1 << KG_MIX_SCALAR_FLOAT,
    SSE = 1 << KG_MIX_VECTOR | 1 << KG_MIX_VECTOR_128,
    AVX = 1 << KG_MIX_VECTOR | 1 << KG_MIX_VECTOR_256,
    FMA = 1 << KG_MIX_FMA
};

/* Four instructions of the class `hot`, which have all the samples, and eight of `cold`. */
static void sketch_listings(bench *b, const uint32_t hot[KG_SIDES], const uint32_t cold[KG_SIDES]) {
    clear(b);
    for (int side = 0; side < KG_SIDES; side++) {
        kg_instruction code[12];
        for (size_t i = 0; i < KG_COUNT(code); i++)
            code[i] = (kg_instruction){.percent = i < 4 ? 25 : 0, .classes = i < 4 ? hot[side] : cold[side]};
        sketch_summary(&b->runs[side], SKETCH({"f", .times = 10u << side}), kg_sample_weight);
        if (hot[side])
            kg_catalog_set_listing(catalog_of(b, side), 0, (kg_listing){code, KG_COUNT(code)});
    }
    name_kernels(b);
}

static void explains_and_bounds_listings(void **state) {
    static const struct {
        uint32_t hot[KG_SIDES], cold[KG_SIDES];
        const char *cause, *bound;
    } cases[] = {
        {{AVX | FMA, SCALAR},
         {AVX, SCALAR},
         "[instructions] no longer vectorised: 256-bit instructions 12 -> 0, FMA 4 -> 0",
         "has no vector"},
        {{AVX, SCALAR},
         {SCALAR, AVX},
         "[instructions] no longer vectorised: samples in vector instructions 100% -> 0%, 256-bit "
         "instructions 4 -> 8",
         "do not run"},
        {{SCALAR, SSE}, {0, 0}, "[instructions] now vectorised: 128-bit instructions 0 -> 4", "holds"},
        {{AVX, SSE},
         {0, 0},
         "[instructions] narrower vectors: 256-bit instructions 4 -> 0, 128-bit instructions 0 -> 4",
         "holds"},
        {{AVX | FMA, AVX}, {0, 0}, "[instructions] other code: FMA 4 -> 0", "holds"},
        {{AVX, 0}, {0, 0}, "", "unanswered"},
    };
    kg_rule rule = kg_rule_unset();
    rule.vectorised = KG_ON;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        sketch_listings(*state, cases[i].hot, cases[i].cold);
        assert_string_equal(causes(*state), cases[i].cause);
        assert_contains(broken(*state, rule), cases[i].bound);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(splits_the_change),
        TEST(names_what_replaced_a_kernel),
        TEST(names_resources_with_both_values),
        TEST(ranks_counters_by_how_far_they_moved),
        TEST(bounds_counters),
        TEST(bounds_registers_and_scratch),
        TEST(explains_and_bounds_listings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
