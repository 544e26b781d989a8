/* What opens under a row: reasons, charts, launch shapes, counters, listings and full names. */
#include <math.h>

#include "report/html/sheet.h"

enum {
    UNFOLDED_NAMES = 6,
    MOST_NAMES = 50,
    MOST_SHAPED_KERNELS = 4,
    MOST_SHAPES = 6,
    MOST_COUNTERS = 300,
    FEW_COUNTERS = 30
};

static void set_facts(json_object *data, const kg_row *row) {
    kg_set_word(data, "reason", row->reason);
    kg_set_shown_change(data, "change", KG_FIELD_PERCENT,
                        isfinite(row->change_percent) ? row->change_percent : NAN);
    if (isfinite(row->low_percent) && isfinite(row->high_percent) && row->low_percent < row->high_percent) {
        kg_set_shown_change(data, "low", KG_FIELD_PERCENT, row->low_percent);
        kg_set_shown_change(data, "high", KG_FIELD_PERCENT, row->high_percent);
    }
    if (row->gated && isfinite(row->limit_percent))
        kg_set_format(data, "limit", "%g%%", row->limit_percent);
    kg_set_number(data, "runs_needed", row->runs_needed);
    kg_set_flag(data, "has_causes", row->causes.count);
    KG_EACH (cause, row->causes)
        kg_set_word(kg_add_entry(data, "causes"), "text", cause->message);
    kg_set_text(data, "operator", row->op);
    kg_set_word(data, "pairing", row->match == KG_MATCH_EXACT ? NULL : row->match_reason);
}

static bool are_just(const kg_strs *names, kg_str name) {
    return !names->count || (names->count == 1 && kg_str_equal(names->items[0], name));
}

static void add_name_list(json_object *data, const char *title, kg_strs names) {
    if (!names.count)
        return;
    json_object *list = kg_add_entry(data, "name_lists");
    size_t shown = KG_MIN(names.count, MOST_NAMES);
    kg_set_word(list, "title", title);
    kg_set_number(list, "more", (double)(names.count - shown));
    names.count = shown;
    kg_set_texts(list, "names", &names);
}

static void set_names(json_object *data, const kg_row *row) {
    const kg_strs *before = &row->sides[KG_BASELINE].names, *after = &row->sides[KG_CANDIDATE].names;
    kg_set_text(data, "full_name", row->name);
    kg_set_flag(data, "folds_names", before->count + after->count > UNFOLDED_NAMES);
    kg_set_number(data, "names_before", (double)before->count);
    kg_set_number(data, "names_after", (double)after->count);
    if (before->count == 1 && after->count == 1 && are_just(before, after->items[0])) {
        if (!are_just(after, row->name))
            add_name_list(data, "In the files", *after);
    } else if (!are_just(before, row->name) || !are_just(after, row->name)) {
        add_name_list(data, "In the baseline", *before);
        add_name_list(data, "In the candidate", *after);
    }
}

static const kg_depth *depth_of(kg_sheet_side *side, kg_kind kind) {
    kg_error absent;
    if (!side->hotspots[kind].runs &&
        !kg_find_hotspots(side->runs, &(kg_hotspot_query){.kind = kind}, &side->hotspots[kind], &absent))
        side->depths[kind] = kg_depth_new(&side->hotspots[kind]);
    return side->depths[kind];
}

static int lowest_first(const void *left, const void *right) {
    return KG_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The row's kernels as hotspots, the hottest first. */
static kg_ids find_hotspots(const kg_hotspots *found, const kg_row *row, int side) {
    kg_ids ids = {0};
    KG_EACH (name, row->sides[side].names) {
        uint32_t id = kg_hotspot_of(found, &(kg_kernel){.name = *name, .kind = row->kind});
        if (id != KG_NO_ID)
            KG_PUSH(ids, id);
    }
    KG_SORT(ids, lowest_first);
    return ids;
}

static void add_shapes(json_object *data, kg_sheet *sheet, const kg_row *row, int side) {
    const kg_depth *depth = row->sides[side].names.count ? depth_of(&sheet->sides[side], row->kind) : NULL;
    if (!depth)
        return;
    const kg_hotspots *found = &sheet->sides[side].hotspots[row->kind];
    kg_ids ids = find_hotspots(found, row, side);
    kg_document document = {0};
    json_object *entry = NULL;
    for (size_t i = 0; i < KG_MIN(ids.count, MOST_SHAPED_KERNELS); i++) {
        uint32_t id = ids.items[i];
        const kg_table *table = kg_add_shapes_table(&document, depth, id, 1);
        if (!kg_table_rows(table) || (i && id == ids.items[i - 1]))
            continue;
        kg_buf markup = {0};
        entry = kg_add_entry(data, "tables");
        kg_set_flag(data, "shapes", true);
        kg_set_word(entry, "side", kg_side_titles[side]);
        if (ids.count > 1)
            kg_set_text(entry, "kernel", kg_abridge(&document.arena, found->rows.items[id].name, 90));
        kg_write_html_table(table, MOST_SHAPES, &markup);
        kg_set_markup(entry, "table", &markup);
    }
    if (entry && ids.count > MOST_SHAPED_KERNELS)
        kg_set_number(entry, "hottest_of", (double)ids.count);
    KG_FREE(ids);
    kg_document_free(&document);
}

typedef struct {
    const kg_counter_value *sides[KG_SIDES], *either;
    double distance;
    size_t arrival;
} counter_pair;

static int derived_then_furthest(const void *left, const void *right) {
    const counter_pair *a = left, *b = right;
    if (a->either->derived != b->either->derived)
        return KG_ORDER(b->either->derived, a->either->derived);
    return a->distance != b->distance ? KG_ORDER(b->distance, a->distance) : KG_ORDER(a->arrival, b->arrival);
}

static void set_counter(json_object *line, const counter_pair *pair) {
    const kg_counter_value *before = pair->sides[KG_BASELINE], *after = pair->sides[KG_CANDIDATE];
    kg_set_text(line, "label", pair->either->label);
    kg_set_word(line, "block", pair->either->block);
    for (int side = 0; side < KG_SIDES; side++)
        if (pair->sides[side])
            kg_set_word(line, kg_side_names[side], kg_show_reading(pair->sides[side]).text);
    if (before && after)
        kg_set_shown_change(line, "change", KG_FIELD_PERCENT, 100 * (after->value / before->value - 1));
}

static void set_counters(json_object *data, kg_sheet *sheet, const kg_row *row) {
    kg_readings readings[KG_SIDES];
    KG_VEC(counter_pair) pairs = {0};
    for (int side = 0; side < KG_SIDES; side++)
        readings[side] = kg_read_counters(sheet->sides[side].counters, row->kind,
                                          row->sides[side].names.items, row->sides[side].names.count);
    KG_EACH (before, readings[KG_BASELINE]) {
        const kg_counter_value *after = kg_find_reading(&readings[KG_CANDIDATE], before->name);
        double distance =
            after ? fabs(after->value - before->value) / (fabs(after->value) + fabs(before->value)) : 0;
        KG_PUSH(pairs, (counter_pair){{before, after}, before, fmax(distance, 0), pairs.count});
    }
    KG_EACH (after, readings[KG_CANDIDATE])
        if (!kg_find_reading(&readings[KG_BASELINE], after->name))
            KG_PUSH(pairs, (counter_pair){{NULL, after}, after, 0, pairs.count});
    KG_SORT(pairs, derived_then_furthest);
    size_t shown = KG_MIN(pairs.count, row->verdict == KG_PASS ? FEW_COUNTERS : MOST_COUNTERS);
    if (shown) {
        json_object *counters = kg_add_object(data, "counters");
        kg_set_flag(counters, "open", row->verdict == KG_FAIL);
        kg_set_number(counters, "shown", (double)shown);
        kg_set_number(counters, "of", shown < pairs.count ? (double)pairs.count : 0);
        for (size_t i = 0; i < shown; i++)
            set_counter(kg_add_entry(counters, "lines"), &pairs.items[i]);
    }
    KG_FREE(pairs);
    for (int side = 0; side < KG_SIDES; side++)
        kg_readings_free(&readings[side]);
}

void kg_set_row_detail(json_object *data, kg_sheet *sheet, const kg_row *row, bool in_depth) {
    set_facts(data, row);
    set_names(data, row);
    kg_set_flag(data, "in_depth", in_depth);
    if (!in_depth)
        return;
    kg_set_gpu_listings(data, row);
    if (kg_compares_builds(sheet->workload))
        return;
    kg_buf charts = {0};
    kg_write_row_charts(sheet, row, &charts);
    kg_set_markup(data, "charts", &charts);
    kg_set_listings(data, sheet, row);
    set_counters(data, sheet, row);
    kg_set_flag(data, "sampled", sheet->is_sampled);
    for (int side = 0; side < KG_SIDES; side++)
        add_shapes(data, sheet, row, side);
}
