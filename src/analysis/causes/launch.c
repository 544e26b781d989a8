/* How a kernel was launched, and what it was compiled to use. */
#include <math.h>
#include <stdio.h>

#include "analysis/causes/facts.h"

/* Below these, a difference comes from a profiler's rounding or from the mix of launches. */
#define SMALLEST_SHARE_MOVED 0.05
#define SMALLEST_OCCUPANCY_CHANGE 2.0
#define SHARED_MEMORY_ROUNDING 512.0

static kg_shown show_sizes(const uint32_t sizes[3]) {
    kg_shown shown = kg_show_count(sizes[0]);
    if (sizes[2] > 1)
        snprintf(shown.text, sizeof shown.text, "%ux%ux%u", sizes[0], sizes[1], sizes[2]);
    else if (sizes[1] > 1)
        snprintf(shown.text, sizeof shown.text, "%ux%u", sizes[0], sizes[1]);
    return shown;
}

/* Some profilers give only the product of the three sizes. */
static bool sizes_differ(const uint32_t a[3], const uint32_t b[3], bool same_format) {
    return kg_size_product(a) != kg_size_product(b) || (same_format && memcmp(a, b, 3 * sizeof *a) != 0);
}

static void explain_sizes(kg_cause_list *list, const char *what, const char *unit, const uint32_t before[3],
                          const uint32_t after[3]) {
    double ratio = (double)kg_size_product(after) / (double)kg_size_product(before),
           larger = fmax(ratio, 1 / ratio);
    const char *change = "changed";
    if (isfinite(larger) && larger >= 2)
        change = kg_arena_printf(list->arena, "is %s %s", kg_show_times(larger).text,
                                 ratio > 1 ? "larger" : "smaller");
    kg_add_cause(list, "launch-shape", "the %s %s (%s -> %s %s)", what, change, show_sizes(before).text,
                 show_sizes(after).text, unit);
}

/* The shape whose launches take the most time on this side, among those that are rarer on the other. */
static const kg_shape *shape_leaning_to(const kg_facts *facts, int side) {
    const kg_shape *best = NULL;
    double most = -1;
    KG_EACH (shape, facts->shapes) {
        const kg_load *here = &shape->sides[side], *there = &shape->sides[!side];
        double share = here->calls / facts->sides[side].load.calls;
        double moved = 1 - there->calls / facts->sides[!side].load.calls / share;
        if (share > 0 && moved > SMALLEST_SHARE_MOVED && moved * here->time > most) {
            most = moved * here->time;
            best = shape->shape;
        }
    }
    return best;
}

void kg_explain_grid(kg_cause_list *list, const kg_facts *facts) {
    const kg_shape *before = shape_leaning_to(facts, KG_BASELINE),
                   *after = shape_leaning_to(facts, KG_CANDIDATE);
    if (!before || !after)
        return;
    uint32_t known = before->known & after->known;
    if (known & KG_HAS_GRID && sizes_differ(before->grid, after->grid, facts->same_format))
        explain_sizes(list, "grid", "blocks", before->grid, after->grid);
    if (known & KG_HAS_GRID && sizes_differ(before->block, after->block, facts->same_format))
        explain_sizes(list, "block", "threads", before->block, after->block);
    if (known & KG_HAS_BYTES && before->bytes != after->bytes)
        kg_add_cause(list, "launch-shape", "a copy's size %s (%s -> %s)",
                     kg_show_movement((double)before->bytes, (double)after->bytes).text,
                     kg_show_bytes((double)before->bytes).text, kg_show_bytes((double)after->bytes).text);
}

static const char *direction(double before, double after) {
    return after > before ? "rose" : "fell";
}

static void explain_count(kg_cause_list *list, const char *kind, const char *what, double before,
                          double after) {
    if (fabs(after - before) >= 1)
        kg_add_cause(list, kind, "%s %s from %.0f to %.0f", what, direction(before, after), before, after);
}

/* In bytes, when the rounded forms would look equal. */
static void explain_bytes(kg_cause_list *list, const char *kind, const char *what, double before,
                          double after) {
    kg_shown from = kg_show_bytes(before), to = kg_show_bytes(after);
    if (!strcmp(from.text, to.text))
        kg_add_cause(list, kind, "%s %s from %.0f B to %.0f B", what, direction(before, after), before,
                     after);
    else
        kg_add_cause(list, kind, "%s %s from %s to %s", what, direction(before, after), from.text, to.text);
}

void kg_explain_scratch(kg_cause_list *list, const kg_facts *facts) {
    double before = facts->sides[KG_BASELINE].scratch_bytes, after = facts->sides[KG_CANDIDATE].scratch_bytes;
    if (fabs(after - before) >= 1)
        explain_bytes(list, "scratch", "scratch memory (spills)", before, after);
}

void kg_explain_resources(kg_cause_list *list, const kg_facts *facts) {
    const kg_side_facts *a = &facts->sides[KG_BASELINE], *b = &facts->sides[KG_CANDIDATE];
    explain_count(list, "registers", "registers", a->registers, b->registers);
    if (fabs(b->shared_bytes - a->shared_bytes) > (facts->same_format ? 0 : SHARED_MEMORY_ROUNDING))
        explain_bytes(list, "shared-memory", "shared memory", a->shared_bytes, b->shared_bytes);
    if (fabs(b->occupancy - a->occupancy) >= SMALLEST_OCCUPANCY_CHANGE)
        kg_add_cause(list, "launch-shape", "occupancy %s from %.0f%% to %.0f%%",
                     direction(a->occupancy, b->occupancy), a->occupancy, b->occupancy);
    explain_count(list, "launch-shape", "the SIMD width", a->simd_width, b->simd_width);
    if (!facts->same_format) /* one of the two may not record these */
        return;
    explain_count(list, "registers", "accumulator registers", a->accumulator_registers,
                  b->accumulator_registers);
    explain_count(list, "registers", "scalar registers", a->scalar_registers, b->scalar_registers);
}
