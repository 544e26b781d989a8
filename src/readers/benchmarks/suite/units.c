#include "readers/benchmarks/suite/units.h"

#include <math.h>

#include "base/number.h"

static bool is_among(kg_str word, const char *list) {
    for (kg_str rest = kg_str_of(list); rest.len;) {
        kg_str known = kg_str_split(&rest, '|');
        size_t same = 0;
        while (same < word.len && same < known.len && kg_lower(word.data[same]) == known.data[same])
            same++;
        if (same == word.len && same == known.len)
            return true;
    }
    return false;
}

static bool is_word_byte(char c) {
    return kg_is_alpha(c) || kg_is_digit(c) || (c & 0x80);
}

/* Takes the last word off *text, with the marks before it. */
static kg_str take_last_word(kg_str *text) {
    size_t end = text->len;
    while (text->len && is_word_byte(text->data[text->len - 1]))
        text->len--;
    kg_str word = {text->data + text->len, end - text->len};
    while (text->len && !is_word_byte(text->data[text->len - 1]))
        text->len--;
    return word;
}

static double duration_of(kg_str unit) {
    int shift = 0;
    if (kg_parse_time_unit(unit, &shift))
        return pow(10, shift);
    if (is_among(unit, "ps|picoseconds"))
        return 1e-3;
    return is_among(unit, "min|mins|minute|minutes") ? 60e9 : is_among(unit, "hr|hour|hours") ? 3600e9 : 0;
}

/* "ops/sec", "ops / s" and "ops per second" are an amount, in *unit, for each of what is returned. */
static kg_str take_divisor(kg_str *unit) {
    const char *slash = kg_str_last(*unit, '/');
    kg_str amount = *unit, divisor;
    if (slash) {
        amount = kg_str_between(unit->data, slash);
        divisor = kg_str_between(slash + 1, unit->data + unit->len);
    } else {
        divisor = take_last_word(&amount);
        if (!is_among(take_last_word(&amount), "per"))
            return KG_STR("");
    }
    *unit = kg_str_trim(amount);
    return kg_str_trim(divisor);
}

double kg_nanoseconds_in(kg_str unit) {
    return duration_of(take_divisor(&unit)) > 0 ? 0 : duration_of(unit);
}

static bool is_size(kg_str unit) {
    return is_among(unit, "byte|bytes|kb|mb|gb|tb|kib|mib|gib|tib|kilobytes|megabytes|gigabytes") ||
           kg_str_is(unit, "B");
}

/* Plain "flops" is as often a count as a rate. */
static bool is_named_rate(kg_str unit) {
    return is_among(unit,
                    "kflops|mflops|gflops|tflops|pflops|mops|gops|tops|kbps|mbps|gbps|tbps|gibps|fps|qps|"
                    "rps|tps|iops|mips");
}

kg_better kg_better_by_unit(kg_str unit) {
    static const char *const troubles[] = {"err",  "fail", "miss",  "fault",
                                           "drop", "retr", "alloc", "timeout"};
    if (kg_nanoseconds_in(unit) > 0)
        return KG_LOWER_IS_BETTER;
    kg_str divisor = take_divisor(&unit);
    if (duration_of(divisor) > 0 || is_named_rate(unit)) {
        for (size_t i = 0; i < KG_COUNT(troubles); i++)
            if (kg_str_has_any_case(unit, troubles[i]))
                return KG_BETTER_UNKNOWN;
        return KG_HIGHER_IS_BETTER;
    }
    if (is_among(divisor, "cycle|clock|clk|joule|watt")) /* an efficiency, or its inverse */
        return KG_BETTER_UNKNOWN;
    return is_size(unit) || is_among(unit, "cycles|instructions|allocs|allocations|joules")
               ? KG_LOWER_IS_BETTER
               : KG_BETTER_UNKNOWN;
}

static kg_title split_bracketed(kg_str title) {
    const char *open = kg_str_ends(title, ")")   ? kg_str_last(title, '(')
                       : kg_str_ends(title, "]") ? kg_str_last(title, '[')
                                                 : NULL;
    if (!open || open == title.data)
        return (kg_title){title, KG_STR("")};
    return (kg_title){kg_str_trim(kg_str_between(title.data, open)),
                      kg_str_trim(kg_str_between(open + 1, title.data + title.len - 1))};
}

kg_title kg_split_title(kg_str title, kg_arena *arena) {
    kg_title split = split_bracketed(title);
    if (split.unit.len || !title.len)
        return split;
    kg_str amount = title, divisor = take_divisor(&amount), name = amount, last = take_last_word(&name);
    int shift = 0;
    if (divisor.len && !last.len)
        return split;
    if (divisor.len) {
        if (kg_parse_time_unit(divisor, &shift) && shift == 9)
            divisor = KG_STR("s");
        split.unit = kg_str_of(kg_arena_printf(arena, "%.*s/%.*s", KG_FMT(last), KG_FMT(divisor)));
        return split;
    }
    if (kg_parse_time_unit(last, &shift) && (name.len || last.len > 1)) {
        /* In "tokens_s" and "gb_s", the second is a divisor. */
        kg_str before = name, counted = take_last_word(&before);
        if (shift == 9 &&
            (is_size(counted) || is_among(counted, "tok|tokens|ops|req|requests|items|images|samples|"
                                                   "frames|flop|gflop|tflop|it|iters")))
            return (kg_title){title, kg_str_of(kg_arena_printf(arena, "%.*s/s", KG_FMT(counted)))};
        return (kg_title){name.len ? name : KG_STR("time"), last};
    }
    if (kg_better_by_unit(last) != KG_BETTER_UNKNOWN && last.len > 1 && duration_of(last) <= 0)
        split.unit = last;
    return split;
}
