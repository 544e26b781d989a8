#include "ingest/digest/digest.h"
#include "ingest/reduce.h"
#include "ingest/snapshot/content.h"
#include "ingest/snapshot/snapshot.h"
#include "support/unit.h"

static void add_launches(kg_trace *trace) {
    uint64_t seed = 3;
    uint32_t kernels[] = {kg_trace_kernel(trace, KG_KIND_KERNEL, KG_STR("gemm<\"a\0b\">")),
                          kg_trace_kernel(trace, KG_KIND_COPY, KG_STR("Memcpy HtoD"))};
    kg_shape shape = {9, {1, 2, 3}, {4, 5, 6}, 7, 8, 9, 10, 11, 12, 13, KG_HAS_GRID | KG_HAS_BYTES};
    for (int64_t i = 0; i < 12; i++) {
        kg_launch launch = {i * 1000, i == 6 ? -1 : (int64_t)test_random(&seed, 900),
                            .kernel = kernels[i % 2]};
        launch.shape = kg_catalog_shape(&trace->catalog, &shape);
        launch.op = kg_catalog_text(&trace->catalog, KG_STR("aten::mm"));
        launch.lane = kg_trace_lane(trace, KG_STR("0"), KG_STR("7"));
        kg_trace_add_launch(trace, &launch);
        if (i % 4 == 0)
            KG_PUSH(trace->steps, (kg_span){i * 1000, i * 1000 + 3999});
    }
}

/* Those that format 1 lacks. */
static void add_later_fields(kg_profile *run) {
    kg_catalog *catalog = &run->catalog;
    kg_metric rate = {KG_STR("rate"), KG_STR("GB/s"), KG_HIGHER_IS_BETTER, KG_VARIES_HARNESS,
                      .on_request = true};
    kg_catalog_add_figure(catalog,
                          (kg_figure){KG_NO_ID, kg_catalog_metric(catalog, &rate), 3, 1.5, 0.25, true});
    kg_catalog_add_figure(catalog, (kg_figure){0, 0, 1, -2});
    kg_series *series = run->series.items;
    series->phase = run->steps.items[1].phase = kg_catalog_text(catalog, KG_STR("decode"));
    series->module = kg_catalog_text(catalog, KG_STR("Model_0.MLP_3"));
    series->inputs = kg_catalog_text(catalog, KG_STR("[2, 3]"));
    series->site = kg_catalog_text(catalog, KG_STR("model.py:7"));
    run->steps.items[1].batch = 32;
    run->steps.items[1].starved = 11;
    run->origin.date = 1700000000;
    KG_PUSH(run->collectives, (kg_collective){1, 2, 77});
    kg_ledger_record(&run->ledger, KG_LOST_TIMES, 2, 900);
}

static void assert_later_fields(const kg_profile *got, const kg_profile *made) {
    const kg_metric *rate = got->catalog.metrics.items;
    assert_str_is(rate->unit, "GB/s");
    assert_true(rate->better == KG_HIGHER_IS_BETTER && rate->varies == KG_VARIES_HARNESS && rate->on_request);
    const kg_figure *whole = kg_catalog_find_figure(&got->catalog, KG_NO_ID, 0);
    assert_true(whole->count == 3 && whole->mean == 1.5 && whole->deviation == 0.25 && whole->witness);
    assert_true(kg_catalog_find_figure(&got->catalog, 0, 0)->mean == -2);
    const kg_series *series = got->series.items;
    assert_str_is(kg_text_at(&got->catalog, series->phase), "decode");
    assert_str_is(kg_text_at(&got->catalog, series->module), "Model_0.MLP_3");
    assert_str_is(kg_text_at(&got->catalog, series->inputs), "[2, 3]");
    assert_str_is(kg_text_at(&got->catalog, series->site), "model.py:7");
    assert_int_equal(got->origin.date, 1700000000);
    assert_memory_equal(got->collectives.items, made->collectives.items, sizeof(kg_collective));
    assert_memory_equal(&got->ledger, &made->ledger, sizeof(kg_ledger));
}

/* Every field has a value that a zeroed one would not give. */
static kg_runs full_runs(void) {
    kg_trace *trace = kg_trace_new(KG_STR("/home/someone/my runs/t.json"));
    trace->origin = (kg_origin){trace->origin.path,
                                KG_STR("kineto"),
                                KG_STR("PyTorch"),
                                .event = KG_STR("event"),
                                KG_STR("abc123"),
                                .metric = kg_counted_time,
                                1000,
                                3,
                                8,
                                4242};
    add_launches(trace);
    kg_trace_add_summary(trace,
                         &(kg_summary){kg_trace_kernel(trace, KG_KIND_KERNEL, KG_STR("bench")), .calls = 3,
                                       .total = 7, .mean = 2.2, .median = 2.1, .least = 0.1, .most = 3.3});
    kg_catalog_count(&trace->catalog, 0, KG_STR("TCC_HIT"), -0.1, 2);
    kg_instruction lines[] = {{0x4010, KG_STR("vfmadd"), KG_STR("/home/someone/a.c:3"), 12.5, 6},
                              {0x4004, KG_STR("ret")}};
    kg_catalog_set_listing(&trace->catalog, 0, (kg_listing){lines, 2});
    trace->catalog.devices.items[0] =
        (kg_device){KG_STR("0"), KG_STR("MI300X"), KG_STR("gfx942"), 304, 8, {1.5}, 2.5, true};
    kg_notes_add(&trace->notes, "skipped", "/tmp/elsewhere/u.json: 1/2 of it");
    kg_runs runs = {0};
    kg_error err;
    KG_PUSH(runs.profiles, NULL);
    assert_int_equal(kg_reduce(trace, &(kg_load_options){0}, runs.profiles.items, &err), KG_OK);
    kg_trace_free(trace);
    add_later_fields(runs.profiles.items[0]);
    return runs;
}

static kg_status read_bytes(kg_str file, kg_runs *runs, kg_error *err) {
    kg_source *in = NULL;
    KG_TRY(kg_source_open_bytes("s.kgs", file, NULL, &in, err));
    kg_status status = kg_read_snapshot(in, &(kg_load_options){0}, runs, err);
    kg_source_close(in);
    return status;
}

static kg_buf written(const kg_runs *runs) {
    kg_buf file = {0};
    kg_error err;
    assert_int_equal(kg_write_snapshot(runs, "s.kgs", &file, &err), KG_OK);
    return file;
}

static void assert_same_samples(const kg_sample *a, const kg_sample *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_true(a[i].duration == b[i].duration && a[i].step == b[i].step);
}

static void assert_same_series(const kg_series *a, const kg_series *b) {
    assert_true(a->kernel == b->kernel && a->shape == b->shape && a->op == b->op && a->calls == b->calls);
    assert_true(a->total == b->total && a->median == b->median && a->least == b->least && a->most == b->most);
    assert_true(a->deviation == b->deviation && a->impossible_calls == b->impossible_calls);
    assert_true(a->samples.count == b->samples.count && a->longest.count == b->longest.count &&
                a->cells.count == b->cells.count);
    assert_same_samples(a->samples.items, b->samples.items, a->samples.count);
    assert_same_samples(a->longest.items, b->longest.items, a->longest.count);
    for (size_t i = 0; i < a->cells.count; i++) {
        const kg_cell *ours = &a->cells.items[i], *theirs = &b->cells.items[i];
        assert_true(ours->step == theirs->step && ours->calls == theirs->calls &&
                    ours->total == theirs->total);
    }
}

static void assert_full_catalog(const kg_catalog *got, const kg_catalog *made) {
    assert_int_equal(got->kernels.count, made->kernels.count);
    for (size_t i = 0; i < made->kernels.count; i++) {
        const kg_kernel *a = &got->kernels.items[i], *b = &made->kernels.items[i];
        assert_true(kg_str_equal(a->name, b->name) && a->kind == b->kind && a->calls == b->calls);
        assert_true(a->total == b->total && a->fraction == b->fraction &&
                    a->listing.count == b->listing.count);
    }
    const kg_instruction *lines = got->kernels.items[0].listing.items;
    assert_true(lines[0].percent == 12.5 && lines[0].classes == 6 && lines[1].address == 0x4004);
    assert_str_is(lines[0].text, "vfmadd");
    assert_str_is(lines[0].source, "a.c:3");
    assert_memory_equal(kg_shape_at(got, 1), kg_shape_at(made, 1), sizeof(kg_shape));
    assert_memory_equal(got->counters.items, made->counters.items, sizeof(kg_counter));
    const kg_device *device = got->devices.items;
    assert_str_is(device->model, "MI300X");
    assert_str_is(device->architecture, "gfx942");
    assert_true(device->compute_units == 304 && device->dies == 8 && device->used);
    assert_true(device->peak_gflops[KG_VECTOR_FP32] == 1.5 && device->peak_gigabytes == 2.5);
}

static void keeps_every_figure_and_no_path(void **state) {
    (void)state;
    kg_runs runs = full_runs(), again = {0};
    kg_buf file = written(&runs), content = {0};
    kg_error err;
    if (read_bytes(kg_buf_str(&file), &again, &err))
        abort();
    const kg_profile *made = runs.profiles.items[0], *got = again.profiles.items[0];
    assert_str_is(got->origin.commit, "abc123");
    assert_str_is(got->origin.producer, "PyTorch");
    assert_str_is(got->origin.event, "event");
    assert_true(got->origin.metric.disturbance == KG_UNDER_COUNTERS && got->origin.tick_ns == 1000);
    assert_true(got->origin.rank == 3 && got->origin.world_size == 8 && got->origin.process == KG_UNKNOWN);
    assert_full_catalog(&got->catalog, &made->catalog);
    assert_later_fields(got, made);
    assert_true(got->series.count == 3 && got->steps.count == 3 && got->order.count == made->order.count);
    for (size_t i = 0; i < made->series.count; i++)
        assert_same_series(&got->series.items[i], &made->series.items[i]);
    assert_memory_equal(got->steps.items, made->steps.items, 3 * sizeof(kg_step));
    assert_memory_equal(&got->whole, &made->whole, sizeof(kg_step));
    assert_memory_equal(got->order.items, made->order.items, made->order.count * sizeof(uint32_t));
    assert_int_equal(got->ranks.items[0].compute, made->ranks.items[0].compute);
    assert_string_equal(got->notes.items[0].message, "u.json: 1/2 of it");
    assert_true(kg_str_starts(kg_str_of(got->notes.items[1].message), "t.json: "));
    kg_encode_profiles(&runs, &content);
    assert_false(kg_str_has(kg_buf_str(&content), "someone") || kg_str_has(kg_buf_str(&content), "my runs"));
    kg_buf_free(&content);
    kg_buf_free(&file);
    kg_runs_free(&runs);
    kg_runs_free(&again);
}

static void still_reads_the_catalog_of_version_1(void **state) {
    (void)state;
    kg_runs runs = full_runs(), frozen = {0};
    kg_error err;
    kg_str path = KG_STR(KG_SAMPLES "/snapshot/v1-catalog.kgs");
    assert_int_equal(kg_load_runs(&path, 1, &(kg_load_options){0}, &frozen, &err), KG_OK);
    assert_full_catalog(&frozen.profiles.items[0]->catalog, &runs.profiles.items[0]->catalog);
    kg_runs_free(&runs);
    kg_runs_free(&frozen);
}

static void refuses_every_cut_and_every_flipped_bit(void **state) {
    (void)state;
    kg_runs runs = full_runs(), none = {0};
    kg_buf file = written(&runs);
    kg_error err;
    for (size_t at = 0; at < file.len; at++) {
        assert_int_equal(read_bytes((kg_str){file.data, at}, &none, &err), KG_ERR_TRUNCATED);
        char sound = file.data[at];
        file.data[at] = (char)(sound ^ 1 << at % 8);
        assert_int_not_equal(read_bytes(kg_buf_str(&file), &none, &err), KG_OK);
        file.data[at] = sound;
    }
    assert_int_equal(none.profiles.count, 0);
    kg_buf_free(&file);
    kg_runs_free(&runs);
}

/* The checksum is no defence against a forger, so content that is let in must be fit to use. */
static void changed_content_is_refused_or_sound(void **state) {
    (void)state;
    kg_runs runs = full_runs();
    kg_buf content = {0};
    kg_encode_profiles(&runs, &content);
    size_t refused = 0, accepted = 0;
    for (size_t trial = 0; trial < 4 * content.len; trial++) {
        static const char values[] = {0, 1, 0x7F, (char)0xFF};
        char sound = content.data[trial / 4];
        content.data[trial / 4] = values[trial % 4];
        kg_runs read = {0};
        bool sound_content = true;
        for (int twice = 0; twice < 2; twice++)
            sound_content &= kg_decode_profiles(kg_buf_str(&content), KG_STR("s"), &read);
        refused += !sound_content;
        if (sound_content) {
            kg_profile_merge(read.profiles.items[0], read.profiles.items[1]);
            accepted++;
        }
        kg_runs_free(&read);
        content.data[trial / 4] = sound;
    }
    assert_true(refused > content.len / 2 && accepted > content.len / 2);
    kg_buf_free(&content);
    kg_runs_free(&runs);
}

static void runs_are_ordered_by_date_and_the_undated_stay(void **state) {
    (void)state;
    static const int64_t dates[] = {30, 0, 10, 30, 20}, places[] = {2, 1, 4, 0, 3};
    kg_runs runs = {0};
    for (size_t i = 0; i < KG_COUNT(dates); i++)
        KG_PUSH(runs.profiles, kg_profile_new(&(kg_origin){.process = (int64_t)i, .date = dates[i]}));
    kg_order_by_date(&runs);
    for (size_t i = 0; i < KG_COUNT(dates); i++)
        assert_int_equal(runs.profiles.items[i]->origin.process, places[i]);
    kg_runs_free(&runs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_figure_and_no_path),
        cmocka_unit_test(still_reads_the_catalog_of_version_1),
        cmocka_unit_test(refuses_every_cut_and_every_flipped_bit),
        cmocka_unit_test(runs_are_ordered_by_date_and_the_undated_stay),
        cmocka_unit_test(changed_content_is_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
