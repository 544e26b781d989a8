/* Each repetition is one call, lasting the time of one iteration. */
#include "readers/benchmarks/google/entries.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "readers/printout.h"

kg_google_file kg_google_open(kg_trace *to, kg_error *err) {
    return (kg_google_file){kg_suite_open(to, "Google Benchmark", &kg_repetition_time, err)};
}

void kg_google_count(kg_google_file *file, kg_str name, double value) {
    kg_google_entry *entry = &KG_LAST(file->entries);
    if (!isfinite(value))
        return;
    if (!entry->end_counter)
        entry->first_counter = file->counters.count;
    KG_PUSH(file->counters, (kg_google_counter){kg_arena_copy(&file->suite.arena, name), value});
    entry->end_counter = file->counters.count;
}

/* What follows "base_" in the name, or nothing. */
static kg_str ending_after(kg_str base, kg_str name) {
    kg_str ending = kg_str_slice(name, base.len, name.len);
    bool has_base = kg_str_equal(kg_str_slice(name, 0, base.len), base);
    return has_base && kg_str_take_prefix(&ending, "_") ? ending : KG_STR("");
}

/* A benchmark may well be called reduce_mean, so it takes a deviation to make aggregates of a mean. */
static void classify(kg_google_entry *entry, const kg_google_entry *end) {
    kg_str base = entry->name;
    if (kg_str_ends(base, "_BigO") || kg_str_ends(base, "_RMS"))
        entry->statistic = KG_STR("complexity");
    if (!kg_str_take_suffix(&base, "_mean"))
        return;
    bool has_deviation = false;
    for (const kg_google_entry *next = entry + 1; next < end && next <= entry + 2; next++)
        has_deviation |= kg_str_is(ending_after(base, next->name), "stddev");
    for (kg_google_entry *each = entry; has_deviation && each < end; each++) {
        kg_str ending = ending_after(base, each->name);
        if (!ending.len || (each->repetitions != entry->repetitions && !kg_str_is(ending, "stddev")))
            break;
        each->name = base;
        each->statistic = ending;
        each->classified = true;
    }
}

/* Repetitions are always followed by their aggregates, unless they failed. Other namesakes are distinct. */
static void tell_apart(kg_google_file *file) {
    const kg_google_entry *next = NULL;
    bool repeated = false;
    for (size_t i = file->entries.count; i-- > 0;) {
        kg_google_entry *entry = &file->entries.items[i];
        bool together = next && kg_str_equal(entry->name, next->name) &&
                        (entry->statistic.len ? next->statistic.len && !kg_str_is(next->statistic, "mean")
                                              : repeated || entry->is_absent || next->is_absent);
        if (!entry->identity)
            entry->identity = together ? next->identity : UINT64_MAX - i;
        repeated = entry->statistic.len || (together && repeated);
        next = entry;
    }
}

static kg_status add_counters(kg_google_file *file, const kg_google_entry *entry, uint64_t count) {
    for (size_t i = entry->first_counter; i < entry->end_counter; i++) {
        const kg_google_counter *counter = &file->counters.items[i];
        kg_title title = kg_split_title(counter->name, &file->suite.arena);
        KG_TRY(kg_suite_add(&file->suite, (kg_value){title, counter->value, KG_ON_REQUEST, count}));
        if (kg_better_by_unit(title.unit) !=
            KG_HIGHER_IS_BETTER) /* a rate restates the time, and explains nothing */
            kg_suite_count(&file->suite, counter->name, counter->value);
    }
    return KG_OK;
}

/* A benchmark that asks for another clock does its work elsewhere, so its processor time proves nothing. */
static unsigned witness_of(const kg_google_entry *entry) {
    bool own_clock = kg_str_has(entry->name, "/manual_time") || kg_str_has(entry->name, "/real_time") ||
                     kg_str_has(entry->name, "/threads:");
    return own_clock ? 0 : kg_witness_if_busy(entry->cpu_time, entry->time);
}

/* `end` bounds the other aggregates of a mean. */
static kg_status add_entry(kg_google_file *file, const kg_google_entry *entry, const kg_google_entry *end) {
    kg_suite *suite = &file->suite;
    KG_TRY(kg_suite_record_as(suite, entry->name, entry->identity));
    if (entry->is_absent || !(entry->time >= 0)) {
        kg_suite_lacks(suite, entry->absence,
                       entry->is_absent ? entry->reason : KG_STR("real_time is not a time"));
        return KG_OK;
    }
    uint64_t count = entry->statistic.len ? entry->repetitions : 1;
    kg_value time = {KG_TITLE("time", "ns"), entry->time, 0, count};
    kg_value cpu_time = {KG_TITLE("cpu_time", "ns"), entry->cpu_time, KG_ON_REQUEST | witness_of(entry),
                         count};
    for (const kg_google_entry *other = entry + 1; entry->statistic.len && other < end && other <= entry + 3;
         other++) {
        if (other->identity != entry->identity || !kg_str_equal(other->name, entry->name))
            break;
        if (kg_str_is(other->statistic, "median"))
            time.median = other->time;
        if (kg_str_is(other->statistic, "stddev"))
            time.deviation = other->time, cpu_time.deviation = other->cpu_time;
    }
    KG_TRY(kg_suite_add(suite, time));
    KG_TRY(kg_suite_add(suite, cpu_time));
    return add_counters(file, entry, count);
}

/* Aggregates stand in only where the repetitions were not reported. */
static kg_status add_entries(kg_google_file *file, kg_intern *reported) {
    const kg_google_entry *end = file->entries.items + file->entries.count;
    for (int aggregates = 0; aggregates < 2; aggregates++)
        KG_EACH (entry, file->entries) {
            kg_str key = kg_str_of(kg_arena_printf(&file->suite.arena, "%" PRIu64 " %.*s", entry->identity,
                                                   KG_FMT(entry->name)));
            if (!aggregates && !entry->statistic.len)
                kg_intern_add(reported, key);
            if (aggregates && (!entry->statistic.len || (kg_str_is(entry->statistic, "mean") &&
                                                         kg_intern_find(reported, key) == KG_NO_ID)))
                KG_TRY(add_entry(file, entry, end));
        }
    return KG_OK;
}

kg_status kg_google_settle(kg_google_file *file) {
    if (!file->entries.count)
        return KG_OK;
    KG_EACH (entry, file->entries)
        if (!entry->classified)
            classify(entry, file->entries.items + file->entries.count);
    tell_apart(file);
    kg_intern reported = {0};
    kg_status status = add_entries(file, &reported);
    kg_intern_free(&reported);
    file->entries.count = file->counters.count = 0;
    kg_suite_next_run(&file->suite);
    return status;
}

kg_status kg_google_close(kg_google_file *file, kg_status status) {
    if (!status || status == KG_ERR_TRUNCATED) {
        kg_status settled = kg_google_settle(file);
        status = settled ? settled : status;
    }
    kg_suite_ran_on(&file->suite, kg_buf_str(&file->processor));
    KG_FREE(file->entries);
    KG_FREE(file->counters);
    kg_buf_free(&file->processor);
    return kg_suite_close(&file->suite, status);
}

void kg_google_cores(kg_google_file *file, uint64_t count) {
    file->processor.len = 0;
    if (count)
        kg_buf_printf(&file->processor, "%" PRIu64 " CPU%s", count, count == 1 ? "" : "s");
}

void kg_google_cache(kg_google_file *file, uint64_t level, kg_str type, uint64_t kibibytes) {
    if (file->processor.len && !kg_str_is_any_case(type, "instruction"))
        kg_buf_printf(&file->processor, ", L%" PRIu64 " %" PRIu64 " KiB", level, kibibytes);
}

void kg_google_context_line(kg_google_file *file, kg_str line) {
    uint64_t number = 0, size = 0;
    line = kg_str_trim(line);
    kg_str_take_prefix(&line, "\"");
    if (kg_str_take_prefix(&line, "Run on (") && kg_parse_unsigned(kg_str_take_digits(&line), &number)) {
        kg_google_cores(file, number);
    } else if (kg_str_has(line, " (x") && kg_str_take_prefix(&line, "L") &&
               kg_parse_unsigned(kg_take_first_word(&line), &number)) {
        kg_str type = kg_take_first_word(&line);
        if (kg_parse_unsigned(kg_str_take_digits(&line), &size))
            kg_google_cache(file, number, type, size);
    }
}
