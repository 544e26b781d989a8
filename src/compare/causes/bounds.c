/* The bounds of a rule that need no timing. */
#include <math.h>

#include "base/glob.h"
#include "compare/causes/facts.h"
#include "match/names.h"

enum { NAME_WIDTH = 80 };

typedef struct {
    const kg_row *row;
    kg_result *result;
    bool unanswered;
    const char *broken; /* the first */
} checker;

static void cannot_answer(checker *c, const char *key, const char *lack) {
    kg_str name;
    kg_shorten_names(&c->result->arena, &c->row->name, 1, NAME_WIDTH, &name);
    kg_notes_add(&c->result->warnings, "unanswered-bound", "%s cannot be checked for %.*s: %s", key,
                 KG_FMT(name), lack);
    c->unanswered = true;
}

KG_PRINTF(2, 3) static void report(checker *c, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!c->broken)
        c->broken = kg_arena_vprintf(&c->result->arena, format, args);
    va_end(args);
}

static void check_resources(checker *c, const kg_side_facts *facts, const kg_rule *rule) {
    if (!isnan(rule->max_registers) && isnan(facts->registers))
        cannot_answer(c, "max_registers", "the candidate's files hold no register counts");
    if (facts->registers > rule->max_registers)
        report(c, "uses %.0f registers; max_registers is %.0f", facts->registers, rule->max_registers);
    if (!isnan(rule->max_scratch) && isnan(facts->scratch_bytes))
        cannot_answer(c, "max_scratch", "the candidate's files hold no scratch sizes");
    if (facts->scratch_bytes > rule->max_scratch)
        report(c, "uses %.0f B of scratch memory; max_scratch is %.0f B", facts->scratch_bytes,
               rule->max_scratch);
    if (rule->vectorised == KG_ON && !facts->has_listing)
        cannot_answer(c, "vectorised", "the candidate's files hold no listing of it");
    else if (rule->vectorised == KG_ON && !kg_is_vectorised(&facts->mix))
        report(c, "must be vectorised, but %s",
               facts->mix.written[KG_MIX_VECTOR] ? "its vector instructions do not run"
                                                 : "has no vector instruction");
}

static void check_counter(checker *c, const kg_counter_bound *bound, const kg_counter_value *before,
                          const kg_counter_value *after) {
    double change =
        after->value == before->value ? 0 : 100 * (after->value - before->value) / fabs(before->value);
    double limit = change > 0 ? bound->max_rise_percent : bound->max_fall_percent;
    if (fabs(change) > limit * (1 + 1e-9)) /* rounding must not break a limit that is met exactly */
        report(c, "%.*s %s (%s -> %s); %s is %g%%", KG_FMT(after->label),
               kg_show_movement(before->value, after->value).text, kg_show_reading(before).text,
               kg_show_reading(after).text, change > 0 ? "max_rise" : "max_fall", limit);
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

const char *kg_broken_bound(const kg_evidence *evidence, const kg_row *row, const kg_rule *rule,
                            bool *unanswered, kg_result *result) {
    if (!row->sides[KG_CANDIDATE].names.count || row->kind != KG_KIND_KERNEL)
        return NULL;
    checker c = {row, result};
    if (!isnan(rule->max_registers) || !isnan(rule->max_scratch) || rule->vectorised == KG_ON) {
        kg_facts facts = kg_facts_of(evidence, row);
        check_resources(&c, &facts.sides[KG_CANDIDATE], rule);
        kg_facts_free(&facts);
    }
    if (rule->counters.count && row->sides[KG_BASELINE].names.count)
        check_counters(&c, evidence, rule);
    if (c.unanswered)
        *unanswered = true;
    return c.broken;
}
