/* A checked policy. A limit that is off, or a key that is not set, is NAN. Times are nanoseconds. */
#ifndef KG_POLICY_POLICY_H
#define KG_POLICY_POLICY_H

#include "base/arena.h"
#include "base/vec.h"
#include "model/metric.h"
#include "model/scope.h"
#include "model/waiver_list.h"

typedef struct {
    kg_str text;
    void *regex; /* compiled; NULL for a glob */
    uint64_t line;
    kg_str mark; /* where it is set, only names that have this mark of a place match */
} kg_pattern;

typedef struct {
    double kernel, total, added /* the key `new` */, drift, api, copies; /* percent */
    double improvement, creep, memory;                                   /* percent */
    double floor_percent, floor_ns;                                      /* one is set */
    double step;                                                         /* percent */
    bool step_is_set;          /* by the policy, which asks for it also where there are no steps */
    double communication;      /* percent */
    bool communication_is_set; /* by the policy, which asks for it also where the times may hold waits */
} kg_limits;

typedef enum { KG_UNSET, KG_OFF, KG_ON } kg_switch;

typedef struct {
    kg_str name; /* a glob over raw and derived counters */
    double max_rise_percent, max_fall_percent;
} kg_counter_bound;

typedef struct {
    kg_pattern pattern;
    kg_str phase, module; /* globs that narrow it; empty: any */
    double limit;         /* percent; INFINITY for `limit: off` */
    double noise;         /* percent: one standard deviation between runs, as calibrate measured it */
    double budget, call_budget, max_share;
    double max_registers, max_scratch, max_calls;
    double min_occupancy; /* percent */
    kg_switch required, ignore, vectorised;
    kg_str group;
    bool inherited; /* by a workload, from the policy */
    KG_VEC(kg_counter_bound) counters;
} kg_rule;

/* What a verdict judges beside its rows. */
typedef enum { KG_SUM_NONE, KG_SUM_TOTAL, KG_SUM_STEP, KG_SUM_MEMORY, KG_SUM_COUNT } kg_sum;
extern const char *const kg_sum_names[KG_SUM_COUNT];

typedef struct {
    kg_pattern pattern; /* or else `of` */
    kg_sum of;
    uint64_t line;
    kg_str workload, metric, phase; /* each narrows it to one of that name; empty: any */
    double up_to;                   /* percent */
    double from, to;                /* the change that it accepted */
    kg_str reason;
    int until; /* the last day that it applies, as 20270301; 0: no end */
} kg_waiver;

typedef struct {
    kg_pattern baseline, candidate;
    bool forbid; /* else it forces the pair */
} kg_pair_rule;

typedef struct {
    kg_pattern pattern;
    kg_switch judge;
    kg_better better; /* KG_BETTER_UNKNOWN where it is not set */
    double limit;     /* percent; INFINITY for `limit: off` */
} kg_metric_rule;

#define KG_WARMUP_AUTO (-1)

/* What governs one workload. */
typedef struct {
    const char *file; /* for messages; NULL for the built-in policy */
    kg_limits limits;
    bool noise, inconclusive_fails, allow_different_device, allow_truncated;
    int warmup;
    size_t top;
    kg_scope scope;
    kg_str category;
    KG_VEC(kg_rule) rules;
    KG_VEC(kg_metric_rule) metrics;
    KG_VEC(kg_waiver) waivers;
    KG_VEC(kg_pair_rule) pairs;
} kg_settings;

typedef struct {
    kg_str name;
    kg_strs baseline, candidate, history; /* path globs */
    kg_settings settings;                 /* complete: its own keys over the policy's */
} kg_workload_policy;

typedef struct kg_policy {
    kg_str path; /* empty for the built-in policy */
    kg_settings settings;
    KG_VEC(kg_workload_policy) workloads;
    kg_waiver_list waiver_list;
    kg_arena arena;
} kg_policy;

/* A NULL path gives the built-in policy. */
kg_status kg_policy_load(const char *path, kg_policy **out, kg_error *err);
kg_status kg_policy_parse(const char *name, kg_str yaml, kg_policy **out, kg_error *err);
void kg_policy_free(kg_policy *policy);

bool kg_pattern_matches(const kg_pattern *pattern, kg_str raw, kg_str clean);
/* Starts a rule with no key set. */
kg_rule kg_rule_unset(void);
/* Whether the rule's `phase` and `module` admit work of this phase and module path. Either may be empty. */
bool kg_rule_covers(const kg_rule *rule, kg_str phase, kg_str module);
/* What `metrics` says of a metric: for each key, the first matching entry that sets it. Where none does,
 * `judge` and `better` are the metric's own. */
kg_metric_rule kg_metric_rule_for(const kg_settings *settings, const kg_metric *metric);
/* The keys that it sets, beside those that say where it applies: a bit for each. */
uint32_t kg_rule_keys(const kg_rule *rule);
/* Such as "'limit' and 'budget'". */
const char *kg_name_rule_keys(kg_arena *arena, uint32_t keys);
/* It can fail a row whatever its change. */
bool kg_rule_has_bounds(const kg_rule *rule);
/* Gives `into` each key that it lacks and `rule` sets. It borrows `counters`. */
void kg_rule_inherit(kg_rule *into, const kg_rule *rule);

#endif
