#include <math.h>

#include "analysis/causes/facts.h"

enum { MOST_COUNTERS = 6 };
/* Repeat runs move counters by a few percent. */
#define SMALLEST_RATIO 1.1
#define SMALLEST_POINTS 2.0
/* An amount this far below the kernel's largest of its unit ranks as if it were this large. */
#define NEGLIGIBLE_SHARE 1e-3

typedef struct {
    const kg_counter_value *before;
    kg_counter_value after;
    double distance;
} movement;

typedef KG_VEC(movement) movements;

/* Derived counters lead, as people can act on them. Bandwidth is last: it follows from bytes and time. */
static int tier_of(const kg_counter_value *reading) {
    return reading->unit == KG_IN_BYTES_A_SECOND ? 2 : !reading->derived;
}

static int farthest_first(const void *left, const void *right) {
    const movement *a = left, *b = right;
    if (tier_of(&a->after) != tier_of(&b->after))
        return KG_ORDER(tier_of(&a->after), tier_of(&b->after));
    return a->distance != b->distance ? KG_ORDER(b->distance, a->distance)
                                      : kg_str_compare(a->after.name, b->after.name);
}

static double log_distance(double a, double b, double padding) {
    return fabs(log((fabs(b) + padding) / (fabs(a) + padding)));
}

/* Elapsed cycles and their like only say again that it took longer. */
static bool is_telling(const kg_counter_value *reading) {
    return !reading->consumed && strcmp(reading->block, "Whole device") != 0;
}

static bool has_moved(kg_counter_unit unit, double before, double after) {
    if (unit == KG_IN_PERCENT) /* hits from 99% to 94% are six times the misses */
        return fabs(after - before) >= SMALLEST_POINTS &&
               fmax(log_distance(before, after, 0), log_distance(100 - before, 100 - after, 0)) >=
                   log(SMALLEST_RATIO);
    return log_distance(before, after, 0) >= log(SMALLEST_RATIO);
}

static movements find_movements(const kg_readings *before, const kg_readings *after, bool only_shares) {
    double largest[KG_IN_BYTES_A_SECOND + 1] = {0};
    KG_EACH (reading, *before)
        largest[reading->unit] = fmax(largest[reading->unit], fabs(reading->value));
    movements found = {0};
    KG_EACH (reading, *after) {
        const kg_counter_value *old = kg_find_reading(before, reading->name);
        bool is_share = reading->unit == KG_IN_PERCENT || reading->unit == KG_IN_BYTES_A_SECOND;
        if (!old || (only_shares && !is_share) || !(is_telling(reading) || is_telling(old)) ||
            !has_moved(reading->unit, old->value, reading->value))
            continue;
        double padding = reading->unit == KG_IN_PERCENT ? SMALLEST_POINTS
                                                        : NEGLIGIBLE_SHARE * largest[reading->unit] + 1e-9;
        double distance = log_distance(old->value, reading->value, padding);
        if (is_share || !reading->derived || distance >= log(SMALLEST_RATIO) / 2)
            KG_PUSH(found, (movement){old, *reading, distance});
    }
    KG_SORT(found, farthest_first);
    return found;
}

void kg_explain_counters(kg_cause_list *list, const kg_evidence *evidence, const kg_facts *facts) {
    kg_readings before = kg_row_counters(evidence, list->row, KG_BASELINE);
    kg_readings after = kg_row_counters(evidence, list->row, KG_CANDIDATE);
    /* After a fusion or a split, one launch is no longer the same work, and its amounts do not compare. */
    double launches = facts->sides[KG_CANDIDATE].load.calls / facts->sides[KG_BASELINE].load.calls;
    bool regrouped = list->row->match == KG_MATCH_REPLACED && fabs(log(launches)) >= log(SMALLEST_RATIO);
    movements found = find_movements(&before, &after, regrouped);
    found.count = KG_MIN(found.count, (size_t)MOST_COUNTERS);
    KG_EACH (moved, found) {
        double from = moved->before->value, to = moved->after.value;
        kg_str label = kg_str_slice(moved->after.label, 0, 200);
        if (moved->after.unit == KG_IN_PERCENT || from <= 0 || to <= 0)
            kg_add_cause(list, "counter", "%.*s %s from %s to %s", KG_FMT(label), to > from ? "rose" : "fell",
                         kg_show_reading(moved->before).text, kg_show_reading(&moved->after).text);
        else
            kg_add_cause(list, "counter", "%.*s %s (%s -> %s)", KG_FMT(label),
                         kg_show_movement(from, to).text, kg_show_reading(moved->before).text,
                         kg_show_reading(&moved->after).text);
    }
    KG_FREE(found);
    kg_readings_free(&before);
    kg_readings_free(&after);
}
