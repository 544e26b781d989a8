/* From runs to the points of a chart. */
#include "analysis/runs.h"
#include "analysis/trend/stages.h"
#include "io/folder.h"

enum { RECENT_POINTS = 20, RECENT_SECONDS = 7 * 24 * 3600 };

static size_t count_folders(const kg_runs *runs) {
    kg_intern folders = {0};
    KG_EACH (run, runs->profiles)
        kg_intern_add(&folders, kg_folder_prefix((*run)->origin.path));
    size_t count = folders.keys.count;
    kg_intern_free(&folders);
    return count;
}

/* The runs of one job share their machine's mood, so five of them are no more lasting than one. Two folders
 * of runs without commits are more likely an archive and its newest run than two jobs. */
static bool is_same_job(const kg_point *point, const kg_origin *run, size_t folders) {
    if (!kg_str_equal(point->commit, run->commit) || point->date != run->date)
        return false;
    return kg_str_equal(point->path, run->path) ||
           (folders >= (run->commit.len ? 2u : 3u) &&
            kg_str_equal(kg_folder_prefix(point->path), kg_folder_prefix(run->path)));
}

static kg_str profiler_of(kg_arena *arena, const kg_origin *origin) {
    kg_str name = origin->producer.len ? origin->producer : origin->format;
    if (origin->metric.disturbance == KG_UNDISTURBED)
        return kg_arena_copy(arena, name);
    return kg_str_of(kg_arena_printf(arena, "%.*s (%s)", KG_FMT(name), kg_method_words(&origin->metric)));
}

static kg_point point_of(kg_arena *arena, kg_profile **run, size_t at) {
    const kg_origin *origin = &(*run)->origin;
    kg_point point = {kg_arena_copy(arena, origin->path), kg_arena_copy(arena, origin->commit), origin->date,
                      .first_run = at};
    point.setup[KG_FROM_MACHINE] = kg_device_models(arena, &(kg_runs){.profiles = {run, 1}});
    point.setup[KG_FROM_DRIVER] = kg_arena_copy(arena, origin->driver);
    point.setup[kg_is_compiled(*run) ? KG_FROM_COMPILER : KG_FROM_PROFILER] = profiler_of(arena, origin);
    return point;
}

void kg_find_points(const kg_runs *runs, kg_trend_workload *workload, kg_arena *arena) {
    size_t folders = count_folders(runs);
    for (size_t at = 0; at < runs->profiles.count; at++) {
        kg_profile **run = &runs->profiles.items[at];
        if (!at || !is_same_job(&KG_LAST(workload->points), &(*run)->origin, folders))
            KG_PUSH(workload->points, point_of(arena, run, at));
        KG_LAST(workload->points).runs++;
    }
}

/* By default a busy project's whole week counts, or its steps would age between two nightly jobs. */
size_t kg_first_recent_point(const kg_trend_workload *workload, size_t recent) {
    const kg_point *points = workload->points.items;
    size_t count = workload->points.count, first = count - KG_MIN(count, recent ? recent : RECENT_POINTS);
    int64_t newest = points[count - 1].date;
    while (!recent && first && newest > 0 && points[first - 1].date > newest - RECENT_SECONDS &&
           points[first - 1].date)
        first--;
    return first;
}
