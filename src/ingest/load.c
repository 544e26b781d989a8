#include "ingest/load.h"

#include "ingest/reduce.h"
#include "ingest/unknown.h"

static kg_status read_trace(const kg_load_options *options, kg_trace *trace, kg_error *err) {
    kg_source *in = NULL;
    const kg_reader *reader = NULL;
    KG_TRY(kg_source_open(trace->origin.path.data, &options->source, &in, err));
    kg_status status = kg_choose_reader(in, &reader, err);
    if (!status && !reader) {
        kg_explain_unknown(kg_source_name(in), kg_source_head(in), err);
        status = err->code;
    }
    kg_read_options read = options->read;
    read.totals_only = !kg_needs_ties(options);
    if (read.totals_only)
        trace->launch_limit = 400000;
    status = status ? status : kg_read_with(reader, in, &read, trace, err);
    kg_source_close(in);
    return status || options->allow_no_kernels ? status : kg_require_work(trace, err);
}

kg_status kg_load_runs(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                       kg_error *err) {
    *runs = (kg_runs){0};
    runs->reading = count == 1 ? "one run" : kg_arena_printf(&runs->arena, "%zu repeat runs", count);
    for (size_t i = 0; i < count; i++) {
        KG_PUSH(runs->paths, kg_arena_copy(&runs->arena, paths[i]));
        kg_trace *trace = kg_trace_new(paths[i]);
        kg_profile *profile = NULL;
        kg_status status = read_trace(options, trace, err);
        status = status ? status : kg_reduce(trace, options, &profile, err);
        if (!status && !i && options->keep_traces)
            KG_PUSH(runs->traces, trace);
        else
            kg_trace_free(trace);
        KG_TRY(status);
        KG_PUSH(runs->profiles, profile);
    }
    return KG_OK;
}
