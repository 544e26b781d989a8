#include "policy/values.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "policy/dates.h"
#include "policy/pattern.h"

const char *kg_key_takes(const kg_policy_key *key) {
    static const char *const words[] = {
        [KG_KEY_VERSION] = "1",
        [KG_KEY_PERCENT] = "a percentage",
        [KG_KEY_RULE_LIMIT] = "a percentage, or off",
        [KG_KEY_FLOOR] = "a percentage, a time, or off",
        [KG_KEY_TIME] = "a time, such as 1.5ms",
        [KG_KEY_FIGURE] = "a time, or a number",
        [KG_KEY_SUM] = "total, step or memory",
        [KG_KEY_BYTES] = "bytes, such as 256 or 2KiB",
        [KG_KEY_NUMBER] = "a whole number",
        [KG_KEY_ROWS] = "a whole number",
        [KG_KEY_RANK] = "a whole number",
        [KG_KEY_WARMUP] = "auto, or a number of steps",
        [KG_KEY_FLAG] = "true or false",
        [KG_KEY_SWITCH] = "true or false",
        [KG_KEY_NOISE] = "auto or off",
        [KG_KEY_INCONCLUSIVE] = "warn or fail",
        [KG_KEY_BETTER] = "lower or higher",
        [KG_KEY_ALLOW] = "a list of different-device and truncated",
        [KG_KEY_DATE] = "a date, such as 2027-03-01",
        [KG_KEY_TEXT] = "text",
        [KG_KEY_GLOB] = "a glob in quotes",
        [KG_KEY_REGEX] = "a pattern in single quotes",
        [KG_KEY_PATHS] = "a path glob, or a list of them",
        [KG_KEY_MAP] = "keys and values",
        [KG_KEY_LIST] = "a list",
    };
    bool or_off = key->type == KG_KEY_PERCENT && (key->flags & KG_KEY_MAY_BE_OFF);
    return words[or_off ? KG_KEY_RULE_LIMIT : key->type];
}

static bool is_off(kg_str text) {
    return kg_str_is_any_case(text, "off") || kg_str_is_any_case(text, "false") ||
           kg_str_is_any_case(text, "no");
}

static bool is_on(kg_str text) {
    return kg_str_is_any_case(text, "on") || kg_str_is_any_case(text, "true") ||
           kg_str_is_any_case(text, "yes");
}

static bool parse_amount(kg_str text, double most, double *out) {
    return kg_parse_double(kg_str_trim(text), out) && *out >= 0 && *out <= most;
}

/* Zero is the one number that needs no unit. */
static bool parse_percent(kg_str text, double most, double *out) {
    return parse_amount(text, 0, out) || (kg_str_take_suffix(&text, "%") && parse_amount(text, most, out));
}

static bool parse_time(kg_str text, double *out) {
    int64_t ns;
    if (!kg_parse_duration(text, &ns))
        return parse_amount(text, 0, out);
    *out = (double)ns;
    return ns >= 0;
}

static bool parse_bytes(kg_str text, double *out) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"KiB", 1024}, {"MiB", 1048576}, {"B", 1}, {"", 1}};
    size_t unit = 0;
    while (!kg_str_take_suffix(&text, units[unit].name))
        unit++;
    if (!parse_amount(text, 1e12, out))
        return false;
    *out *= units[unit].bytes;
    return true;
}

static bool parse_date(kg_str text, int *out) {
    kg_dates meant = kg_dates_meant_by(text);
    *out = meant.days[0];
    return meant.count == 1;
}

static bool parse_sum(kg_str text, kg_sum *out) {
    for (*out = KG_SUM_TOTAL; *out < KG_SUM_COUNT; ++*out)
        if (kg_str_is_any_case(text, kg_sum_names[*out]))
            return true;
    return false;
}

static bool parse_floor(kg_str text, double most, kg_limits *limits) {
    double value = 0;
    bool is_share = is_off(text) || parse_percent(text, most, &value);
    if (!is_share && !parse_time(text, &value))
        return false;
    limits->floor_percent = is_share ? value : NAN;
    limits->floor_ns = is_share ? NAN : value;
    return true;
}

static bool parse_whole(const kg_policy_key *key, kg_str text, void *field) {
    uint64_t number = 0;
    if (key->type == KG_KEY_WARMUP && kg_str_is_any_case(text, "auto")) {
        *(int *)field = KG_WARMUP_AUTO;
        return true;
    }
    bool off = (key->flags & KG_KEY_MAY_BE_OFF) && is_off(text);
    if (!off && (!kg_parse_unsigned(text, &number) || (double)number > key->most))
        return false;
    if (key->type == KG_KEY_NUMBER) {
        *(double *)field = (double)number;
    } else if (key->type == KG_KEY_ROWS) {
        *(size_t *)field = number;
    } else if (key->type == KG_KEY_WARMUP) {
        *(int *)field = (int)number;
    } else {
        ((kg_scope *)field)->has_rank = true;
        ((kg_scope *)field)->rank = (int64_t)number;
    }
    return true;
}

static bool choose(bool yes, bool no, bool *out) {
    *out = yes;
    return yes || no;
}

static bool parse_word(const kg_policy_key *key, kg_str text, void *field) {
    switch (key->type) {
    case KG_KEY_PERCENT:
    case KG_KEY_RULE_LIMIT:
        if (!(key->flags & KG_KEY_MAY_BE_OFF) || !is_off(text))
            return parse_percent(text, key->most, field);
        *(double *)field = key->type == KG_KEY_PERCENT ? NAN : INFINITY;
        return true;
    case KG_KEY_VERSION:
        return kg_str_is(text, "1");
    case KG_KEY_FLOOR:
        return parse_floor(text, key->most, field);
    case KG_KEY_TIME:
        return parse_time(text, field);
    case KG_KEY_FIGURE:
        return parse_amount(text, INFINITY, field) || parse_time(text, field);
    case KG_KEY_SUM:
        return parse_sum(text, field);
    case KG_KEY_BYTES:
        return parse_bytes(text, field);
    case KG_KEY_DATE:
        return parse_date(text, field);
    case KG_KEY_FLAG:
        return choose(is_on(text), is_off(text), field);
    case KG_KEY_NOISE:
        return choose(kg_str_is_any_case(text, "auto"), is_off(text), field);
    case KG_KEY_INCONCLUSIVE:
        return choose(kg_str_is_any_case(text, "fail"), kg_str_is_any_case(text, "warn"), field);
    case KG_KEY_BETTER:
        *(kg_better *)field = kg_str_is_any_case(text, "higher") ? KG_HIGHER_IS_BETTER : KG_LOWER_IS_BETTER;
        return kg_str_is_any_case(text, "higher") || kg_str_is_any_case(text, "lower");
    case KG_KEY_SWITCH:
        *(kg_switch *)field = is_on(text) ? KG_ON : KG_OFF;
        return is_on(text) || is_off(text);
    default:
        return parse_whole(key, text, field);
    }
}

static kg_status refuse(const kg_policy_reader *reader, const kg_policy_key *key, const kg_yaml *value) {
    kg_str text = kg_str_slice(kg_str_trim(value->text), 0, 80), digits = text;
    bool is_percent =
        key->type == KG_KEY_PERCENT || key->type == KG_KEY_RULE_LIMIT || key->type == KG_KEY_FLOOR;
    bool has_sign = kg_str_take_suffix(&digits, "%");
    double number = 0;
    bool is_number = kg_parse_double(kg_str_trim(digits), &number);
    char fix[256];
    snprintf(fix, sizeof fix, "give it %s", kg_key_takes(key));
    const char *problem = "is not valid";
    if (value->type != KG_YAML_TEXT || !text.len)
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, value->at, fix, "'%s' %s", key->name,
                       value->type == KG_YAML_MAP    ? "cannot hold keys"
                       : value->type == KG_YAML_LIST ? "cannot be a list"
                                                     : "has no value");
    if (key->type == KG_KEY_VERSION) {
        problem = "is not one that this kerngate reads";
        snprintf(fix, sizeof fix, "write version: 1, or install a newer kerngate");
    } else if (key->type == KG_KEY_DATE) {
        kg_dates meant = kg_dates_meant_by(text);
        const int *day = meant.days;
        problem = meant.count ? "is ambiguous" : "is not a day of the calendar";
        if (meant.count)
            snprintf(fix, sizeof fix, "write %d-%02d-%02d or %d-%02d-%02d, whichever you mean",
                     day[0] / 10000, day[0] / 100 % 100, day[0] % 100, day[1] / 10000, day[1] / 100 % 100,
                     day[1] % 100);
    } else if (is_number && number < 0) {
        problem = "is negative";
    } else if (is_number && !has_sign && (is_percent || key->type == KG_KEY_TIME)) {
        problem = "is ambiguous without a unit";
        if (!is_percent)
            snprintf(fix, sizeof fix, "add ns, us, ms or s, as in %gms", number);
        else if (number < 1)
            snprintf(fix, sizeof fix, "write %g%% or %g%%, whichever you mean", number * 100, number);
        else
            snprintf(fix, sizeof fix, "write %g%% if you mean a percentage", number);
    } else if (is_number && key->most > 0 && number > key->most) {
        problem = "is too large";
        snprintf(fix, sizeof fix, "give it at most %.0f%s", key->most, is_percent ? "%" : "");
    } else if (kg_is_digit(text.data[0]) && kg_str_has(text, ",")) {
        problem = "has a comma";
        snprintf(fix, sizeof fix, "write decimals with a point, and no marks between thousands");
    }
    return kg_fail(reader->err, KG_ERR_POLICY, reader->file, value->at, fix, "'%s: %.*s' %s", key->name,
                   KG_FMT(text), problem);
}

static kg_status read_text(const kg_policy_reader *reader, const kg_policy_key *key, const kg_yaml *value,
                           kg_str *out) {
    kg_str text = kg_str_trim(value->text);
    if (value->type != KG_YAML_TEXT || !text.len || memchr(text.data, 0, text.len))
        return refuse(reader, key, value);
    if (kg_str_starts(text, "\u201c") || kg_str_starts(text, "\u2018") || kg_str_starts(text, "\u201e"))
        return kg_fail(reader->err, KG_ERR_POLICY, reader->file, value->at, "use straight quotes",
                       "'%s' starts with a curly quote, which YAML takes as part of the text", key->name);
    *out = kg_arena_copy(&reader->policy->arena, key->type == KG_KEY_REGEX ? value->text : text);
    return KG_OK;
}

static kg_status read_allowance(const kg_policy_reader *reader, const kg_policy_key *key,
                                const kg_yaml *value, kg_settings *settings) {
    if (kg_str_is_any_case(value->text, "different-device"))
        settings->allow_different_device = true;
    else if (kg_str_is_any_case(value->text, "truncated"))
        settings->allow_truncated = true;
    else
        return refuse(reader, key, value);
    return KG_OK;
}

/* One word stands for a list of one. */
static kg_status read_words(const kg_policy_reader *reader, const kg_policy_key *key, const kg_yaml *value,
                            void *field) {
    const kg_yaml *words = value->type == KG_YAML_LIST ? value->items : value;
    size_t count = value->type == KG_YAML_LIST ? value->count : value->type != KG_YAML_NULL;
    if (key->type == KG_KEY_ALLOW) {
        kg_settings *settings = field;
        settings->allow_different_device = settings->allow_truncated = false;
        for (size_t i = 0; i < count; i++)
            KG_TRY(read_allowance(reader, key, &words[i], settings));
        return KG_OK;
    }
    if (!count && (key->flags & KG_KEY_REQUIRED))
        return refuse(reader, key, &(kg_yaml){.at = value->at});
    for (size_t i = 0; i < count; i++) {
        kg_str path = {0};
        KG_TRY(read_text(reader, key, &words[i], &path));
        KG_PUSH(*(kg_strs *)field, path);
    }
    return KG_OK;
}

kg_status kg_read_key_value(const kg_policy_reader *reader, const kg_policy_key *key, const kg_yaml *value,
                            void *field) {
    kg_pattern *pattern = field;
    switch (key->type) {
    case KG_KEY_ALLOW:
    case KG_KEY_PATHS:
        return read_words(reader, key, value, field);
    case KG_KEY_TEXT:
        return read_text(reader, key, value, field);
    case KG_KEY_GLOB:
    case KG_KEY_REGEX:
        pattern->line = value->at.line;
        KG_TRY(read_text(reader, key, value, &pattern->text));
        return key->type == KG_KEY_GLOB
                   ? KG_OK
                   : kg_pattern_compile(pattern, &reader->policy->arena, reader->file, reader->err);
    default:
        if (value->type == KG_YAML_TEXT && parse_word(key, kg_str_trim(value->text), field))
            return KG_OK;
        return refuse(reader, key, value);
    }
}
