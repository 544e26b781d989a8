#include "analysis/popcorn/tally.h"

#include "readers/chrome/events.h"

/* More than the limit on kernels, since host events count too. */
#define MOST_NAMES 2000000
#define MOST_EVENTS 5000000

static kg_str field_or(const kg_record *event, unsigned field, kg_str absent) {
    return kg_record_has(event, field) ? event->values[field] : absent;
}

static kg_pop keep(kg_tally *tally, const kg_pop *pop, uint32_t name) {
    kg_pop kept = *pop;
    kept.name = tally->names.keys.items[name];
    kg_str *texts[] = {&kept.phase, &kept.pid, &kept.category, &kept.start, &kept.timed_category};
    for (size_t i = 0; i < KG_COUNT(texts); i++)
        *texts[i] = kg_arena_copy(&tally->arena, *texts[i]);
    return kept;
}

static uint32_t add_up(kg_tally *tally, const kg_pop *pop) {
    uint32_t id = kg_intern_add(&tally->names, pop->name);
    if (id == tally->by_name.count) {
        KG_PUSH(tally->by_name, keep(tally, pop, id));
        return id;
    }
    kg_pop *sum = &tally->by_name.items[id];
    sum->duration = kg_decimal_sum(sum->duration, pop->duration);
    sum->calls += pop->calls;
    sum->mixes_categories |= pop->mixes_categories;
    if (pop->timed_category.len && !sum->timed_category.len)
        sum->timed_category = kg_arena_copy(&tally->arena, pop->timed_category);
    else if (pop->timed_category.len && !kg_str_equal(pop->timed_category, sum->timed_category))
        sum->mixes_categories = true;
    return id;
}

static kg_status check_size(const kg_tally *tally, kg_error *err) {
    if (tally->by_name.count <= MOST_NAMES && tally->events.count <= MOST_EVENTS)
        return KG_OK;
    return kg_fail(err, KG_ERR_LIMIT, tally->path, KG_NOWHERE, "keep one category with -cat",
                   "a table may hold %d names, or %d events under --no-uniques", MOST_NAMES, MOST_EVENTS);
}

static kg_status take_event(void *part, const kg_record *event, kg_error *err) {
    kg_tally *tally = part;
    if (tally->category.len && !kg_str_equal(kg_record_text(event, KG_EVENT_CATEGORY), tally->category))
        return KG_OK;
    kg_pop pop = {.calls = 1,
                  .phase = field_or(event, KG_EVENT_PHASE, KG_STR("N/A")),
                  .pid = field_or(event, KG_EVENT_PID, KG_STR("-1")),
                  .name = field_or(event, KG_EVENT_NAME, KG_STR("N/A")),
                  .category = field_or(event, KG_EVENT_CATEGORY, KG_STR("N/A")),
                  .start = field_or(event, KG_EVENT_START, KG_STR("-1"))};
    kg_str duration = kg_record_text(event, KG_EVENT_DURATION);
    if (duration.len && !kg_parse_decimal(duration, &pop.duration) && !kg_str_is(duration, "null"))
        return kg_fail(err, KG_ERR_MALFORMED, tally->path, KG_AT_OFFSET(event->offset),
                       "record the trace again", "the dur of '%.*s' is not a number: %.*s",
                       KG_FMT(kg_str_slice(pop.name, 0, 80)), KG_FMT(kg_str_slice(duration, 0, 40)));
    if (pop.duration.digits)
        pop.timed_category = pop.category;
    uint32_t name = add_up(tally, &pop);
    if (tally->keep_events)
        KG_PUSH(tally->events, keep(tally, &pop, name));
    return check_size(tally, err);
}

static void *open_part(void *context) {
    const kg_tally *whole = context;
    kg_tally *part = KG_NEW(kg_tally, 1);
    *part = (kg_tally){.category = whole->category, .keep_events = whole->keep_events, .path = whole->path};
    return part;
}

static void close_part(void *context, void *opened, bool counts) {
    kg_tally *whole = context, *part = opened;
    if (counts) {
        KG_EACH (pop, part->by_name)
            add_up(whole, pop);
        KG_EACH (event, part->events)
            KG_PUSH(whole->events, keep(whole, event, kg_intern_find(&whole->names, event->name)));
    }
    kg_tally_free(part);
    free(part);
}

static kg_status walk(kg_source *in, kg_tally *tally, kg_error *err) {
    kg_str head = kg_str_trim(kg_source_head(in));
    if (!kg_str_starts(head, "{") && !kg_str_starts(head, "["))
        return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, tally->path, KG_NOWHERE,
                       "give a Chrome trace; 'kerngate hotspots' and 'kerngate diff' read other formats",
                       head.len ? "it is not JSON" : "it is empty");
    kg_event_sink sink = {tally, take_event, open_part, close_part};
    kg_trace_document document = {0};
    KG_TRY(kg_walk_events(in, &sink, &document, err));
    tally->is_trace = document.has_events;
    if (document.unclosed)
        return kg_json_cut_off(tally->path, kg_source_place(in, document.end), err);
    return check_size(tally, err);
}

kg_status kg_read_tally(const char *path, const kg_source_options *options, kg_tally *tally, kg_error *err) {
    kg_source *in = NULL;
    tally->path = path;
    KG_TRY(kg_source_open(path, options, &in, err));
    kg_status status = walk(in, tally, err);
    kg_source_close(in);
    return status;
}

void kg_tally_free(kg_tally *tally) {
    KG_FREE(tally->by_name);
    KG_FREE(tally->events);
    kg_intern_free(&tally->names);
    kg_arena_free(&tally->arena);
}
