#include "ingest/launches/ties.h"

#include "base/buffer.h"
#include "base/glob.h"
#include "ingest/launches/step_work.h"
#include "ingest/work.h"
#include "readers/number_map.h"

enum { CHOICES_SHOWN = 6, CHOICE_BYTES = 40 };

/* By start, and the outer of two that start together first. Spans without times are dropped. */
static void sort_spans(kg_spans *spans) {
    kg_timed *order = KG_NEW(kg_timed, spans->count);
    size_t count = 0;
    for (size_t i = 0; i < spans->count; i++)
        if (spans->items[i].start != KG_NO_TIME && spans->items[i].end >= spans->items[i].start)
            order[count++] = (kg_timed){~spans->items[i].end, (uint32_t)i};
    kg_sort_timed(order, count);
    for (size_t i = 0; i < count; i++)
        order[i].time = spans->items[order[i].index].start;
    kg_sort_timed(order, count);
    kg_spans sorted = {0};
    for (size_t i = 0; i < count; i++)
        KG_PUSH(sorted, spans->items[order[i].index]);
    free(order);
    KG_FREE(*spans);
    *spans = sorted;
}

static void keep_outermost(kg_spans *spans) {
    sort_spans(spans);
    size_t kept = 0;
    KG_EACH (span, *spans)
        if (!kept || span->end > spans->items[kept - 1].end)
            spans->items[kept++] = *span;
    spans->count = kept;
}

/* By text id. Release with free(). */
static bool *matching_texts(const kg_catalog *catalog, kg_str glob) {
    bool *matches = KG_NEW(bool, catalog->texts.keys.count + 1);
    for (uint32_t id = 1; id <= catalog->texts.keys.count; id++)
        matches[id] = kg_glob_match(glob, kg_text_at(catalog, id));
    return matches;
}

static kg_spans matching_spans(const kg_trace *trace, const bool *matches) {
    kg_spans found = {0};
    KG_EACH (span, trace->steps)
        if (matches[span->name])
            KG_PUSH(found, *span);
    KG_EACH (span, trace->ranges)
        if (matches[span->name])
            KG_PUSH(found, *span);
    keep_outermost(&found);
    return found;
}

/* 1 + the index of the outermost span that holds the time, or 0. *begun starts at 0; times must rise. */
static uint32_t span_at(const kg_spans *spans, size_t *begun, int64_t time) {
    while (*begun < spans->count && spans->items[*begun].start <= time)
        ++*begun;
    return *begun && time <= spans->items[*begun - 1].end ? (uint32_t)*begun : 0;
}

static bool reader_tied_steps(const kg_trace *trace) {
    KG_EACH (launch, trace->launches)
        if (launch->step)
            return true;
    return false;
}

/* A capture often begins or ends in a step that holds no work. It would count when scaling by steps. */
static void trim_idle_steps(kg_trace *trace) {
    kg_kind last_kind = kg_has_device_work(&trace->catalog) ? KG_KIND_GRAPH : KG_KIND_HOST;
    uint32_t first = UINT32_MAX, last = 0;
    KG_EACH (launch, trace->launches)
        if (launch->step && trace->catalog.kernels.items[launch->kernel].kind <= last_kind) {
            first = KG_MIN(first, launch->step);
            last = KG_MAX(last, launch->step);
        }
    size_t kept = last ? last - first + 1 : 0;
    if (kept == trace->steps.count)
        return;
    KG_EACH (launch, trace->launches)
        launch->step = launch->step >= first && launch->step <= last ? launch->step - first + 1 : 0;
    if (kept)
        memmove(trace->steps.items, trace->steps.items + first - 1, kept * sizeof *trace->steps.items);
    trace->steps.count = kept;
}

static kg_status no_such_steps(const kg_trace *trace, kg_str glob, kg_error *err) {
    kg_arena arena = {0};
    kg_error_set(err, KG_ERR_POLICY, trace->origin.path.data, KG_NOWHERE,
                 kg_scope_choices(trace, &(kg_scope){.range = glob}, &arena),
                 "the policy takes its steps from ranges named '%.*s', and no kernel was launched in one",
                 KG_FMT(glob));
    kg_arena_free(&arena);
    return KG_ERR_POLICY;
}

/* By text id. Release with free(). */
static kg_step_work *work_of_ranges(const kg_trace *trace) {
    kg_step_work *work = KG_NEW(kg_step_work, trace->catalog.texts.keys.count + 1);
    bool *known = KG_NEW(bool, trace->catalog.texts.keys.count + 1);
    KG_EACH (range, trace->ranges) {
        if (!known[range->name])
            work[range->name] = kg_step_work_in(kg_text_at(&trace->catalog, range->name));
        known[range->name] = true;
    }
    free(known);
    return work;
}

/* A user's own ranges count only as a prefill and several decode steps: "decode" alone may be of an image, or
 * a whole loop. */
static kg_spans serving_steps(const kg_trace *trace, bool *by_framework) {
    kg_step_work *work = work_of_ranges(trace);
    size_t prefills = 0, decodes = 0, kept = 0;
    KG_EACH (range, trace->ranges) {
        const kg_step_work *its = &work[range->name];
        *by_framework |= its->by_framework;
        if (its->phase)
            ++*(strcmp(its->phase, "decode") ? &prefills : &decodes);
    }
    kg_spans found = {0};
    KG_EACH (range, trace->ranges)
        if (*by_framework ? work[range->name].by_framework
                          : work[range->name].phase && prefills && decodes > 1)
            KG_PUSH(found, *range);
    free(work);
    sort_spans(&found);
    KG_EACH (span, found)
        if (!kept || span->start >= found.items[kept - 1].end)
            found.items[kept++] = *span;
    found.count = kept;
    return found;
}

/* A framework annotates the forward pass, and the sampling that follows belongs to it. */
static bool tie_to_serving_steps(kg_trace *trace, const kg_timed *issued) {
    bool by_framework = false;
    kg_spans steps = serving_steps(trace, &by_framework);
    if (!steps.count) {
        KG_FREE(steps);
        return false;
    }
    KG_EACH (step, trace->steps)
        KG_PUSH(trace->ranges, *step);
    KG_FREE(trace->steps);
    trace->steps = steps;
    size_t begun = 0;
    for (size_t i = 0; i < trace->launches.count; i++) {
        uint32_t inside = span_at(&steps, &begun, issued[i].time);
        trace->launches.items[i].step = by_framework ? (uint32_t)begun : inside;
    }
    trim_idle_steps(trace);
    return true;
}

kg_status kg_tie_to_steps(kg_trace *trace, const kg_timed *issued, kg_str step_range, kg_error *err) {
    if (step_range.len) {
        bool *matches = matching_texts(&trace->catalog, step_range);
        kg_spans named = matching_spans(trace, matches);
        /* The policy's steps leave the ranges, and the profiler's join them. */
        KG_EACH (step, trace->steps)
            KG_PUSH(trace->ranges, *step);
        size_t kept = 0;
        KG_EACH (range, trace->ranges)
            if (!matches[range->name])
                trace->ranges.items[kept++] = *range;
        trace->ranges.count = kept;
        free(matches);
        KG_FREE(trace->steps);
        trace->steps = named;
    } else if (reader_tied_steps(trace) || tie_to_serving_steps(trace, issued) || !trace->steps.count) {
        return KG_OK;
    } else {
        keep_outermost(&trace->steps);
    }
    size_t begun = 0;
    for (size_t i = 0; i < trace->launches.count; i++)
        trace->launches.items[i].step = span_at(&trace->steps, &begun, issued[i].time);
    trim_idle_steps(trace);
    return step_range.len && !trace->steps.count ? no_such_steps(trace, step_range, err) : KG_OK;
}

void kg_tie_to_ranges(kg_trace *trace, const kg_timed *issued) {
    sort_spans(&trace->ranges);
    kg_step_work *work = work_of_ranges(trace);
    kg_spans open = {0};
    size_t begun = 0;
    for (size_t i = 0; trace->ranges.count && i < trace->launches.count; i++) {
        kg_launch *launch = &trace->launches.items[i];
        while (begun < trace->ranges.count && trace->ranges.items[begun].start <= issued[i].time)
            KG_PUSH(open, trace->ranges.items[begun++]);
        while (open.count && KG_LAST(open).end < issued[i].time)
            open.count--;
        if (open.count && !launch->op && !work[KG_LAST(open).name].by_framework)
            launch->op = KG_LAST(open).name;
    }
    free(work);
    KG_FREE(open);
}

/* API calls stay as they are, since only their totals were kept. */
static void count_again(kg_trace *trace) {
    kg_catalog *catalog = &trace->catalog;
    KG_EACH (kernel, catalog->kernels)
        *kernel = (kg_kernel){kernel->name, kernel->kind, kernel->collective};
    KG_EACH (call, trace->api_calls)
        kg_kernel_add(&catalog->kernels.items[call->kernel], 1, call->duration);
    KG_EACH (device, catalog->devices)
        device->used = false;
    KG_EACH (launch, trace->launches) {
        kg_kernel *kernel = &catalog->kernels.items[launch->kernel];
        uint32_t device = kg_lane_at(trace, launch->lane).device;
        kg_kernel_add(kernel, 1, launch->duration);
        if (device != KG_NO_ID && kernel->kind <= KG_KIND_GRAPH)
            catalog->devices.items[device].used = true;
    }
    trace->launch_count = trace->launches.count;
    trace->summaries.count = 0;
}

static bool has_summarised_work(const kg_trace *trace) {
    KG_EACH (summary, trace->summaries)
        if (trace->catalog.kernels.items[summary->kernel].kind <= KG_KIND_GRAPH)
            return true;
    return false;
}

static int by_start(const void *left, const void *right) {
    return KG_ORDER(((const kg_launch *)left)->start, ((const kg_launch *)right)->start);
}

/* Keeps the API calls that were made inside the range, less those whose work went to another device. */
static void restrict_api_calls(kg_trace *trace, const kg_scope *scope, const kg_spans *inside,
                               uint32_t device) {
    kg_number_map elsewhere = {0};
    size_t begun = 0, kept = 0;
    if (!trace->api_calls.count && kg_catalog_has(&trace->catalog, KG_KIND_API))
        kg_notes_add(&trace->notes, "api-out-of-scope",
                     "%s has only totals of its API calls, which a scope cannot divide, so they are left out",
                     trace->origin.path.data);
    KG_EACH (launch, trace->launches)
        if (scope->device.len && launch->correlation && kg_lane_at(trace, launch->lane).device != device)
            kg_number_set(&elsewhere, launch->correlation, 1);
    KG_SORT(trace->api_calls, by_start);
    KG_EACH (call, trace->api_calls)
        if ((!scope->range.len || span_at(inside, &begun, call->start)) &&
            !kg_number_get(&elsewhere, call->correlation))
            trace->api_calls.items[kept++] = *call;
    trace->api_calls.count = kept;
    kg_number_map_free(&elsewhere);
}

kg_status kg_restrict(kg_trace *trace, kg_timed *issued, const kg_scope *scope, kg_error *err) {
    if (!scope->range.len && !scope->device.len)
        return KG_OK;
    if (has_summarised_work(trace))
        return kg_fail(err, KG_ERR_POLICY, trace->origin.path.data, KG_NOWHERE,
                       "give the trace of single launches, or take the restriction out of the policy",
                       "the policy gates only one %s, and this summary does not tell them apart",
                       scope->range.len ? "range" : "device");
    bool *matches = matching_texts(&trace->catalog, scope->range);
    kg_spans inside = matching_spans(trace, matches);
    uint32_t device = kg_intern_find(&trace->catalog.device_ids, scope->device);
    restrict_api_calls(trace, scope, &inside, device);
    size_t begun = 0, kept = 0;
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[i];
        if (scope->range.len && !matches[launch->op] && !span_at(&inside, &begun, issued[i].time))
            continue;
        if (!scope->device.len || (device != KG_NO_ID && kg_lane_at(trace, launch->lane).device == device)) {
            issued[kept] = issued[i];
            trace->launches.items[kept++] = *launch;
        }
    }
    trace->launches.count = kept;
    count_again(trace);
    trim_idle_steps(trace);
    KG_FREE(inside);
    free(matches);
    return KG_OK;
}

const char *kg_scope_words(const kg_scope *scope, kg_arena *arena) {
    kg_buf words = {0};
    if (scope->step_range.len)
        kg_buf_printf(&words, ", steps '%.*s'", KG_FMT(scope->step_range));
    if (scope->range.len)
        kg_buf_printf(&words, ", range '%.*s'", KG_FMT(scope->range));
    if (scope->device.len)
        kg_buf_printf(&words, ", device %.*s", KG_FMT(scope->device));
    if (scope->has_rank)
        kg_buf_printf(&words, ", rank %lld", (long long)scope->rank);
    kg_str kept = kg_arena_copy(arena, kg_str_slice(kg_buf_str(&words), 2, SIZE_MAX));
    kg_buf_free(&words);
    return kept.data;
}

static void list_choices(kg_buf *text, const char *what, const kg_intern *names) {
    kg_buf_printf(text, "; this recording has %s%s", names->keys.count ? "the " : "no ", what);
    for (size_t i = 0; i < KG_MIN(names->keys.count, (size_t)CHOICES_SHOWN); i++)
        kg_buf_printf(text, "%s'%.*s'", i ? ", " : " ",
                      KG_FMT(kg_str_slice(names->keys.items[i], 0, CHOICE_BYTES)));
    if (names->keys.count > CHOICES_SHOWN)
        kg_buf_printf(text, " and %zu more", names->keys.count - CHOICES_SHOWN);
}

const char *kg_scope_choices(const kg_trace *trace, const kg_scope *scope, kg_arena *arena) {
    kg_buf text = {0};
    kg_intern ranges = {0};
    kg_buf_lit(&text, "correct the policy");
    if (scope->device.len)
        list_choices(&text, "devices", &trace->catalog.device_ids);
    KG_EACH (range, trace->ranges)
        kg_intern_add(&ranges, kg_text_at(&trace->catalog, range->name));
    if (scope->range.len)
        list_choices(&text, "ranges", &ranges);
    kg_str kept = kg_arena_copy(arena, kg_buf_str(&text));
    kg_intern_free(&ranges);
    kg_buf_free(&text);
    return kept.data;
}
