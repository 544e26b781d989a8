/* Code without symbols is refused when over 20% is in objects that have none at all, or over 50% lacks
 * one, leaving out the kernel and system libraries; or when over 95% lacks one. It gets a warning above
 * 5%. */
#include "readers/perf/tally.h"

#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/quantity.h"
#include "io/folder.h"
#include "readers/perf/events.h"
#include "readers/perf/text.h"
#include "readers/recorder.h"

/* Shares of a recording that have no name. Stripped system libraries are usual, and a rebuild leaves them
 * alone, so they are held to the widest bound only. */
#define WORTH_A_NOTE 0.05
#define MOST_IN_NAMELESS_OBJECTS 0.2
#define MOST_IN_OWN_OBJECTS 0.5
#define MOST_ANYWHERE 0.95
/* A counter that wraps gives one sample a period of thousands of others. In binary digits: */
enum { DIGITS_ABOVE_USUAL = 12, DIGITS_OF_A_SECOND = 30, DIGITS_OF_ANY_RECORDING = 53 };

uint32_t kg_tally_event(kg_sample_tally *tally, kg_str spelled, kg_weight_kind weights) {
    uint32_t spelling = kg_intern_add(&tally->spellings, spelled);
    if (spelling == tally->event_of_spelling.count) {
        kg_buf name = {0};
        kg_add_event_name(&name, spelled);
        KG_PUSH(tally->event_of_spelling, kg_intern_add(&tally->events, kg_buf_str(&name)));
        kg_buf_free(&name);
        if (tally->weight_kinds.count < tally->events.keys.count) {
            KG_PUSH(tally->weight_kinds, weights);
            KG_PUSH(tally->censuses, (kg_weight_census){0});
        }
    }
    return tally->event_of_spelling.items[spelling];
}

static bool is_unnamed(kg_str function) {
    uint64_t address = 0;
    return !function.len || kg_str_is(function, "[unknown]") || kg_str_is(function, "0000000000000000") ||
           (kg_str_starts(function, "0x") && kg_parse_hex(function, &address));
}

static uint32_t function_id(kg_sample_tally *tally, const kg_sampled *sampled) {
    kg_str name = sampled->function;
    bool unnamed = is_unnamed(name);
    if (unnamed) {
        kg_str object = sampled->in_kernel ? KG_STR("kernel") : kg_file_name(sampled->object);
        if (kg_str_take_prefix(&object, "["))
            kg_str_take_suffix(&object, "]");
        tally->scratch.len = 0;
        kg_buf_printf(&tally->scratch, "[%.*s]", KG_FMT(object.len ? object : KG_STR("unknown")));
        name = kg_buf_str(&tally->scratch);
    }
    uint32_t id = kg_intern_add(&tally->functions, name);
    if (id == tally->facts.count)
        KG_PUSH(tally->facts, (kg_function_facts){kg_intern_add(&tally->objects, sampled->object), unnamed,
                                                  sampled->in_kernel});
    return id;
}

kg_status kg_tally_add(kg_sample_tally *tally, const kg_sampled *sampled, kg_error *err) {
    /* Without frame pointers, libc's start routine seems to call everything. */
    bool is_false = kg_str_starts(sampled->caller, "__libc_start");
    kg_str caller = is_false || is_unnamed(sampled->caller) ? KG_STR("") : sampled->caller;
    kg_tally_key key = {sampled->event, function_id(tally, sampled), kg_intern_add(&tally->callers, caller)};
    uint32_t id = kg_intern_add(&tally->keys, KG_BYTES_OF(key));
    if (id == tally->sums.count)
        KG_PUSH(tally->sums, (kg_tally_sum){0});
    tally->sums.items[id].samples += sampled->samples;
    tally->sums.items[id].weight += sampled->weight;
    int digits = 0;
    double samples = fmax(sampled->samples, 1);
    frexp(fmax(sampled->weight / samples, 1), &digits);
    tally->censuses.items[sampled->event].samples[KG_MIN(digits, KG_WEIGHT_MAGNITUDES - 1)] += samples;
    if (tally->facts.count <= KG_MAX_KERNELS)
        return KG_OK;
    return kg_fail(err, KG_ERR_LIMIT, tally->trace->origin.path.data, KG_NOWHERE,
                   "record fewer programs at once", "it has more than %s functions, which is the limit",
                   kg_show_count(KG_MAX_KERNELS).text);
}

void kg_tally_comment(kg_sample_tally *tally, kg_str line) {
    kg_trace *trace = tally->trace;
    kg_str value = kg_str_slice(line, 1, line.len), key = kg_str_trim(kg_str_split(&value, ':'));
    uint64_t lost = 0;
    value = kg_str_trim(value);
    if (kg_str_is(key, "cpudesc") && value.len)
        kg_record_device(trace, 0, value, KG_STR(""))->used = true;
    else if (kg_str_is(key, "perf version") && !trace->origin.producer.len)
        trace->origin.producer =
            kg_str_of(kg_arena_printf(&trace->catalog.arena, "perf %.*s", KG_FMT(value)));
    else if (kg_str_is(key, "Total Lost Samples") && kg_parse_unsigned(value, &lost))
        tally->lost_samples += lost;
}

static const kg_tally_key *key_at(const kg_sample_tally *tally, size_t id) {
    return (const void *)tally->keys.keys.items[id].data;
}

static uint32_t choose_event(const kg_sample_tally *tally) {
    const kg_str *names = tally->events.keys.items;
    uint32_t chosen = key_at(tally, 0)->event;
    bool several = false;
    for (size_t i = 0; i < tally->sums.count; i++) {
        uint32_t event = key_at(tally, i)->event;
        several |= event != chosen;
        chosen = event != chosen && kg_event_precedes(names[event], names[chosen]) ? event : chosen;
    }
    if (several)
        kg_notes_add(&tally->trace->notes, "several-events",
                     "the recording has several events, and only %s is used", names[chosen].data);
    return chosen;
}

static bool is_system_object(kg_str object) {
    return kg_starts_with_one_of(object,
                                 "/usr/lib|/usr/bin/|/lib|/bin/|[vdso]|libc.so|libc-2|libm.so|libm-2|"
                                 "libmvec|ld-linux|ld-2|ld-musl|libstdc++|libgomp|libgcc_s|libpthread");
}

static kg_status check_symbols(const kg_sample_tally *tally, uint32_t event, double total, kg_error *err) {
    bool *has_names = KG_NEW(bool, tally->objects.keys.count);
    for (size_t i = 0; i < tally->facts.count; i++)
        has_names[tally->facts.items[i].object] |= !tally->facts.items[i].unnamed &&
                                                   !tally->facts.items[i].in_kernel &&
                                                   !kg_str_ends(tally->functions.keys.items[i], "@plt");
    double anywhere = 0, own = 0, nameless = 0, most = 0;
    kg_str worst = {0};
    for (size_t i = 0; i < tally->sums.count; i++) {
        const kg_tally_key *key = key_at(tally, i);
        const kg_function_facts *facts = &tally->facts.items[key->function];
        if (key->event != event || !facts->unnamed)
            continue;
        double share = tally->sums.items[i].weight / total;
        bool is_own = !facts->in_kernel && !is_system_object(tally->objects.keys.items[facts->object]);
        anywhere += share;
        own += is_own ? share : 0;
        nameless += is_own && !has_names[facts->object] ? share : 0;
        if (share > most)
            most = share, worst = tally->functions.keys.items[key->function];
    }
    free(has_names);
    if (nameless > MOST_IN_NAMELESS_OBJECTS || own > MOST_IN_OWN_OBJECTS || anywhere > MOST_ANYWHERE)
        return kg_fail(err, KG_ERR_NO_SYMBOLS, tally->trace->origin.path.data, KG_NOWHERE, KG_KEEP_SYMBOLS,
                       "%.0f%% of its samples have no symbol, most of them in %s: the program was rebuilt, "
                       "removed or stripped",
                       100 * anywhere, worst.data);
    if (anywhere > WORTH_A_NOTE)
        kg_notes_add(&tally->trace->notes, "unnamed-code",
                     "code without symbols counts as one function for each object, such as %s", worst.data);
    return KG_OK;
}

static void set_origin(const kg_sample_tally *tally, uint32_t event) {
    kg_trace *trace = tally->trace;
    kg_weight_kind weights = tally->weight_kinds.items[event];
    kg_str name = tally->events.keys.items[event];
    trace->origin.event = kg_trace_keep(trace, name);
    trace->origin.metric = weights == KG_WEIGHT_MILLIONTHS ? kg_sample_share : kg_sample_weight;
    trace->origin.metric.unit = weights == KG_WEIGHT_MILLIONTHS ? KG_STR("share")
                                : weights == KG_WEIGHT_SAMPLES  ? KG_STR("samples")
                                : weights == KG_WEIGHT_PERIODS && name.len
                                    ? kg_trace_keep(trace, kg_event_unit(name))
                                    : KG_STR("weight");
}

/* A folded stack's weight is of an unknown number of samples, and a tracepoint's may be a long wait. */
static void account_for_weights(const kg_sample_tally *tally, uint32_t event) {
    const double *census = tally->censuses.items[event].samples;
    kg_str name = tally->events.keys.items[event];
    double all = 0, lighter = 0, impossible = 0;
    int usual = 0, most = DIGITS_OF_ANY_RECORDING;
    for (int digits = 0; digits < KG_WEIGHT_MAGNITUDES; digits++)
        all += census[digits];
    while ((lighter += census[usual]) < all / 2)
        usual++;
    if (tally->weight_kinds.items[event] == KG_WEIGHT_PERIODS && !kg_has_one_of(name, ":|offcpu"))
        most = KG_MIN(most, KG_MAX(usual + DIGITS_ABOVE_USUAL, DIGITS_OF_A_SECOND));
    for (int digits = most + 1; digits < KG_WEIGHT_MAGNITUDES; digits++)
        impossible += census[digits];
    kg_ledger_record(&tally->trace->ledger, KG_LOST_WEIGHTS, (uint64_t)impossible, (uint64_t)all);
}

static void account_for_samples(const kg_sample_tally *tally) {
    double kept = 0;
    KG_EACH (sum, tally->sums)
        kept += sum->samples;
    if (kg_counts_samples(&tally->trace->origin.metric))
        kg_ledger_record(&tally->trace->ledger, KG_LOST_SAMPLES, tally->lost_samples,
                         (uint64_t)fmin(kept + (double)tally->lost_samples, 0x1p63));
}

static kg_status fill_trace(kg_sample_tally *tally, kg_error *err) {
    kg_trace *trace = tally->trace;
    uint32_t event = choose_event(tally);
    double total = 0, samples = 0;
    for (size_t i = 0; i < tally->sums.count; i++)
        if (key_at(tally, i)->event == event)
            total += tally->sums.items[i].weight, samples += tally->sums.items[i].samples;
    if (fmax(total, samples) > (double)KG_MAX_TIME_NS)
        return kg_fail(err, KG_ERR_LIMIT, trace->origin.path.data, KG_NOWHERE, "record it again",
                       "its weights add up to more than 2^61, which is the limit");
    KG_TRY(check_symbols(tally, event, fmax(total, 1), err));
    set_origin(tally, event);
    account_for_weights(tally, event);
    account_for_samples(tally);
    for (size_t i = 0; i < tally->sums.count; i++) {
        const kg_tally_key *key = key_at(tally, i);
        if (key->event != event)
            continue;
        uint32_t kernel = kg_trace_kernel(trace, KG_KIND_KERNEL, tally->functions.keys.items[key->function]);
        uint32_t caller = kg_catalog_text(&trace->catalog, tally->callers.keys.items[key->caller]);
        kg_trace_add_summary(trace,
                             &(kg_summary){kernel, .op = caller,
                                           .calls = (uint64_t)llround(fmax(tally->sums.items[i].samples, 1)),
                                           .total = llround(tally->sums.items[i].weight)});
    }
    return KG_OK;
}

kg_status kg_tally_finish(kg_sample_tally *tally, kg_status status, kg_error *err) {
    if (status && (status != KG_ERR_TRUNCATED || !tally->sums.count))
        return status;
    if (!tally->sums.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, tally->trace->origin.path.data, KG_NOWHERE,
                       "record a longer run; in a virtual machine, use `perf record -e cpu-clock`",
                       "it has no samples");
    KG_TRY(fill_trace(tally, err));
    return status;
}

void kg_sample_tally_free(kg_sample_tally *tally) {
    kg_intern *tables[] = {&tally->spellings, &tally->events,  &tally->functions,
                           &tally->objects,   &tally->callers, &tally->keys};
    for (size_t i = 0; i < KG_COUNT(tables); i++)
        kg_intern_free(tables[i]);
    KG_FREE(tally->event_of_spelling);
    KG_FREE(tally->weight_kinds);
    KG_FREE(tally->censuses);
    KG_FREE(tally->facts);
    KG_FREE(tally->sums);
    kg_buf_free(&tally->scratch);
}
