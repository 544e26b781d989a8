#include "ingest/repeats.h"

#include <math.h>

#include "base/hash.h"
#include "ingest/folders/join.h"

/* The least by which a kernel's total differs between runs, as a share of it. */
#define LEAST_SCATTER 0.003
/* Equal figures make a copy when chance gives them less than once in this many pairs of runs. */
#define TELLING_ODDS 300

typedef struct {
    kg_profile *profile;
    int64_t start;
} recording;

/* Sums of hashes, so that the order in which a file names its kernels does not matter. */
typedef struct {
    uint64_t kernels, series, models, commit;
    int64_t wall, varies, disturbance;
} fingerprint;

static fingerprint fingerprint_of(const kg_profile *run) {
    fingerprint print = {.wall = run->whole.wall,
                         .varies = run->origin.metric.varies,
                         .disturbance = run->origin.metric.disturbance};
    KG_EACH (kernel, run->catalog.kernels) {
        uint64_t figures[] = {kg_hash(kernel->name), kernel->calls, (uint64_t)kernel->total,
                              kg_hash(KG_BYTES_OF(kernel->fraction))};
        print.kernels += kg_hash(KG_BYTES_OF(figures));
    }
    KG_EACH (series, run->series) {
        double figures[] = {series->total, series->median, series->least, series->most};
        print.series += kg_hash(KG_BYTES_OF(figures));
    }
    KG_EACH (figure, run->catalog.figures)
        print.series += run->origin.metric.of_suite ? kg_hash(KG_BYTES_OF(figure->mean)) : 0;
    KG_EACH (device, run->catalog.devices)
        print.models += device->used ? kg_hash(device->model) : 0;
    return print;
}

/* Two real runs can have the same figures when those have few digits, as one short launch does. */
static bool is_beyond_chance(const kg_profile *run) {
    double odds = 1, tick = (double)KG_MAX(run->origin.tick_ns, 1);
    KG_EACH (kernel, run->catalog.kernels)
        odds *= kernel->fraction != 0 ? TELLING_ODDS : fmax(LEAST_SCATTER * (double)kernel->total / tick, 1);
    return odds >= TELLING_ODDS;
}

bool kg_same_figures(const kg_profile *a, const kg_profile *b) {
    fingerprint one = fingerprint_of(a), other = fingerprint_of(b);
    return kg_str_equal(KG_BYTES_OF(one), KG_BYTES_OF(other)) && is_beyond_chance(a);
}

/* For two runs of one fingerprint. */
static bool is_copy(recording earlier, recording run) {
    int64_t first = earlier.profile->origin.process, second = run.profile->origin.process;
    if (first != second && first != KG_UNKNOWN && second != KG_UNKNOWN)
        return false;
    if (earlier.start != run.start && earlier.start != KG_NO_TIME && run.start != KG_NO_TIME)
        return false;
    /* A start of 0 proves nothing: some files count time from their first kernel. */
    return (earlier.start == run.start && run.start > 0) || is_beyond_chance(earlier.profile);
}

void kg_drop_copied_runs(kg_runs *runs, const int64_t *starts, bool over_time) {
    kg_intern prints = {0};
    KG_VEC(recording) firsts = {0}; /* by fingerprint */
    const char *example = NULL;
    size_t kept = 0, given = runs->profiles.count;
    for (size_t i = 0; i < given; i++) {
        kg_profile *run = runs->profiles.items[i];
        recording own = {run, starts[i]};
        fingerprint print = fingerprint_of(run);
        print.commit = over_time ? kg_hash(run->origin.commit) : 0;
        uint32_t id = kg_intern_add(&prints, KG_BYTES_OF(print));
        while (firsts.count <= id)
            KG_PUSH(firsts, own);
        kg_profile *earlier = firsts.items[id].profile;
        if (earlier == run || !is_copy(firsts.items[id], own)) {
            runs->profiles.items[kept++] = run;
            continue;
        }
        if (!example)
            example = kg_arena_printf(&runs->arena, "%s has exactly the times of %s", run->origin.path.data,
                                      earlier->origin.path.data);
        kg_join_counters(&earlier->catalog, &run->catalog);
        kg_profile_free(run);
    }
    runs->profiles.count = kept;
    if (example)
        kg_notes_add(&runs->notes, "copied-runs",
                     "%s, so the two are one recording and count once (%zu of %zu runs were left out); "
                     "for repeat runs, record the program again",
                     example, given - kept, given);
    kg_intern_free(&prints);
    KG_FREE(firsts);
}
