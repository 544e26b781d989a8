#include "ingest/folders/bundle_reading.h"

#include "ingest/folders/file_names.h"
#include "ingest/folders/join.h"
#include "ingest/launches/ties.h"
#include "ingest/own_reports.h"
#include "ingest/reduce.h"
#include "ingest/snapshot/snapshot.h"
#include "ingest/unknown.h"
#include "ingest/work.h"
#include "io/folder.h"

typedef struct {
    const kg_bundle *bundle;
    const kg_load_options *options;
    kg_bundle_content *content;
    kg_traces traces;
    bool has_work;
    kg_error damage; /* of a file that matters unless another view of its run is whole */
} reading;

/* Reading it takes the vendor's program, which an export beside it makes needless. */
static bool is_opaque_report(kg_str path) {
    return kg_naming_of(path) == KG_NAMED_AS_A_REPORT;
}

/* Whether a file that no reader knows was meant to be a trace, going by its name. */
static bool looks_damaged(kg_str path, kg_str head, kg_status code) {
    kg_str name = kg_unpacked_name(path), text = kg_str_trim(head);
    kg_naming naming = kg_naming_of(path);
    if (kg_str_ends(name, ".json"))
        return !kg_str_starts(text, "{") && !kg_str_starts(text, "[");
    /* A log may well be empty. */
    return naming >= KG_NAMED_AS_A_TRACE ||
           (naming && code != KG_ERR_UNKNOWN_FORMAT && !kg_str_ends(name, ".txt"));
}

static void pass_over(reading *self, kg_str path, bool damaged, const kg_error *why) {
    kg_bundle_content *content = self->content;
    KG_PUSH(content->passed_over, path);
    if (!content->first_unknown) {
        content->first_unknown = KG_NEW(kg_error, 1);
        *content->first_unknown = *why;
    }
    if ((damaged || self->bundle->named) && !self->damage.code)
        self->damage = *why;
}

/* A name such as rank3.sqlite or rank3/results.csv speaks for a file that has no rank in it. */
static int64_t rank_from_name(const kg_bundle *bundle, kg_str path) {
    int64_t rank = kg_rank_in_name(kg_file_name(path));
    size_t outside = kg_folder_of(bundle->named ? bundle->folder : bundle->root).len;
    for (kg_str folder = bundle->folder; rank == KG_UNKNOWN && folder.len > outside;
         folder = kg_folder_of(folder))
        rank = kg_rank_in_name(kg_file_name(folder));
    return rank;
}

static kg_status read_snapshot(reading *self, kg_source *in, kg_error *err) {
    kg_runs stored = {0};
    kg_status status = kg_read_snapshot(in, self->options, &stored, err);
    KG_EACH (each, stored.profiles) {
        kg_profile *profile = *each;
        if (profile->ranks.count == 1 && profile->origin.rank == KG_UNKNOWN)
            profile->ranks.items[0].rank = profile->origin.rank =
                rank_from_name(self->bundle, profile->origin.path);
        KG_PUSH(self->content->parts,
                (kg_part){profile, NULL, self->bundle, {KG_NO_TIME, KG_NO_TIME}, .from_snapshot = true});
    }
    stored.profiles.count = 0;
    kg_runs_free(&stored);
    return status;
}

/* A file that keeps a history gives all its runs to those who follow one, and its newest to the others. */
static kg_status take_history(reading *self, kg_trace *first, kg_error *err) {
    kg_traces runs = {0};
    KG_PUSH(runs, first);
    KG_EACH (run, first->later_runs)
        KG_PUSH(runs, *run);
    KG_FREE(first->later_runs);
    kg_trace *newest = KG_LAST(runs);
    if (!self->options->over_time)
        kg_notes_add(&newest->notes, "newest-run",
                     "%s holds %zu runs, of which the newest was read: commit %s", newest->origin.path.data,
                     runs.count, newest->origin.commit.data);
    kg_status status = KG_OK;
    KG_EACH (run, runs) {
        if (!status && kg_has_work(&(*run)->catalog) && (self->options->over_time || run == &KG_LAST(runs)))
            status = kg_add_part(self->content, self->bundle, *run, self->options, err);
        else
            kg_trace_free(*run);
    }
    KG_FREE(runs);
    if (!status && !self->content->parts.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, self->bundle->files.items[0].data, KG_NOWHERE,
                       "check that the benchmarks ran", "its newest run has no results");
    return status;
}

static kg_status read_trace(reading *self, kg_str path, kg_source *in, kg_error *err) {
    const kg_reader *reader = NULL;
    kg_str head = kg_source_head(in);
    if (kg_is_own_report(head)) {
        kg_error_set(err, KG_ERR_UNKNOWN_FORMAT, kg_source_name(in), KG_NOWHERE,
                     "give the trace, or a snapshot of it: kerngate snapshot TRACE --output FILE",
                     "it is one of kerngate's own reports");
        pass_over(self, path, false, err);
        return KG_OK;
    }
    KG_TRY(kg_choose_reader(in, &reader, err));
    if (!reader) {
        if (kg_explain_unknown(kg_source_name(in), head, err))
            return err->code;
        pass_over(self, path, looks_damaged(path, head, err->code), err);
        return KG_OK;
    }
    kg_read_options options = self->options->read;
    kg_trace *trace = kg_trace_new(kg_str_of(kg_source_name(in)));
    options.totals_only = !kg_needs_ties(self->options);
    if (options.totals_only)
        trace->launch_limit = KG_TOTALS_ONLY_LAUNCHES;
    kg_status status = kg_read_with(reader, in, &options, trace, err);
    if (!status && trace->later_runs.count)
        return take_history(self, trace, err);
    if (!status) {
        self->has_work |= kg_has_work(&trace->catalog);
        KG_PUSH(self->traces, trace);
        return KG_OK;
    }
    kg_trace_free(trace);
    /* Such as the stub that rocprof --stats leaves as results.json: a view with nothing in it. */
    if (status == KG_ERR_NO_KERNELS && !self->damage.code)
        self->damage = *err;
    return status == KG_ERR_NO_KERNELS ? KG_OK : status;
}

static kg_status read_file(reading *self, kg_str path, kg_error *err) {
    kg_source *in = NULL;
    KG_TRY(kg_source_open(path.data, &self->options->source, &in, err));
    kg_status status =
        kg_is_snapshot(kg_source_head(in)) ? read_snapshot(self, in, err) : read_trace(self, path, in, err);
    kg_source_close(in);
    return status;
}

static kg_status read_files(reading *self, kg_error *err) {
    KG_EACH (file, self->bundle->files)
        if (!is_opaque_report(*file))
            KG_TRY(read_file(self, *file, err));
    KG_EACH (file, self->bundle->files)
        if (is_opaque_report(*file) && !self->has_work)
            KG_TRY(read_file(self, *file, err));
    if (self->has_work || !self->damage.code)
        return KG_OK;
    *err = self->damage;
    return err->code;
}

kg_status kg_add_part(kg_bundle_content *content, const kg_bundle *bundle, kg_trace *trace,
                      const kg_load_options *options, kg_error *err) {
    kg_part part = {NULL, trace, bundle, kg_kernel_window(trace), kg_view_richness(trace, bundle->layout)};
    kg_origin *origin = &trace->origin;
    part.twin = kg_is_twin(origin);
    if (origin->rank == KG_UNKNOWN)
        origin->rank = rank_from_name(bundle, origin->path);
    bool (*has_work)(const kg_catalog *) =
        kg_has_device_work(&trace->catalog) ? kg_has_device_work : kg_has_work;
    kg_status status = kg_reduce(trace, options, &part.profile, err);
    if (!status && part.richness && !has_work(&trace->catalog))
        part.scope_fix = kg_scope_choices(trace, &options->scope, &part.profile->catalog.arena);
    if (status || !options->keep_traces) {
        kg_trace_free(trace);
        part.trace = NULL;
    }
    if (!status)
        KG_PUSH(content->parts, part);
    return status;
}

static kg_status add_recording(reading *self, kg_trace *trace, kg_error *err) {
    if (!kg_has_work(&trace->catalog)) {
        KG_PUSH(self->content->without_work, trace);
        return KG_OK;
    }
    kg_status status = kg_trace_check(trace, KG_NOWHERE, err);
    status = status ? status : kg_require_work(trace, err);
    if (status) {
        kg_trace_free(trace);
        return status;
    }
    if (self->bundle->layout->one_run && trace->origin.metric.disturbance == KG_UNDER_COUNTERS)
        kg_notes_add(&trace->notes, "counter-times",
                     "%.*s has no times but those of counter passes, which can slow kernels",
                     KG_FMT(self->bundle->folder));
    return kg_add_part(self->content, self->bundle, trace, self->options, err);
}

kg_status kg_read_bundle(const kg_bundle *bundle, const kg_load_options *options, kg_bundle_content *content,
                         kg_error *err) {
    reading self = {bundle, options, content};
    kg_status status = read_files(&self, err);
    while (!status && self.traces.count)
        status = add_recording(&self, kg_take_recording(&self.traces, bundle->layout), err);
    KG_EACH (trace, self.traces)
        kg_trace_free(*trace);
    KG_FREE(self.traces);
    return status;
}

void kg_bundle_content_free(kg_bundle_content *content) {
    KG_EACH (part, content->parts)
        kg_part_drop(part);
    KG_EACH (trace, content->without_work)
        kg_trace_free(*trace);
    KG_FREE(content->parts);
    KG_FREE(content->without_work);
    KG_FREE(content->passed_over);
    free(content->first_unknown);
    content->first_unknown = NULL;
}
