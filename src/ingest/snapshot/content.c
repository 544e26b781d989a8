#include "ingest/snapshot/content.h"

#include "base/limits.h"
#include "ingest/folders/file_names.h"
#include "ingest/snapshot/catalog.h"
#include "ingest/work.h"

#define MOST_RANK INT32_MAX

/* Codes a list's length, then loops with `item` at each element. Reading adds them one by one, so that
 * memory follows the bytes that are really there. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator */
#define CODE_EACH(item, coder, vec, most)                                                                  \
    for (size_t at = 0, length = kg_code_count(coder, (vec).count, most); at < length && !(coder)->failed; \
         at++)                                                                                             \
        for (__typeof__((vec).items) item =                                                                \
                 ((coder)->out ? (void)0 : KG_PUSH(vec, (__typeof__(*item)){0}), &(vec).items[at]);        \
             item; item = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

static int64_t code_time(kg_coder *coder, int64_t ns) {
    return (int64_t)kg_code_number(coder, (uint64_t)ns, KG_MAX_TIME_NS);
}

static int64_t code_rank(kg_coder *coder, int64_t rank) {
    return (int64_t)kg_code_number(coder, (uint64_t)rank + 1, MOST_RANK) - 1;
}

static void code_origin(kg_coder *coder, kg_profile *profile) {
    static const kg_metric *const methods[] = {&kg_device_time,   &kg_counted_time,    &kg_replayed_time,
                                               &kg_host_time,     &kg_repetition_time, &kg_mean_time,
                                               &kg_sample_weight, &kg_sample_share};
    kg_origin *origin = &profile->origin;
    kg_str unit = origin->metric.unit;
    uint32_t method = 0;
    while (method < KG_COUNT(methods) && !kg_same_method(methods[method], &origin->metric))
        method++;
    kg_str *texts[] = {&origin->format, &origin->producer, &unit,
                       &origin->event,  &origin->commit,   &profile->scope};
    for (size_t i = 0; i < KG_COUNT(texts); i++)
        *texts[i] = kg_code_kept_text(coder, *texts[i], &profile->catalog.arena);
    origin->metric = *methods[kg_code_id(coder, method, KG_COUNT(methods)) % KG_COUNT(methods)];
    origin->metric.unit = unit;
    origin->tick_ns = code_time(coder, origin->tick_ns);
    origin->rank = code_rank(coder, origin->rank);
    origin->world_size = code_rank(coder, origin->world_size);
    origin->truncated = kg_code_number(coder, origin->truncated, 1);
}

static void code_step(kg_coder *coder, kg_step *step) {
    int64_t *times[] = {&step->wall,          &step->busy, &step->compute,
                        &step->communication, &step->copy, &step->communication_overlap,
                        &step->copy_overlap};
    step->count = kg_code_number(coder, step->count, UINT32_MAX);
    kg_coder_require(coder, step->count);
    for (size_t i = 0; i < KG_COUNT(times); i++)
        *times[i] = code_time(coder, *times[i]);
    for (size_t direction = 0; direction <= KG_COPY_FILL; direction++) {
        step->copy_time[direction] = code_time(coder, step->copy_time[direction]);
        step->copy_bytes[direction] = kg_code_number(coder, step->copy_bytes[direction], INT64_MAX);
    }
}

static void code_sample(kg_coder *coder, kg_sample *sample, kg_sample *previous, size_t steps) {
    sample->duration = kg_code_change(coder, sample->duration, previous->duration, KG_MAX_TIME_NS);
    sample->step = (uint32_t)kg_code_change(coder, sample->step, previous->step, (int64_t)steps);
    *previous = *sample;
}

static void code_samples(kg_coder *coder, kg_series *series, size_t steps) {
    kg_sample previous = {0};
    CODE_EACH(sample, coder, series->samples, KG_MIN(series->calls, KG_SERIES_SAMPLES))
    code_sample(coder, sample, &previous, steps);
    CODE_EACH(sample, coder, series->longest, KG_MIN(series->calls, KG_SERIES_EDGE))
    code_sample(coder, sample, &previous, steps);
    kg_coder_require(coder, !series->samples.count || series->longest.count);
}

static void code_cells(kg_coder *coder, kg_series *series, size_t steps) {
    kg_cell previous = {0};
    CODE_EACH(cell, coder, series->cells, steps + 1) {
        cell->step = (uint32_t)kg_code_change(coder, cell->step, previous.step, (int64_t)steps);
        cell->calls = kg_code_number(coder, cell->calls, series->calls);
        cell->total = kg_code_change(coder, cell->total, previous.total, KG_MAX_TIME_NS);
        kg_coder_require(coder, cell->calls && (!previous.calls || cell->step > previous.step));
        previous = *cell;
    }
}

static void code_series(kg_coder *coder, kg_profile *profile) {
    const kg_catalog *catalog = &profile->catalog;
    uint32_t kernel = 0;
    CODE_EACH(series, coder, profile->series, KG_NO_ID - 1) {
        series->kernel = kernel +=
            kg_code_id(coder, series->kernel - kernel, catalog->kernels.count - kernel);
        series->shape = kg_code_id(coder, series->shape, catalog->shapes.keys.count + 1);
        series->op = kg_code_id(coder, series->op, catalog->texts.keys.count + 1);
        series->calls = kg_code_number(coder, series->calls, KG_MOST_CODED_CALLS);
        series->impossible_calls = kg_code_number(coder, series->impossible_calls, KG_MOST_CODED_CALLS);
        double *figures[] = {&series->total, &series->median, &series->least, &series->most,
                             &series->deviation};
        for (size_t i = 0; i < KG_COUNT(figures); i++)
            *figures[i] = kg_code_real(coder, *figures[i], (double)KG_MAX_TIME_NS);
        kg_coder_require(coder, series->total >= 0);
        code_samples(coder, series, profile->steps.count);
        code_cells(coder, series, profile->steps.count);
    }
}

/* A run's ranks are all unknown, or all known and rising. */
static void code_ranks(kg_coder *coder, kg_profile *profile) {
    CODE_EACH(rank, coder, profile->ranks, MOST_RANK) {
        rank->rank = code_rank(coder, rank->rank);
        rank->compute = code_time(coder, rank->compute);
        rank->communication = code_time(coder, rank->communication);
        rank->devices = (uint32_t)kg_code_number(coder, rank->devices, UINT32_MAX);
        if (rank > profile->ranks.items)
            kg_coder_require(coder, rank[-1].rank == KG_UNKNOWN ? rank->rank == KG_UNKNOWN
                                                                : rank->rank > rank[-1].rank);
    }
    kg_coder_require(coder, profile->ranks.count);
}

/* Adds the text without each mention of the folder. */
static void add_without_folder(kg_buf *out, kg_str text, kg_str folder) {
    for (size_t at = 0; at < text.len; at++) {
        bool mentioned = folder.len && (!at || text.data[at - 1] == ' ') && at + folder.len < text.len &&
                         text.data[at + folder.len] == '/' &&
                         !memcmp(text.data + at, folder.data, folder.len);
        if (mentioned)
            at += folder.len;
        else
            kg_buf_char(out, text.data[at]);
    }
}

static void code_notes(kg_coder *coder, kg_profile *profile) {
    size_t count = kg_code_count(coder, profile->notes.count, SIZE_MAX);
    kg_buf bare = {0};
    for (size_t i = 0; i < count && !coder->failed; i++) {
        kg_note note = coder->out ? profile->notes.items[i] : (kg_note){"", ""};
        bare.len = 0;
        add_without_folder(&bare, kg_str_of(note.message), kg_folder_of(profile->origin.path));
        kg_str code = kg_code_text(coder, kg_str_of(note.code)),
               message = kg_code_prose(coder, kg_buf_str(&bare));
        if (!coder->out)
            kg_notes_add(&profile->notes, kg_arena_copy(&profile->catalog.arena, code).data, "%.*s",
                         KG_FMT(message));
    }
    kg_buf_free(&bare);
}

static void code_profile(kg_coder *coder, kg_profile *profile) {
    code_origin(coder, profile);
    kg_code_catalog(coder, &profile->catalog);
    profile->step_source = kg_code_id(coder, profile->step_source, KG_STEPS_INFERRED + 1);
    code_step(coder, &profile->whole);
    CODE_EACH(step, coder, profile->steps, KG_MAX_STEPS)
    code_step(coder, step);
    kg_coder_require(coder, (profile->step_source == KG_STEPS_NONE) == !profile->steps.count);
    code_series(coder, profile);
    uint32_t previous = 0;
    CODE_EACH(id, coder, profile->order, profile->series.count ? KG_MAX_ORDER : 0)
    previous = *id = (uint32_t)kg_code_change(coder, *id, previous, (int64_t)profile->series.count - 1);
    code_ranks(coder, profile);
    code_notes(coder, profile);
    kg_coder_require(coder, kg_has_work(&profile->catalog) && profile->series.count);
}

bool kg_encode_profiles(const kg_runs *runs, kg_buf *out) {
    kg_coder coder = {out};
    kg_code_count(&coder, runs->profiles.count, KG_MAX_SNAPSHOT_RUNS);
    KG_EACH (profile, runs->profiles)
        code_profile(&coder, *profile);
    return !coder.failed;
}

bool kg_decode_profiles(kg_str content, kg_str path, kg_runs *runs, size_t *fault) {
    kg_coder coder = {NULL, content};
    size_t first = runs->profiles.count, count = kg_code_count(&coder, 0, KG_MAX_SNAPSHOT_RUNS);
    for (size_t i = 0; i < count && !coder.failed; i++) {
        KG_PUSH(runs->profiles, kg_profile_new(&(kg_origin){path, .process = KG_UNKNOWN}));
        code_profile(&coder, KG_LAST(runs->profiles));
    }
    kg_coder_require(&coder, count && !coder.unread.len);
    *fault = content.len - coder.unread.len;
    while (coder.failed && runs->profiles.count > first)
        kg_profile_free(runs->profiles.items[--runs->profiles.count]);
    return !coder.failed;
}
