#include "analysis/depth.h"

#include <math.h>

#include "base/buffer.h"

static int by_row_then_time(const void *left, const void *right) {
    const kg_shape_line *a = left, *b = right;
    if (a->row != b->row)
        return KG_ORDER(a->row, b->row);
    return a->total != b->total ? KG_ORDER(b->total, a->total) : KG_ORDER(a->arrival, b->arrival);
}

static void add_series(kg_depth *depth, kg_intern *keys, const kg_catalog *catalog, const kg_series *series) {
    kg_shape_line line = {.row = kg_hotspot_of(depth->found, &catalog->kernels.items[series->kernel]),
                          .arrival = depth->lines.count,
                          .shape = kg_shape_at(catalog, series->shape),
                          .op = kg_text_at(catalog, series->op),
                          .least = series->least,
                          .median = series->median};
    if (line.row == KG_NO_ID || !series->calls)
        return;
    kg_buf key = {0};
    kg_buf_add(&key, KG_BYTES_OF(line.row));
    kg_buf_add(&key, KG_BYTES_OF(*line.shape));
    kg_buf_add(&key, line.op);
    uint32_t id = kg_intern_add(keys, kg_buf_str(&key));
    kg_buf_free(&key);
    if (id >= depth->lines.count)
        KG_PUSH(depth->lines, line);
    else
        depth->lines.items[id].median = 0; /* medians do not merge */
    kg_shape_line *into = &depth->lines.items[id];
    into->calls += series->calls;
    into->total += series->total;
    into->least = fmin(into->least, series->least);
    into->most = fmax(into->most, series->most);
}

kg_depth *kg_depth_new(const kg_hotspots *found) {
    kg_depth *depth = KG_NEW(kg_depth, 1);
    *depth = (kg_depth){.found = found,
                        .counters = kg_counter_index_new(found->runs),
                        .first_line = KG_NEW(size_t, found->rows.count + 1)};
    kg_intern keys = {0};
    KG_EACH (profile, found->runs->profiles)
        KG_EACH (series, (*profile)->series)
            add_series(depth, &keys, &(*profile)->catalog, series);
    kg_intern_free(&keys);
    KG_SORT(depth->lines, by_row_then_time);
    KG_EACH (line, depth->lines)
        depth->first_line[line->row + 1]++;
    for (size_t row = 0; row < found->rows.count; row++)
        depth->first_line[row + 1] += depth->first_line[row];
    return depth;
}

void kg_depth_free(kg_depth *depth) {
    kg_counter_index_free(depth->counters);
    KG_FREE(depth->lines);
    free(depth->first_line);
    free(depth);
}

static int longest_first(const void *left, const void *right) {
    const kg_listed_launch *a = left, *b = right;
    if (a->launch->duration != b->launch->duration)
        return KG_ORDER(b->launch->duration, a->launch->duration);
    return a->process != b->process ? KG_ORDER(a->process, b->process) : KG_ORDER(a->launch, b->launch);
}

kg_launch_list kg_list_launches(const kg_hotspots *found) {
    kg_launch_list listed = {.origin = INT64_MAX};
    for (uint32_t process = 0; process < found->runs->traces.count; process++) {
        const kg_trace *trace = found->runs->traces.items[process];
        uint32_t *rows = KG_NEW(uint32_t, trace->catalog.kernels.count);
        for (size_t id = 0; id < trace->catalog.kernels.count; id++)
            rows[id] = kg_hotspot_of(found, &trace->catalog.kernels.items[id]);
        KG_EACH (launch, trace->launches) {
            if (launch->start != KG_NO_TIME)
                listed.origin = KG_MIN(listed.origin, launch->start);
            if (rows[launch->kernel] != KG_NO_ID)
                KG_PUSH(listed.launches, (kg_listed_launch){trace, launch, rows[launch->kernel], process});
        }
        free(rows);
    }
    KG_SORT(listed.launches, longest_first);
    return listed;
}
