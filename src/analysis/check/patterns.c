#include "analysis/check/patterns.h"

bool kg_matches_kernel(const kg_pattern *pattern, const kg_named *kernel) {
    return kg_pattern_matches(pattern, kernel->raw, kernel->clean);
}

bool kg_matches_side(const kg_pattern *pattern, const kg_pair *pair, int side) {
    KG_EACH (member, pair->members[side])
        if (kg_matches_kernel(pattern, member))
            return true;
    return false;
}

bool kg_matches_pair(const kg_pattern *pattern, const kg_pair *pair) {
    return kg_matches_side(pattern, pair, KG_BASELINE) || kg_matches_side(pattern, pair, KG_CANDIDATE) ||
           (pair->match != KG_MATCH_EXACT && kg_pattern_matches(pattern, pair->name, pair->name));
}

bool kg_matches_anything(const kg_pattern *pattern) {
    return kg_pattern_matches(pattern, KG_STR("\a\a\a"), KG_STR("\a\a\a"));
}

double kg_member_total(const kg_matrix *matrix, const kg_named *member, int side) {
    double total = 0;
    KG_EACH_COMPARED (at, matrix) {
        const kg_kernel *kernel =
            kg_side_of(matrix, at) == side
                ? kg_kernel_named(matrix->runs.items[at].profile, member->kind, member->raw)
                : NULL;
        total += kernel ? (double)kernel->total + kernel->fraction : 0;
    }
    return total;
}

double kg_share_of_members(const kg_matrix *matrix, const kg_pair *pair, int side, kg_member_test *chosen,
                           const void *context) {
    double part = 0, whole = 0;
    bool all = pair->members[side].count > 0;
    KG_EACH (member, pair->members[side]) {
        double total = kg_member_total(matrix, member, side);
        bool is_chosen = chosen(context, member);
        whole += total;
        part += is_chosen ? total : 0;
        all &= is_chosen;
    }
    return whole > 0 ? part / whole : all;
}

const char *kg_in_workload(kg_arena *arena, kg_str workload) {
    return kg_is_named_workload(workload) ? kg_arena_printf(arena, " in %.*s", KG_FMT(workload)) : "";
}

void kg_warn_of_unmatched(const kg_matrix *matrix, kg_str workload, const char *what,
                          const kg_pattern *pattern, kg_notes *warnings) {
    kg_arena arena = {0};
    kg_pattern around = {kg_str_of(kg_arena_printf(&arena, "*%.*s*", KG_FMT(pattern->text)))};
    bool is_part = false;
    KG_EACH (pair, matrix->pairs)
        is_part = is_part || (!pattern->regex && !pattern->mark.len && kg_matches_pair(&around, pair));
    kg_notes_add(
        warnings, "unmatched-rule", "the %s for '%.*s%.*s' (line %llu) matches nothing%s%s", what,
        KG_FMT(pattern->text), KG_FMT(pattern->mark), (unsigned long long)pattern->line,
        kg_in_workload(&arena, workload),
        is_part ? kg_arena_printf(&arena, "; a glob must match the whole name, so try '%s'", around.text.data)
                : "");
    kg_arena_free(&arena);
}
