#include "analysis/check/phases.h"

#include "analysis/check/narrow_rules.h"
#include "base/glob.h"
#include "base/quantity.h"
#include "matrix/phases.h"
#include "model/sizes.h"

typedef struct {
    const kg_comparison *whole;
    kg_result *result;
    KG_VEC(const kg_profile *) compared;
    size_t first_workload;
} division;

/* The result owns the copies. With `like`, older runs that lack such steps are left out. */
static kg_runs *copy_runs(const division *self, const kg_runs *runs, const kg_like_steps *like) {
    kg_result *result = self->result;
    kg_runs *copy = KG_ARENA_NEW(&result->arena, kg_runs, 1);
    *copy = (kg_runs){.traces = runs->traces, .paths = runs->paths, .reading = runs->reading};
    copy->profiles.items = KG_ARENA_NEW(&result->arena, kg_profile *, runs->profiles.count);
    KG_EACH (run, runs->profiles) {
        kg_profile *part = like ? kg_keep_like_steps(*run, like) : kg_copy_profile(*run);
        if (like && !part) {
            kg_notes_add(&result->warnings, "history-skipped",
                         "%s is left out of the history of %.*s: it lacks such steps",
                         (*run)->origin.path.data, KG_FMT(like->phase));
            continue;
        }
        if (result->workloads.count > self->first_workload) /* figures of the whole run are judged once */
            kg_drop_figures(part);
        KG_PUSH(result->parts_of_runs, part);
        copy->profiles.items[copy->profiles.count++] = part;
    }
    return copy;
}

/* Older runs only inform, so those that cannot be regrouped go. */
static void regroup_history(kg_runs *history, kg_row_key by) {
    size_t kept = 0;
    KG_EACH (run, history->profiles) {
        kg_error unfit;
        if (kg_regroup(&(kg_runs){.profiles = {run, 1}}, by, true, &unfit) == KG_OK)
            history->profiles.items[kept++] = *run;
    }
    history->profiles.count = kept;
}

static kg_status compare_part(const division *self, const kg_like_steps *like, kg_error *err) {
    kg_comparison part = *self->whole;
    kg_runs *baseline = copy_runs(self, part.baseline, like),
            *candidate = copy_runs(self, part.candidate, like);
    kg_runs *history = copy_runs(self, part.history ? part.history : &(kg_runs){0}, like);
    KG_TRY(kg_regroup(baseline, part.by, true, err));
    KG_TRY(kg_regroup(candidate, part.by, true, err));
    regroup_history(history, part.by);
    part.baseline = baseline;
    part.candidate = candidate;
    part.history = history;
    kg_str phase = like ? like->phase : KG_STR("");
    part.settings = kg_narrow_rules(part.settings, phase, (kg_runs *[]){baseline, candidate, history},
                                    &self->result->arena);
    KG_TRY(kg_compare_workload(&part, self->result, err));
    KG_LAST(self->result->workloads).phase = kg_arena_copy(&self->result->arena, phase);
    KG_LAST(self->result->workloads).row_noun = part.by ? kg_row_key_name(part.by) : NULL;
    return KG_OK;
}

/* Its longest step, such as "prefill steps of 15 requests and 15,360 tokens". */
static const char *describe_work(kg_arena *arena, const kg_profile *run) {
    const kg_step *longest = run->steps.items;
    KG_EACH (step, run->steps)
        longest = step->busy > longest->busy ? step : longest;
    const char *batch =
        longest->batch ? kg_arena_printf(arena, " of batch size %s", kg_show_count(longest->batch).text) : "";
    const char *tokens =
        longest->tokens ? kg_arena_printf(arena, " with %s tokens", kg_show_count(longest->tokens).text) : "";
    return kg_arena_printf(arena, "%.*s steps%s%s", KG_FMT(kg_text_at(&run->catalog, longest->phase)), batch,
                           tokens);
}

static kg_status refuse_different_work(const division *self, const kg_intern *phases, kg_error *err) {
    const kg_profile *first = self->compared.items[0], *other = KG_LAST(self->compared);
    for (size_t i = self->compared.count; --i;) {
        size_t common = 0;
        KG_EACH (phase, phases->keys) {
            kg_like_steps like =
                kg_find_like_steps((const kg_profile *[]){first, self->compared.items[i]}, 2, *phase);
            common += like.steps.count;
            KG_FREE(like.steps);
        }
        other = common ? other : self->compared.items[i];
    }
    kg_arena *arena = &self->result->arena;
    return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, other->origin.path.data, KG_NOWHERE,
                   "record both sides with the same requests: the same batch size, prompt lengths and seed",
                   "it did different work: it has %s, and %s has %s", describe_work(arena, other),
                   first->origin.path.data, describe_work(arena, first));
}

static double steps_in_phase(const kg_profile *run, kg_str phase) {
    double count = 0;
    KG_EACH (step, run->steps)
        count += kg_str_equal(kg_text_at(&run->catalog, step->phase), phase) ? (double)step->count : 0;
    return count;
}

static void note_unlike_steps(const division *self, kg_str phase, const kg_runs *judged) {
    double all = steps_in_phase(self->whole->candidate->profiles.items[0], phase);
    double kept = judged ? kg_step_count(judged->profiles.items[0]) : 0;
    if (!judged)
        kg_notes_add(&self->result->warnings, "unlike-steps",
                     "the %.*s steps were not judged: the runs have none of one size in common",
                     KG_FMT(phase));
    else if (kept < all)
        kg_notes_add(&self->result->warnings, "unlike-steps",
                     "%.0f of the candidate's %.0f %.*s steps were not judged: the other runs have none of "
                     "their size to spare",
                     all - kept, all, KG_FMT(phase));
}

/* Which steps are mixed is a matter of timing, but a prefill or a decode that went unjudged is no pass. */
static void leave_open(const division *self, kg_str phase) {
    kg_result *result = self->result;
    kg_workload *first = &result->workloads.items[self->first_workload];
    if (first->verdict != KG_PASS || !(kg_str_is(phase, "prefill") || kg_str_is(phase, "decode")))
        return;
    first->verdict = first->total.verdict = KG_INCONCLUSIVE;
    first->total.why = (kg_why){KG_REASON_UNLIKE_STEPS, .subject = kg_arena_copy(&result->arena, phase)};
    result->verdict = result->verdict == KG_FAIL ? KG_FAIL : KG_INCONCLUSIVE;
    result->inconclusive_fails |= first->inconclusive_fails;
}

static int urgency(const kg_workload *workload) {
    return workload->verdict == KG_FAIL ? 2 : workload->verdict == KG_INCONCLUSIVE;
}

/* Those who read one workload of a result get the one that decides it. */
static void name_and_order(const division *self) {
    kg_result *result = self->result;
    kg_workload *parts = &result->workloads.items[self->first_workload];
    size_t count = result->workloads.count - self->first_workload;
    for (size_t i = 0; count > 1 && i < count; i++) {
        kg_workload part = parts[i];
        part.whole_name = part.name;
        part.name = kg_str_is(part.name, "default")
                        ? part.phase
                        : kg_str_of(kg_arena_printf(&result->arena, "%.*s (%.*s)", KG_FMT(part.name),
                                                    KG_FMT(part.phase)));
        size_t place = i;
        for (; place && urgency(&parts[place - 1]) < urgency(&part); place--)
            parts[place] = parts[place - 1];
        parts[place] = part;
    }
}

static void warn_of_unknown_phases(const division *self, const kg_intern *phases) {
    KG_EACH (rule, self->whole->settings->rules) {
        bool known = !rule->phase.len;
        KG_EACH (phase, phases->keys)
            known |= kg_glob_match(rule->phase, *phase);
        if (!known)
            kg_notes_add(&self->result->warnings, "unmatched-rule",
                         "the rule for the phase '%.*s' (line %llu) matches nothing", KG_FMT(rule->phase),
                         (unsigned long long)rule->pattern.line);
    }
}

static kg_status compare_each_phase(const division *self, const kg_intern *phases, kg_error *err) {
    kg_result *result = self->result;
    bool *judged = KG_ARENA_NEW(&result->arena, bool, phases->keys.count);
    bool any_wanted = false; /* else the comparison refuses the policy */
    KG_EACH (phase, phases->keys)
        any_wanted |= !kg_ignores_phase(self->whole->settings, *phase);
    for (size_t i = 0; i < phases->keys.count; i++) {
        judged[i] = any_wanted && kg_ignores_phase(self->whole->settings, phases->keys.items[i]);
        if (judged[i])
            continue;
        kg_like_steps like =
            kg_find_like_steps(self->compared.items, self->compared.count, phases->keys.items[i]);
        judged[i] = like.steps.count;
        kg_status status = judged[i] ? compare_part(self, &like, err) : KG_OK;
        KG_FREE(like.steps);
        KG_TRY(status);
        note_unlike_steps(self, phases->keys.items[i],
                          judged[i] ? KG_LAST(result->workloads).runs[KG_CANDIDATE] : NULL);
    }
    if (result->workloads.count == self->first_workload)
        return refuse_different_work(self, phases, err);
    name_and_order(self);
    warn_of_unknown_phases(self, phases);
    for (size_t i = 0; i < phases->keys.count; i++)
        if (!judged[i])
            leave_open(self, phases->keys.items[i]);
    return KG_OK;
}

static bool has_phases(const kg_profile *run) {
    KG_EACH (step, run->steps)
        if (step->phase)
            return true;
    return false;
}

kg_status kg_compare_phases(const kg_comparison *comparison, kg_result *result, kg_error *err) {
    division self = {comparison, result, .first_workload = result->workloads.count};
    kg_intern phases = {0};
    size_t phased = 0;
    const kg_runs *sides[] = {comparison->baseline, comparison->candidate};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (run, sides[side]->profiles) {
            KG_PUSH(self.compared, *run);
            kg_add_phases(&phases, *run);
            phased += has_phases(*run);
        }
    bool by_phase = phased && phased == self.compared.count;
    if (phases.keys.count > 1 && !by_phase)
        kg_notes_add(&result->warnings, "unlike-steps",
                     "only some of the runs name the phases of their steps, so prefill and decode are judged "
                     "together");
    kg_status status = by_phase ? compare_each_phase(&self, &phases, err)
                       : comparison->by || kg_has_narrow_rules(comparison->settings)
                           ? compare_part(&self, NULL, err)
                           : kg_compare_workload(comparison, result, err);
    kg_intern_free(&phases);
    KG_FREE(self.compared);
    return status;
}
