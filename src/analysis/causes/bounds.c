/* The bounds of a rule that need no timing. */
#include <math.h>

#include "analysis/causes/facts.h"
#include "base/glob.h"
#include "match/names.h"

enum { NAME_WIDTH = 80 };

typedef struct {
    const kg_row *row;
    kg_result *result;
    kg_why why;
} checker;

static void cannot_answer(checker *c, const char *key, const char *lack) {
    kg_str name;
    kg_shorten_names(&c->result->arena, &c->row->name, 1, NAME_WIDTH, &name);
    kg_notes_add(&c->result->warnings, "unanswered-bound", "%s cannot be checked for %.*s: %s", key,
                 KG_FMT(name), lack);
    if (!c->why.reason)
        c->why.reason = KG_REASON_UNANSWERED_BOUND;
}

static void report(checker *c, kg_why why) {
    if (!kg_is_broken_bound(c->why.reason))
        c->why = why;
}

static void check_resources(checker *c, const kg_side_facts *facts, const kg_rule *rule) {
    if (!isnan(rule->max_registers) && isnan(facts->registers))
        cannot_answer(c, "max_registers", "the candidate's files hold no register counts");
    if (facts->registers > rule->max_registers)
        report(c, (kg_why){KG_REASON_MAX_REGISTERS, facts->registers, rule->max_registers});
    if (!isnan(rule->max_scratch) && isnan(facts->scratch_bytes))
        cannot_answer(c, "max_scratch", "the candidate's files hold no scratch sizes");
    if (facts->scratch_bytes > rule->max_scratch)
        report(c, (kg_why){KG_REASON_MAX_SCRATCH, facts->scratch_bytes, rule->max_scratch});
    double occupancy =
        isnan(facts->occupancy) && c->row->code.state ? c->row->code.least_occupancy : facts->occupancy;
    if (!isnan(rule->min_occupancy) && isnan(occupancy))
        cannot_answer(c, "min_occupancy", "the candidate's files give no occupancy");
    if (occupancy < rule->min_occupancy)
        report(c, (kg_why){KG_REASON_MIN_OCCUPANCY, occupancy, rule->min_occupancy});
    if (rule->vectorised == KG_ON && !facts->has_listing)
        cannot_answer(c, "vectorised", "the candidate's files hold no listing of it");
    else if (rule->vectorised == KG_ON && !kg_is_vectorised(&facts->mix))
        report(c, (kg_why){facts->mix.written[KG_MIX_VECTOR] ? KG_REASON_VECTOR_CODE_IDLE
                                                             : KG_REASON_NO_VECTOR_CODE});
}

static void check_counter(checker *c, const kg_counter_bound *bound, const kg_counter_value *before,
                          const kg_counter_value *after) {
    double change =
        after->value == before->value ? 0 : 100 * (after->value - before->value) / fabs(before->value);
    double limit = change > 0 ? bound->max_rise_percent : bound->max_fall_percent;
    if (fabs(change) > limit * (1 + 1e-9)) /* rounding must not break a limit that is met exactly */
        report(c, (kg_why){
                      KG_REASON_COUNTER, change, limit,
                      kg_str_of(kg_arena_printf(&c->result->arena, "%.*s %s (%s -> %s)", KG_FMT(after->label),
                                                kg_show_movement(before->value, after->value).text,
                                                kg_show_reading(before).text, kg_show_reading(after).text))});
}

static void check_counters(checker *c, const kg_evidence *evidence, const kg_rule *rule) {
    kg_readings before = kg_row_counters(evidence, c->row, KG_BASELINE);
    kg_readings after = kg_row_counters(evidence, c->row, KG_CANDIDATE);
    KG_EACH (bound, rule->counters) {
        size_t compared = 0, lost = 0;
        KG_EACH (old, before) {
            if (!kg_glob_match(bound->name, old->name) && !kg_glob_match(bound->name, old->label))
                continue;
            const kg_counter_value *new = kg_find_reading(&after, old->name);
            if (new)
                check_counter(c, bound, old, new);
            compared += new != NULL;
            lost += new == NULL;
        }
        if (!compared || lost)
            cannot_answer(c, kg_arena_printf(&c->result->arena, "the bound on %.*s", KG_FMT(bound->name)),
                          lost ? "the candidate's files lack that counter"
                               : "the baseline's files lack that counter");
    }
    kg_readings_free(&before);
    kg_readings_free(&after);
}

kg_why kg_broken_bound(const kg_evidence *evidence, const kg_row *row, const kg_rule *rule,
                       kg_result *result) {
    if (!row->sides[KG_CANDIDATE].names.count)
        return (kg_why){0};
    checker c = {row, result};
    if (!isnan(rule->max_registers) || !isnan(rule->max_scratch) || !isnan(rule->min_occupancy) ||
        rule->vectorised == KG_ON) {
        kg_facts facts = kg_facts_of(evidence, row);
        check_resources(&c, &facts.sides[KG_CANDIDATE], rule);
        kg_facts_free(&facts);
    }
    if (rule->counters.count && row->sides[KG_BASELINE].names.count)
        check_counters(&c, evidence, rule);
    return c.why;
}
