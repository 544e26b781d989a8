#include "readers/chrome/events.h"

#include "readers/chrome/event_array.h"

enum { LONGEST_MARK = 16 };

static kg_status walk_array(kg_json *json, const kg_event_sink *sink, kg_trace_document *document,
                            kg_error *err) {
    kg_window *window = json->window;
    kg_record_stop stop = KG_STOP_AT_END;
    document->has_events = true;
    kg_status status = kg_scan_event_array(window, sink, &stop, err);
    if (status && err->at.byte && !err->at.line)
        err->at = kg_source_place(window->source, err->at.byte - 1);
    KG_TRY(status);
    if (stop != KG_STOP_AT_END || !document->bare_array)
        return kg_json_next(json, err);
    while (!window->last)
        KG_TRY(kg_window_refill(window, err));
    kg_str rest = kg_str_between(window->at, window->end);
    document->unclosed = true;
    document->ends_in_comma = kg_str_is(kg_str_trim(rest), ",") && kg_str_ends(rest, "\n");
    document->end = window->end_offset;
    return KG_OK;
}

static kg_status walk_object(kg_json *json, const kg_event_sink *sink, kg_trace_document *document,
                             kg_error *err) {
    for (;;) {
        KG_TRY(kg_json_next(json, err));
        if (json->token != KG_JSON_KEY)
            return KG_OK;
        if (!kg_str_is(json->text, "traceEvents")) {
            KG_TRY(sink->take_key ? sink->take_key(sink->context, json, err) : kg_json_skip(json, err));
            continue;
        }
        KG_TRY(kg_json_next(json, err));
        KG_TRY(json->token == KG_JSON_ARRAY ? walk_array(json, sink, document, err)
                                            : kg_json_skip(json, err));
    }
}

/* Reads to the end, which also checks a packed file's checksum. More spans there would go uncounted. */
static kg_status check_rest(kg_window *window, kg_trace_document *document, kg_error *err) {
    uint64_t start = kg_window_offset(window, window->at);
    for (;;) {
        kg_str rest = kg_str_between(window->at, window->end);
        document->trailing_text |= kg_str_trim(rest).len > 0;
        if (kg_str_has(rest, "\"dur\"") || kg_str_has(rest, "\"ts\"") || kg_str_has(rest, "\"traceEvents\""))
            return kg_fail(err, KG_ERR_MALFORMED, kg_source_name(window->source),
                           kg_source_place(window->source, start),
                           "give each trace a file of its own; if it is one trace, it is damaged here",
                           "more events follow the end of the trace");
        if (window->last)
            return KG_OK;
        window->at = window->end - KG_MIN(rest.len, (size_t)LONGEST_MARK);
        KG_TRY(kg_window_refill(window, err));
    }
}

static kg_status walk(kg_json *json, const kg_event_sink *sink, kg_trace_document *document, kg_error *err) {
    KG_TRY(kg_json_next(json, err));
    document->bare_array = json->token == KG_JSON_ARRAY;
    if (json->token != KG_JSON_OBJECT && !document->bare_array)
        return kg_json_malformed(kg_source_name(json->window->source),
                                 kg_source_place(json->window->source, json->offset),
                                 "a trace starts with { or [", err);
    KG_TRY(document->bare_array ? walk_array(json, sink, document, err)
                                : walk_object(json, sink, document, err));
    return document->unclosed ? KG_OK : check_rest(json->window, document, err);
}

kg_status kg_walk_events(kg_source *in, const kg_event_sink *sink, kg_trace_document *document,
                         kg_error *err) {
    *document = (kg_trace_document){0};
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_json json = {.window = &window};
    kg_status status = walk(&json, sink, document, err);
    kg_json_free(&json);
    kg_window_close(&window);
    return status;
}
