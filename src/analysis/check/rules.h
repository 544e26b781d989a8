/* What a policy says about each row of a matrix. */
#ifndef KG_ANALYSIS_CHECK_RULES_H
#define KG_ANALYSIS_CHECK_RULES_H

#include "analysis/check/leading_metric.h"
#include "analysis/check/waivers.h"

typedef struct {
    kg_rule rule;
    double limit;          /* percent; NAN where the row is not gated */
    const char *limit_key; /* under `limits`, where the row's class has one of its own */
    kg_better better;
    const kg_pair *ignored_heir; /* of a removed row: a new, ignored one that may be the same work */
    bool ignored, missing;       /* by a rule; though a rule requires it */
    bool unasked;                /* of a metric that is not judged */
} kg_binding;

typedef struct {
    KG_VEC(kg_binding) rows;
    KG_VEC(const kg_rule *) absent; /* required, and in neither side */
    kg_waivers waivers;             /* not yet used; a verdict works on a copy */
    kg_led_runs led;                /* the matrix refers to these */
} kg_bindings;

typedef struct {
    const kg_settings *settings;
    kg_str workload; /* for warnings and waivers */
    int today;
    kg_arena *names;
    kg_notes *warnings; /* of rules that have no effect */
} kg_governance;

/* Aligns and reduces the runs under the policy's pairs, rules and warm-up, and binds it to every row.
 * Free both results also after a failure. */
kg_status kg_govern_runs(kg_alignment runs, const kg_governance *by, kg_matrix *matrix, kg_bindings *bindings,
                         kg_error *err);
void kg_bindings_free(kg_bindings *bindings);

static inline bool kg_is_gated(const kg_binding *binding) {
    return !isnan(binding->limit);
}

#endif
