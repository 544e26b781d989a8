/* Chrome trace event JSON, from any producer. */
#include <inttypes.h>

#include "base/number.h"
#include "readers/amd/folders.h"
#include "readers/chrome/callers.h"
#include "readers/chrome/header.h"
#include "readers/chrome/nesting.h"
#include "readers/chrome/operators.h"
#include "readers/chrome/settle.h"

/* rocprof --stats leaves a results.json of metadata lines that each start with a comma. */
static bool is_fragment(kg_str head) {
    return kg_str_starts(kg_str_trim(head), ",{") && kg_str_has(head, "\"ph\"");
}

static kg_score sniff(kg_str head) {
    head = kg_str_trim(head);
    if (kg_str_starts(head, "{"))
        return kg_str_has(head, "\"traceEvents\"")     ? KG_SURE
               : kg_str_has(head, "\"schemaVersion\"") ? KG_LIKELY
                                                       : KG_NO;
    if (is_fragment(head))
        return KG_LIKELY;
    if (!kg_str_take_prefix(&head, "["))
        return KG_NO;
    head = kg_str_trim(head);
    return kg_str_starts(head, "{") && kg_str_has(head, "\"ph\"") ? KG_SURE
           : kg_str_is(head, "]")                                 ? KG_LIKELY
                                                                  : KG_NO;
}

static void *open_part(void *context) {
    const kg_harvest *whole = context;
    kg_harvest *part = KG_NEW(kg_harvest, 1);
    kg_harvest_start(part, whole->options, kg_trace_new_part(whole->trace));
    return part;
}

static void close_part(void *context, void *opened, bool keep) {
    kg_harvest *part = opened;
    if (keep)
        kg_harvest_join(context, part);
    kg_trace_free(part->trace);
    kg_harvest_free(part);
    free(part);
}

/* Under MPI, unitrace starts each process name with "RANK n ". */
static void take_rank(const kg_harvest *harvest) {
    KG_EACH (label, harvest->labels) {
        kg_str name = kg_held_text(harvest, label->name);
        uint64_t rank = 0;
        if (kg_str_take_prefix(&name, "RANK ") && kg_parse_unsigned(kg_str_split(&name, ' '), &rank) &&
            rank <= INT32_MAX)
            harvest->trace->origin.rank = (int64_t)rank;
    }
}

static void take_peak_memory(const kg_harvest *harvest) {
    kg_catalog *catalog = &harvest->trace->catalog;
    int64_t peak =
        kg_is_host_time(&harvest->trace->origin.metric) ? harvest->host.host_peak : harvest->host.device_peak;
    if (peak > 0)
        kg_catalog_add_figure(
            catalog, (kg_figure){KG_NO_ID, kg_catalog_metric(catalog, &kg_peak_memory), 1, (double)peak});
}

static kg_status explain_categories(const kg_harvest *harvest, const kg_producer *producer, kg_error *err) {
    kg_trace *trace = harvest->trace;
    if (kg_catalog_has(&trace->catalog, KG_KIND_KERNEL))
        return KG_OK;
    kg_buf list = {0};
    KG_EACH (category, harvest->unknown_categories.keys)
        kg_buf_printf(&list, "%s'%.*s'", list.len ? ", " : "", KG_FMT(kg_str_slice(*category, 0, 40)));
    const char *file = trace->origin.path.data, *others = list.len ? list.data : "none";
    const char *fix = "name the category of the kernels' spans with --category";
    kg_status status = KG_OK;
    if (harvest->options->category.len)
        status = kg_fail(err, KG_ERR_NO_KERNELS, file, KG_NOWHERE, fix,
                         "no span has the category '%.*s'; the others are: %s",
                         KG_FMT(harvest->options->category), others);
    else if (!strcmp(producer->format, "chrome") && (harvest->roles_seen & ~(1u << KG_ROLE_UNUSED)))
        status =
            kg_fail(err, KG_ERR_NO_KERNELS, file, KG_NOWHERE, fix,
                    "this Chrome trace does not say which spans are kernels; its categories are: %s", others);
    else if (list.len)
        kg_notes_add(&trace->notes, "other-categories",
                     "%s has no device kernels, and spans of %s were not read: %s", file, others, fix);
    kg_buf_free(&list);
    return status;
}

static void note_losses(const kg_harvest *harvest, const kg_trace_document *document, size_t unended) {
    kg_notes *notes = &harvest->trace->notes;
    const char *file = harvest->trace->origin.path.data;
    if (harvest->unphased_spans)
        kg_ledger_record(&harvest->trace->ledger, KG_LOST_PLACE, harvest->unphased_spans,
                         harvest->span_count + harvest->unphased_spans);
    if (harvest->skipped)
        kg_notes_add(notes, "skipped-events", "%s: %" PRIu64 " event(s) with no usable time were skipped",
                     file, harvest->skipped);
    if (unended)
        kg_notes_add(notes, "unended-spans", "%s: %zu span(s) begin and never end, and were skipped", file,
                     unended);
    if (document->trailing_text)
        kg_notes_add(notes, "trailing-text", "%s: text after the end of the trace was skipped", file);
}

static kg_status check_complete(kg_source *in, const kg_harvest *harvest, const kg_trace_document *document,
                                const kg_producer *producer, kg_error *err) {
    if (document->unclosed && !producer->never_closes)
        return kg_json_cut_off(kg_source_name(in), kg_source_place(in, document->end), err);
    for (size_t i = 0; i < KG_COUNT(producer->span_caps) && producer->span_caps[i]; i++) {
        uint64_t cap = producer->span_caps[i];
        if (harvest->span_count == cap || (producer->cap_is_fixed && harvest->span_count > cap))
            return kg_fail(err, KG_ERR_TRUNCATED, kg_source_name(in), KG_NOWHERE, "record fewer steps",
                           "the recording is cut off: %s keeps only its first %" PRIu64 " events",
                           producer->name, cap);
    }
    return KG_OK;
}

static kg_status read_events(kg_source *in, kg_harvest *harvest, kg_error *err) {
    kg_trace *trace = harvest->trace;
    kg_event_sink sink = {harvest, kg_harvest_event, open_part, close_part, kg_take_header_key};
    kg_trace_document document;
    kg_status status = kg_walk_events(in, &sink, &document, err);
    if (status && (status != KG_ERR_TRUNCATED || !harvest->options->allow_truncated))
        return status;
    if (!status && !document.has_events)
        return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, kg_source_name(in), KG_NOWHERE,
                       "give the trace that the profiler exported", "this JSON has no traceEvents array");
    const kg_producer *producer = kg_recognise_producer(harvest, &document);
    trace->origin.format = kg_str_of(producer->format);
    trace->origin.producer =
        kg_str_of(harvest->tracer_version.len ? kg_arena_printf(&trace->catalog.arena, "%s, tracer %s",
                                                                producer->name, harvest->tracer_version.data)
                                              : producer->name);
    status = status ? status : check_complete(in, harvest, &document, producer, err);
    if (status && !harvest->options->allow_truncated)
        return status;
    kg_held_spans unended = {0};
    kg_pair_begins_and_ends(&harvest->held, &unended);
    kg_tie_operators(harvest);
    size_t lost = kg_settle_spans(harvest, producer, &unended);
    kg_tie_callers(trace, &harvest->host);
    if (harvest->kineto_header)
        kg_name_unlisted_devices(&trace->catalog);
    take_peak_memory(harvest);
    take_rank(harvest);
    note_losses(harvest, &document, unended.count - lost);
    KG_FREE(unended);
    /* A lost kernel would look like a speed-up. */
    if (lost && !status)
        return kg_fail(err, KG_ERR_TRUNCATED, kg_source_name(in), KG_NOWHERE,
                       "record it again, and stop the profiler after the device has finished",
                       "the recording is cut off: kernels or copies begin and never end (%zu)", lost);
    KG_TRY(explain_categories(harvest, producer, err));
    return status;
}

static kg_status read_trace(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    if (is_fragment(kg_source_head(in))) {
        to->origin.format = KG_STR("rocprof-json");
        return kg_fail(err, KG_ERR_NO_KERNELS, kg_source_name(in), KG_AT_LINE(1),
                       "give the results.csv or results.stats.csv beside it, or record with --hip-trace",
                       "this is the stub that rocprof writes when it traces nothing, not a trace");
    }
    kg_harvest harvest;
    kg_harvest_start(&harvest, options, to);
    kg_status status = read_events(in, &harvest, err);
    kg_harvest_free(&harvest);
    return status;
}

static const kg_input_format formats[] = {
    {"rocprof-json", KG_ROCPROF_FORMAT},
    {"rpd-json", KG_AMD},
    {"unitrace", KG_INTEL, .per_process = true, .process_ends_name = true},
    {0},
};

const kg_reader kg_reader_chrome = {
    "chrome",
    sniff,
    read_trace,
    .decisive = true,
    .formats = formats,
    .extensions = ".json|.trace|.pt|.xplane.pb",
    .side_files = {.companions =
                       "events.out.tfevents.*|*.input_pipeline.pb|*.kernel_stats.pb|*.overview_page.pb|"
                       "*.tensorflow_stats.pb|*.memory_profile.json",
                   .raw_data = "*.xplane.pb",
                   .twins = "perfetto_trace.*",
                   .skipped = "*.json-bin"}};
