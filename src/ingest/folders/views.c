/* Of several views of the same launches the richest counts: single launches over a summary, and
 * nanoseconds over microseconds. Copies, calls and markers join it, and a table counts once with its
 * summary. */
#include "ingest/folders/views.h"

#include "base/quantity.h"
#include "base/word_lists.h"
#include "ingest/folders/file_names.h"
#include "ingest/folders/join.h"
#include "ingest/work.h"
#include "io/folder.h"

bool kg_is_untimed_counters(const kg_trace *trace) {
    return !kg_is_measured(&trace->origin.metric) && trace->catalog.kernels.count;
}

bool kg_is_side_table(const kg_trace *trace) {
    return kg_format_named(trace->origin.format)->side_table || kg_is_untimed_counters(trace);
}

bool kg_has_side_events(const kg_trace *trace) {
    return kg_catalog_has(&trace->catalog, KG_KIND_API) || kg_catalog_has(&trace->catalog, KG_KIND_COPY) ||
           trace->ranges.count;
}

int kg_view_richness(const kg_trace *trace, const kg_folder_layout *layout) {
    const kg_origin *origin = &trace->origin;
    const kg_input_format *format = kg_format_named(origin->format);
    if (!kg_has_work(&trace->catalog))
        return 0;
    const bool merits[] = {
        kg_has_device_work(&trace->catalog),
        origin->metric.disturbance != KG_REPLAYED && !origin->metric.relative,
        trace->launch_count > 0,
        origin->metric.disturbance != KG_UNDER_COUNTERS,
        !format->trims_overlaps,
        origin->tick_ns <= 1,
        trace->catalog.shapes.keys.count > 0,
        kg_catalog_has(&trace->catalog, KG_KIND_API),
        format->native,
        !kg_str_is(origin->metric.unit, "samples") && !kg_str_is(origin->metric.unit, "weight"),
        kg_starts_with_one_of(kg_file_name(origin->path), layout->main_files),
    };
    int richness = 1;
    for (size_t i = 0; i < KG_COUNT(merits); i++)
        richness = 2 * richness + merits[i];
    return richness;
}

static bool has_same_work(const kg_trace *a, const kg_trace *b) {
    return kg_same_work(&a->catalog, &b->catalog, KG_MAX(a->origin.tick_ns, b->origin.tick_ns));
}

/* Names that differ in a word such as "hip" or "cuda" share a stem, so the content has the last word. */
static bool is_view_of(const kg_trace *best, const kg_trace *other) {
    if (!kg_has_work(&best->catalog))
        return true;
    if (!kg_has_work(&other->catalog))
        return !kg_str_equal(best->origin.format, other->origin.format) || kg_is_side_table(other);
    if (kg_has_device_work(&best->catalog) != kg_has_device_work(&other->catalog))
        return kg_format_named(other->origin.format)->splits_off_host;
    return !kg_str_equal(best->origin.format, other->origin.format) ||
           (best->origin.metric.disturbance == KG_UNDER_COUNTERS) !=
               (other->origin.metric.disturbance == KG_UNDER_COUNTERS) ||
           has_same_work(best, other);
}

static void compare_views(kg_trace *best, const kg_trace *view) {
    kg_kernel ours = kg_work_totals(&best->catalog), theirs = kg_work_totals(&view->catalog);
    if (!theirs.calls || theirs.kind != ours.kind)
        return;
    /* The timing file of a counter pass holds the same slowed launches. */
    if (view->origin.metric.disturbance == KG_UNDER_COUNTERS && has_same_work(best, view))
        best->origin.metric = kg_counted_time;
    if (!kg_same_method(&view->origin.metric, &best->origin.metric))
        return;
    if (theirs.calls > ours.calls && kg_times_launches(&best->origin.metric)) {
        kg_ledger lacking = {.losses[KG_LOST_BESIDE_VIEW] = {theirs.calls - ours.calls, theirs.calls}};
        kg_ledger_keep_worst(&best->ledger, &lacking);
    }
    if (theirs.calls != ours.calls)
        kg_notes_add(
            &best->notes, "views-differ",
            "%s and %s were taken for views of one run, yet they have %s and %s launches; the first is used",
            best->origin.path.data, view->origin.path.data, kg_show_count(ours.calls).text,
            kg_show_count(theirs.calls).text);
}

/* Tables of single events come before their summaries, and both before whole views of the run. */
static int joining_turn(const kg_trace *view, const kg_folder_layout *layout) {
    bool detailed = view->launch_count || view->calls.count;
    if (kg_is_one_of(kg_unpacked_name(view->origin.path), layout->first_joined))
        return 0;
    if (!kg_has_work(&view->catalog))
        return detailed ? 0 : 2;
    return detailed ? 1 : 3;
}

/* Of files with no work, the one that says most about why. Counters need their own file's kernels. */
static int precedence(const kg_trace *trace, const kg_folder_layout *layout) {
    if (kg_has_work(&trace->catalog))
        return kg_view_richness(trace, layout);
    if (kg_is_untimed_counters(trace))
        return 0;
    return !kg_is_side_table(trace) ? -1 : kg_has_side_events(trace) ? -2 : -3;
}

kg_trace *kg_take_recording(kg_traces *traces, const kg_folder_layout *layout) {
    enum { TURNS = 4 };
    kg_trace **richest = traces->items;
    KG_EACH (trace, *traces)
        if (precedence(*trace, layout) > precedence(*richest, layout))
            richest = trace;
    kg_trace *best = *richest;
    kg_traces views = {0};
    size_t others = 0;
    KG_EACH (trace, *traces)
        if (*trace != best && (layout->one_run || is_view_of(best, *trace)))
            KG_PUSH(views, *trace);
        else if (*trace != best)
            traces->items[others++] = *trace;
    traces->count = others;
    for (int turn = 0; turn < TURNS; turn++)
        KG_EACH (view, views)
            if (joining_turn(*view, layout) == turn)
                kg_join_view(best, *view);
    KG_EACH (view, views) {
        if (!layout->one_run)
            compare_views(best, *view);
        kg_trace_free(*view);
    }
    KG_FREE(views);
    return best;
}
