#include "cli/bisect/hunt.h"

#include <math.h>

#include "analysis/bisect/followed_row.h"
#include "analysis/bisect/search.h"
#include "analysis/turns/settled.h"
#include "cli/console.h"
#include "stats/stopping.h"

enum { LEAST_ROUNDS = 4 };

typedef struct {
    kg_lab *lab;
    kg_search search;
    kg_result ends;
    size_t ends_rounds;
    const kg_row *row;          /* of the ends */
    kg_suspect *before, *after; /* the nearest two that were shown to differ */
    size_t rounds;              /* their last runs, which took turns */
} hunt;

static kg_status compare(const hunt *self, const kg_runs *baseline, const kg_runs *candidate, unsigned looks,
                         kg_result *result, kg_error *err) {
    kg_result_clear(result);
    return kg_gate_workload((kg_comparison){.baseline = baseline,
                                            .candidate = candidate,
                                            .settings = &self->lab->judge->policy->settings,
                                            .looks = looks,
                                            .in_turns = looks > 0},
                            result, err);
}

static kg_status compare_turns(const hunt *self, unsigned looks, kg_result *result, kg_error *err) {
    return compare(self, kg_lab_side(self->lab, self->before, self->rounds),
                   kg_lab_side(self->lab, self->after, self->rounds), looks, result, err);
}

static kg_status add_round(hunt *self, kg_error *err) {
    KG_TRY(kg_lab_record(self->lab, self->rounds % 2 ? self->after : self->before, err));
    KG_TRY(kg_lab_record(self->lab, self->rounds % 2 ? self->before : self->after, err));
    self->rounds++;
    return KG_OK;
}

static kg_status confirm_ends(hunt *self, const char *pattern, kg_error *err) {
    size_t most = self->search.most_runs;
    for (kg_ends ends = {0}; !ends.settled && self->rounds < most;) {
        for (size_t look = kg_next_look(self->rounds, LEAST_ROUNDS, most); self->rounds < look;) {
            KG_TRY(add_round(self, err));
            kg_say("the ends: round %zu%s", self->rounds,
                   self->lab->resumed_runs == self->lab->runs ? ", resumed" : "");
        }
        KG_TRY(compare_turns(self, kg_count_looks(LEAST_ROUNDS, most), &self->ends, err));
        ends = kg_judge_ends(&self->ends, &self->lab->judge->policy->settings, pattern, self->rounds, most);
        if (!ends.matched)
            return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "it must fit a whole name, as '*gemm*' does",
                           "--kernel '%s' fits no kernel of either end", pattern);
        self->row = ends.slower;
    }
    self->ends_rounds = self->rounds;
    return KG_OK;
}

/* Each recording is held against the good end, as `check` would, so that renames and steps are allowed for.
 */
static kg_status evaluate(hunt *self, kg_suspect *commit, kg_error *err) {
    const kg_workload *ends = self->ends.workloads.items;
    while (commit->values.count < commit->recordings.count) {
        kg_result result = {0};
        kg_status status = compare(self, ends->runs[KG_BASELINE],
                                   &commit->recordings.items[commit->values.count], 0, &result, err);
        double value = status ? NAN : kg_followed_value(ends, self->row, result.workloads.items);
        kg_result_clear(&result);
        KG_TRY(status);
        if (!isfinite(value))
            return kg_fail(err, KG_ERR_NO_KERNELS, NULL, KG_NOWHERE, "name another row with --kernel",
                           "a run of %s lacks %.*s", commit->title, KG_FMT(self->row->name));
        KG_PUSH(commit->values, value);
    }
    return KG_OK;
}

static kg_status measure(void *context, kg_suspect *commit, size_t left, kg_error *err) {
    hunt *self = context;
    kg_lab *lab = self->lab;
    size_t resumed = lab->resumed_runs;
    kg_status status = kg_lab_record(lab, commit, err);
    status = status ? status : evaluate(self, commit, err);
    /* A full disk is no fault of the commit's, nor is a failure where the same build has worked before. */
    if (status == KG_ERR_OUTPUT || (status && commit->values.count))
        return status;
    if (status) {
        commit->verdict = KG_COMMIT_SKIPPED;
        commit->skip_reason = kg_arena_copy(&lab->arena, kg_str_of(err->cause)).data;
        kg_say("skipped: %s", err->cause);
    } else if (lab->resumed_runs == resumed) {
        kg_say("run %zu, %s: %+.1f%% at %s", lab->runs,
               left ? kg_arena_printf(&lab->arena, "about %zu commits left", left) : "confirming",
               100 * expm1(KG_LAST(commit->values)), commit->title);
    }
    return KG_OK;
}

static kg_status list_line(hunt *self, const char *from, const char *to, kg_suspects *line, kg_error *err) {
    kg_commit_ids ids = {0};
    kg_status status = kg_commit_line(&self->lab->builds.repository, from, to, &ids, err);
    KG_EACH (id, ids)
        KG_PUSH(*line, kg_lab_commit(self->lab, *id));
    KG_FREE(ids);
    return status;
}

static kg_status search_line(hunt *self, const kg_suspects *line, kg_error *err);

static void add_candidates(hunt *self, kg_suspect *const *commits, size_t count) {
    for (size_t i = 0; i < count; i++)
        KG_PUSH(self->lab->bisection.candidates, commits[i]);
}

/* Searches a merged branch if it has the step. If not, its ends that were skipped may still be at fault. */
static kg_status search_branch(hunt *self, const kg_suspects *branch, bool *has_step, kg_error *err) {
    size_t first = 0, last = branch->count - 1, rounds;
    while (first < last) {
        KG_TRY(kg_test_for_step(&self->search, branch->items[first], branch->items[last], has_step, &rounds,
                                err));
        if (*has_step) {
            self->lab->bisection.candidates.count = 0;
            return search_line(self, &(kg_suspects){branch->items + first, last - first + 1}, err);
        }
        if (branch->items[first]->verdict == KG_COMMIT_SKIPPED)
            first++;
        else if (branch->items[last]->verdict == KG_COMMIT_SKIPPED)
            last--;
        else
            break;
    }
    add_candidates(self, branch->items + 1, first);
    add_candidates(self, branch->items + last + 1, branch->count - 1 - last);
    return KG_OK;
}

/* A branch is measured against the commit that it left from, since it may lack other changes of speed. */
static kg_status search_merged(hunt *self, const kg_suspect *before, const kg_suspect *commit, bool *has_step,
                               kg_error *err) {
    const kg_repository *repository = &self->lab->builds.repository;
    kg_commit_ids parents = {0};
    kg_status status = kg_list_commits(
        repository,
        KG_GIT_WORDS("--no-walk=unsorted", kg_arena_printf(repository->arena, "%s^@", commit->id)), &parents,
        err);
    for (size_t i = 0; i < parents.count && !status && !*has_step; i++) {
        const char *base = kg_merge_base(repository, before->id, parents.items[i]);
        kg_suspects branch = {0};
        status = base ? list_line(self, base, parents.items[i], &branch, err) : KG_OK;
        if (!status && branch.count > 1) {
            kg_say("%.12s is a merge; trying the branch that it merged", commit->id);
            status = search_branch(self, &branch, has_step, err);
        }
        KG_FREE(branch);
    }
    KG_FREE(parents);
    return status;
}

/* So that the report's own verdict is clear: no longer than the ends needed, if that is enough. */
static kg_status report_on(hunt *self, kg_error *err) {
    kg_result *result = &self->lab->judge->result;
    size_t most = KG_MIN(2 * self->ends_rounds, self->search.most_runs);
    for (;;) {
        KG_TRY(compare_turns(self, 1, result, err));
        const kg_row *row = kg_same_row(self->ends.workloads.items, self->row, result->workloads.items);
        bool may_fail =
            row && self->row->verdict == KG_FAIL && kg_worsening_of(row).high > row->limit_percent;
        if (!may_fail || row->verdict == KG_FAIL || self->rounds >= most)
            return KG_OK;
        for (size_t look = kg_next_look(self->rounds, 0, most); self->rounds < look;)
            KG_TRY(add_round(self, err));
        KG_TRY(evaluate(self, self->before, err));
        KG_TRY(evaluate(self, self->after, err));
        kg_say("run %zu, for the report", self->lab->runs);
    }
}

static kg_status search_line(hunt *self, const kg_suspects *line, kg_error *err) {
    kg_bracket bracket;
    KG_TRY(kg_search_line(&self->search, line, &bracket, err));
    self->lab->bisection.outcome = bracket.outcome;
    if (bracket.outcome == KG_NARROWED) {
        self->before = line->items[bracket.before];
        self->after = line->items[bracket.after];
        self->rounds = bracket.rounds;
    }
    bool in_branch = false;
    for (size_t i = bracket.before + 1; i <= bracket.after && !in_branch; i++) {
        if (bracket.outcome == KG_NARROWED)
            KG_TRY(search_merged(self, line->items[i - 1], line->items[i], &in_branch, err));
        add_candidates(self, line->items + i, !in_branch);
    }
    return KG_OK;
}

static kg_status search_between_ends(hunt *self, kg_error *err) {
    kg_bisection *bisection = &self->lab->bisection;
    bisection->row = kg_arena_copy(&self->lab->arena, self->row->name);
    bisection->ends_percent = self->row->change_percent;
    bisection->bad->verdict = KG_COMMIT_BAD;
    KG_TRY(evaluate(self, bisection->good, err));
    KG_TRY(evaluate(self, bisection->bad, err));
    kg_say("the ends differ; following %.*s", KG_FMT(bisection->row));
    kg_suspects line = {0};
    kg_status status = list_line(self, bisection->good->id, bisection->bad->id, &line, err);
    status = status ? status : search_line(self, &line, err);
    KG_FREE(line);
    KG_EACH (commit, bisection->candidates)
        kg_lab_give_title(self->lab, *commit);
    return status;
}

kg_status kg_hunt(kg_lab *lab, const char *pattern, size_t most_runs, kg_error *err) {
    kg_bisection *bisection = &lab->bisection;
    hunt self = {lab, {measure, &self, most_runs}, .before = bisection->good, .after = bisection->bad};
    bisection->ends_percent = NAN;
    bisection->check = &lab->judge->result;
    kg_status status = confirm_ends(&self, pattern, err);
    if (!status && self.row)
        status = search_between_ends(&self, err);
    if (!status && self.row && bisection->outcome == KG_NARROWED) {
        status = report_on(&self, err);
    } else if (!status) {
        lab->judge->result = self.ends;
        self.ends = (kg_result){0};
    }
    kg_result_clear(&self.ends);
    return status;
}
