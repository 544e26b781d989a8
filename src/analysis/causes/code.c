#include "analysis/causes/code.h"

#include "analysis/causes/facts.h"
#include "analysis/code/mix.h"
#include "model/occupancy.h"
#include "readers/compiled/disassembly.h"

/* nvdisasm takes some seconds for this much. */
enum { MOST_LISTED_BYTES = 4 << 20, MOST_LISTED_ROWS = 200 };

static bool has_cause(const kg_row *row, size_t among, const char *kind) {
    for (size_t i = 0; i < among; i++)
        if (!strcmp(row->causes.items[i].kind, kind))
            return true;
    return false;
}

static const char *from_to(kg_arena *arena, uint32_t before, uint32_t after, const char *unit) {
    return kg_arena_printf(arena, "%s from %u%s to %u%s", after > before ? "rose" : "fell", before, unit,
                           after, unit);
}

/* Exact where rounding would hide the difference. */
static const char *from_to_bytes(kg_arena *arena, uint32_t before, uint32_t after) {
    kg_shown from = kg_show_bytes(before), to = kg_show_bytes(after);
    if (!strcmp(from.text, to.text))
        return from_to(arena, before, after, " B");
    return kg_arena_printf(arena, "%s from %s to %s", after > before ? "rose" : "fell", from.text, to.text);
}

static const char *spill_remark(kg_arena *arena, const kg_resources *old, const kg_resources *new) {
    if (old->spills == KG_NOT_RECORDED || new->spills == KG_NOT_RECORDED)
        return "";
    if (!old->spills && !new->spills)
        return ", for a local array or a call";
    return kg_arena_printf(arena, " (spills: %s -> %s)", kg_show_count(old->spills).text,
                           kg_show_count(new->spills).text);
}

static void explain_resources(kg_cause_list *list, size_t known) {
    const kg_compiled_kernel *before = list->row->code.kernels[KG_BASELINE],
                             *after = list->row->code.kernels[KG_CANDIDATE];
    const kg_resources *old = &before->uses, *new = &after->uses;
    kg_arena *arena = list->arena;
    kg_occupancy had = kg_occupancy_of(before->arch, old), has = kg_occupancy_of(after->arch, new);
    bool by_scalars =
        has.limit == KG_LIMITED_BY_SCALAR_REGISTERS || had.limit == KG_LIMITED_BY_SCALAR_REGISTERS;
    if (old->scratch_bytes != new->scratch_bytes && !has_cause(list->row, known, "scratch"))
        kg_add_cause(list, "scratch", "scratch memory %s%s",
                     from_to_bytes(arena, old->scratch_bytes, new->scratch_bytes),
                     spill_remark(arena, old, new));
    if (old->registers != new->registers && !has_cause(list->row, known, "registers"))
        kg_add_cause(list, "registers", "registers %s", from_to(arena, old->registers, new->registers, ""));
    if (old->scalar_registers != new->scalar_registers && by_scalars)
        kg_add_cause(list, "registers", "scalar registers %s",
                     from_to(arena, old->scalar_registers, new->scalar_registers, ""));
    if (old->shared_bytes != new->shared_bytes && !has_cause(list->row, known, "shared-memory"))
        kg_add_cause(list, "shared-memory", "shared memory %s",
                     from_to_bytes(arena, old->shared_bytes, new->shared_bytes));
    if (had.block_threads != has.block_threads)
        kg_add_cause(list, "launch-shape", "its launch bound %s threads",
                     from_to(arena, had.block_threads, has.block_threads, ""));
}

/* Narrower: fewer of some width or more, and more of a lesser one. */
static void explain_widths(kg_cause_list *list, const char *what, const uint32_t *before,
                           const uint32_t *after) {
    size_t lost = 0, gained = KG_ACCESS_WIDTHS;
    int64_t wide = 0, most = 0;
    for (size_t width = KG_ACCESS_WIDTHS - 1; width && !lost; width--) {
        wide += (int64_t)after[width] - before[width];
        lost = wide < 0 ? width : 0;
    }
    for (size_t width = 0; width < lost; width++)
        if ((int64_t)after[width] - before[width] > most) {
            most = (int64_t)after[width] - before[width];
            gained = width;
        }
    if (gained < lost)
        kg_add_cause(list, "instructions", "narrower %s (%d-bit: %u -> %u, %d-bit: %u -> %u)", what,
                     8 << lost, before[lost], after[lost], 8 << gained, before[gained], after[gained]);
}

static void explain_instructions(kg_cause_list *list) {
    const kg_code_change *code = &list->row->code;
    kg_gpu_mix old = kg_gpu_mix_of(code->kernels[KG_BASELINE], code->listings[KG_BASELINE]);
    kg_gpu_mix new = kg_gpu_mix_of(code->kernels[KG_CANDIDATE], code->listings[KG_CANDIDATE]);
    if (new.tensor < old.tensor)
        kg_add_cause(list, "instructions", "%s tensor-core instructions (%u -> %u)",
                     new.tensor ? "fewer" : "lost its", old.tensor, new.tensor);
    if (new.fp64 > old.fp64)
        kg_add_cause(list, "instructions", "%s FP64 instructions (%u -> %u)", old.fp64 ? "more" : "new",
                     old.fp64, new.fp64);
    if (new.local > old.local)
        kg_add_cause(list, "instructions", "%s local-memory traffic (%u -> %u instructions)",
                     old.local ? "more" : "new", old.local, new.local);
    explain_widths(list, "loads", old.loads, new.loads);
    explain_widths(list, "stores", old.stores, new.stores);
}

static void add_summary(kg_cause_list *list) {
    const kg_code_change *code = &list->row->code;
    const kg_compiled_kernel *before = code->kernels[KG_BASELINE], *after = code->kernels[KG_CANDIDATE];
    size_t had = code->listings[KG_BASELINE].count, has = code->listings[KG_CANDIDATE].count;
    if (code->state == KG_CODE_SAME)
        kg_add_cause(list, "code", "its code is the same in both builds");
    else if (!before || before == after)
        kg_add_cause(list, "code", "%s",
                     before ? "it lost a variant, and the others are the same" : "it has a new variant");
    else if (before->fingerprint == after->fingerprint)
        kg_add_cause(list, "code", "its resources changed, and its instructions did not");
    else if (had != has)
        kg_add_cause(list, "code", "its code changed, from %s instructions to %s", kg_show_count(had).text,
                     kg_show_count(has).text);
    else if (before->uses.code_bytes != after->uses.code_bytes)
        kg_add_cause(list, "code", "its code changed, and its size %s",
                     from_to_bytes(list->arena, before->uses.code_bytes, after->uses.code_bytes));
    else
        kg_add_cause(list, "code", "its code changed, at the same size");
}

static bool is_of_builds(const kg_row *row) {
    return row->metric.varies == KG_VARIES_NEVER;
}

/* Beside traces, only a change of time asks for a cause. */
static bool wants_causes(const kg_row *row) {
    return row->code.kernels[KG_CANDIDATE] && row->sides[KG_BASELINE].names.count &&
           row->verdict != KG_IGNORED &&
           (is_of_builds(row) ? row->code.state == KG_CODE_CHANGED : row->verdict != KG_PASS);
}

/* Of a large build, a snapshot lacks some code, and has no file to read it from. */
static bool can_be_listed(const kg_compiled_kernel *kernel) {
    return kernel->code.len || kernel->file.len;
}

static void add_listings(kg_workload *workload, kg_result *result) {
    KG_VEC(kg_listing_order) orders = {0};
    size_t bytes = 0, left_out = 0;
    KG_EACH (row, workload->rows) {
        const kg_compiled_kernel *const *kernels = row->code.kernels;
        if (!wants_causes(row) || !kernels[KG_BASELINE] ||
            kernels[KG_BASELINE]->fingerprint == kernels[KG_CANDIDATE]->fingerprint)
            continue;
        if (!can_be_listed(kernels[KG_BASELINE]) || !can_be_listed(kernels[KG_CANDIDATE]) ||
            bytes > MOST_LISTED_BYTES || orders.count == (size_t)KG_SIDES * MOST_LISTED_ROWS) {
            left_out++;
            continue;
        }
        for (int side = 0; side < KG_SIDES; side++) {
            KG_PUSH(orders, (kg_listing_order){kernels[side], &row->code.listings[side]});
            bytes += kernels[side]->uses.code_bytes;
        }
    }
    kg_disassemble(orders.items, orders.count, &result->arena, &result->warnings);
    if (left_out)
        kg_notes_add(&result->warnings, "not-disassembled",
                     "there is too much code to disassemble, so the instructions of %s changed kernels are "
                     "not named; check their own objects for that",
                     kg_show_count(left_out).text);
    KG_FREE(orders);
}

/* A trace's first cause is the change of time. What the builds say comes next. */
static void move_up(kg_row *row, size_t known) {
    for (size_t from = known, to = KG_MIN(known, 1); from < row->causes.count; from++, to++) {
        kg_cause cause = row->causes.items[from];
        memmove(row->causes.items + to + 1, row->causes.items + to, (from - to) * sizeof cause);
        row->causes.items[to] = cause;
    }
}

void kg_explain_code(kg_workload *workload, kg_result *result) {
    add_listings(workload, result);
    KG_EACH (row, workload->rows) {
        if (!wants_causes(row))
            continue;
        kg_cause_list list = {row, &result->arena};
        size_t known = row->causes.count;
        if (!kg_has_listings(&row->code))
            row->code.listings[KG_BASELINE] = row->code.listings[KG_CANDIDATE] = (kg_listing){0};
        if (!is_of_builds(row))
            add_summary(&list);
        if (row->code.kernels[KG_BASELINE] && row->code.state == KG_CODE_CHANGED)
            explain_resources(&list, known);
        if (kg_has_listings(&row->code))
            explain_instructions(&list);
        if (is_of_builds(row))
            add_summary(&list);
        move_up(row, known);
    }
}
