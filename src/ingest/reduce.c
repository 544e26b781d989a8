#include "ingest/reduce.h"

#include "base/limits.h"
#include "base/quantity.h"
#include "ingest/digest/digest.h"
#include "ingest/digest/step_figures.h"
#include "ingest/launches/audit.h"
#include "ingest/launches/impossible.h"
#include "ingest/launches/issue_times.h"
#include "ingest/launches/ties.h"
#include "ingest/losses.h"
#include "ingest/work.h"

bool kg_needs_ties(const kg_load_options *options) {
    return !options->read.totals_only || options->keep_traces || options->scope.range.len ||
           options->scope.device.len;
}

static kg_status order_and_tie(kg_trace *trace, kg_timed *order, const kg_load_options *options,
                               kg_error *err) {
    kg_mark_impossible(trace, order);
    kg_audit_durations(trace);
    kg_status status = KG_OK;
    if (kg_needs_ties(options)) {
        kg_order_by_issue(trace, order);
        KG_FREE(trace->calls);
        kg_reorder_launches(trace, order);
        status = kg_tie_to_steps(trace, order, options->scope.step_range, err);
        kg_tie_to_ranges(trace, order);
        status = status ? status : kg_restrict(trace, order, &options->scope, err);
    }
    return status;
}

static kg_profile *totals_of(const kg_trace *trace) {
    kg_profile *profile = kg_digest_totals(trace);
    if (trace->launch_count > trace->launch_limit)
        kg_notes_add(&profile->notes, "durations-unchecked",
                     "%s: past %s launches only totals are kept, so impossible durations were not looked for",
                     trace->origin.path.data, kg_show_count(trace->launch_limit).text);
    return profile;
}

static kg_rank rank_of(const kg_trace *trace) {
    kg_rank rank = {trace->origin.rank};
    kg_kind counted = kg_work_totals(&trace->catalog).kind;
    int64_t **sums = KG_NEW(int64_t *, trace->catalog.kernels.count);
    for (size_t id = 0; id < trace->catalog.kernels.count; id++) {
        const kg_kernel *kernel = &trace->catalog.kernels.items[id];
        if (kernel->kind != counted && kernel->kind != KG_KIND_GRAPH)
            continue;
        sums[id] = kg_communicates(kernel) ? &rank.communication : &rank.compute;
        *sums[id] = KG_MIN(*sums[id] + kernel->total, KG_MAX_TIME_NS);
    }
    KG_EACH (launch, trace->launches)
        if (launch->flags && sums[launch->kernel])
            *sums[launch->kernel] = KG_MAX(*sums[launch->kernel] - launch->duration, 0);
    free(sums);
    KG_EACH (device, trace->catalog.devices)
        rank.devices += device->used;
    return rank;
}

kg_status kg_reduce(kg_trace *trace, const kg_load_options *options, kg_profile **out, kg_error *err) {
    bool has_calls = trace->calls.count;
    bool numbered = trace->steps.count && trace->steps.items[0].start == KG_NO_TIME;
    kg_audit_launches(trace, !kg_needs_ties(options));
    kg_timed *order = kg_launches_by_start(trace);
    kg_status status = order_and_tie(trace, order, options, err);
    if (status) {
        free(order);
        return status;
    }
    kg_profile *profile = options->read.totals_only ? totals_of(trace) : kg_digest(trace);
    if (!options->read.totals_only)
        kg_add_step_figures(profile, trace, has_calls ? order : NULL);
    free(order);
    profile->steps_numbered = numbered;
    profile->ledger = trace->ledger;
    kg_note_losses(&trace->ledger, trace->origin.path, &profile->notes);
    KG_PUSH(profile->ranks, rank_of(trace));
    profile->scope = kg_str_of(kg_scope_words(&options->scope, &profile->catalog.arena));
    *out = profile;
    return KG_OK;
}
