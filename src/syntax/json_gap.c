#include "syntax/json_gap.h"

#include "syntax/json_text.h"

typedef struct {
    const kg_record_scan *scan;
    const char *at, *end;
    kg_gap *gap;
    bool after_value;
    const char *problem;
} gap_parser;

static uint8_t field_of(const kg_record_scan *scan, kg_str name, bool inner) {
    for (const kg_record_key *key = scan->keys; key->name; key++)
        if (key->inner == inner && kg_str_is(name, key->name))
            return (uint8_t)key->field;
    return KG_RECORD_FIELDS;
}

/* False at the end of the text. */
static bool skip_separators(gap_parser *parser) {
    for (; parser->at < parser->end && (kg_is_space(*parser->at) || *parser->at == ','); parser->at++)
        parser->after_value &= *parser->at != ',';
    return parser->at < parser->end;
}

static bool skip_space(gap_parser *parser) {
    parser->at = kg_json_skip_space(parser->at, parser->end);
    return parser->at < parser->end;
}

static kg_gap_outcome broken(gap_parser *parser, const char *problem) {
    parser->problem = problem;
    return KG_GAP_BROKEN;
}

/* Takes a key and its colon, and stops at the value. */
static kg_gap_outcome take_key(gap_parser *parser, kg_str *key) {
    if (parser->after_value)
        return broken(parser, "a comma is missing");
    if (*parser->at != '"')
        return broken(parser, "a key is missing");
    const char *quote = kg_json_string_end(parser->at + 1, parser->end, ':', false);
    if (!quote)
        return KG_GAP_PARTIAL;
    *key = kg_str_between(parser->at + 1, quote);
    parser->at = quote + 1;
    if (!skip_space(parser))
        return KG_GAP_PARTIAL;
    if (*parser->at != ':')
        return broken(parser, "a key has no colon");
    parser->at++;
    return skip_space(parser) ? KG_GAP_FOUND : KG_GAP_PARTIAL;
}

static kg_gap_outcome reach_value(gap_parser *parser, kg_str key) {
    char first = *parser->at;
    parser->gap->field = field_of(parser->scan, key, parser->gap->depth == 2);
    parser->gap->then = first == '"'   ? KG_THEN_STRING
                        : first == '[' ? KG_THEN_ARRAY
                        : first == '{' ? KG_THEN_OBJECT
                                       : KG_THEN_WORD;
    if (parser->gap->then == KG_THEN_WORD && kg_json_word_end(parser->at, parser->at + 1) == parser->at)
        return broken(parser, "a value is missing");
    parser->at += first == '"';
    return KG_GAP_FOUND;
}

static kg_gap_outcome parse(gap_parser *parser) {
    kg_gap *gap = parser->gap;
    if (!gap->depth) {
        if (!skip_separators(parser))
            return KG_GAP_NO_RECORD;
        if (*parser->at != '{')
            return *parser->at == ']' ? KG_GAP_BRACKET
                                      : broken(parser, "an event does not start with a brace");
        parser->at++;
        gap->depth = 1;
    }
    while (skip_separators(parser)) {
        if (*parser->at == '}') {
            parser->at++;
            parser->after_value = true;
            if (--gap->depth == 0)
                return KG_GAP_FOUND;
            continue;
        }
        kg_str key;
        kg_gap_outcome outcome = take_key(parser, &key);
        if (outcome != KG_GAP_FOUND)
            return outcome;
        if (*parser->at != '{' || gap->depth != 1 || !kg_str_is(key, parser->scan->inner_key))
            return reach_value(parser, key);
        parser->at++;
        gap->depth = 2;
    }
    return KG_GAP_PARTIAL;
}

kg_gap_outcome kg_parse_gap(const kg_record_scan *scan, const kg_gap *previous, kg_str text, kg_gap *gap,
                            const char **problem) {
    *gap = (kg_gap){.then = KG_THEN_END, .field = KG_RECORD_FIELDS, .depth = previous->depth};
    gap_parser parser = {scan, text.data + (previous->then == KG_THEN_STRING), text.data + text.len, gap,
                         .after_value = previous->depth > 0};
    kg_gap_outcome outcome = parse(&parser);
    gap->len = (size_t)(parser.at - text.data);
    *problem = parser.problem;
    return outcome;
}

static bool repeats(const kg_record_scan *scan, unsigned field) {
    for (const kg_record_key *key = scan->keys; key->name; key++)
        if (key->field == field)
            return key->repeats;
    return false;
}

void kg_widen_gap(const kg_record_scan *scan, kg_str text, kg_gap *gap) {
    const char *end = text.data + text.len, *problem = NULL;
    while (gap->len < text.len && gap->value_count < KG_GAP_VALUES && gap->then <= KG_THEN_WORD &&
           repeats(scan, gap->field)) {
        const char *value = text.data + gap->len;
        const char *after = gap->then == KG_THEN_WORD ? kg_json_word_end(value, end)
                                                      : memchr(value, '"', (size_t)(end - value));
        kg_gap next;
        if (!after || memchr(value, '\\', (size_t)(after - value)) ||
            kg_parse_gap(scan, gap, kg_str_between(after, end), &next, &problem) != KG_GAP_FOUND)
            return;
        gap->values[gap->value_count++] =
            (kg_gap_value){gap->field, (uint8_t)gap->len, (uint8_t)(after - value)};
        gap->len = (size_t)(after - text.data) + next.len;
        gap->then = next.then;
        gap->field = next.field;
        gap->depth = next.depth;
    }
}

bool kg_swallowed_key(const kg_record_scan *scan, kg_str raw) {
    kg_str before = kg_str_split(&raw, '"');
    while (raw.len) {
        kg_str after = kg_str_split(&raw, '"');
        if (kg_str_starts(kg_str_trim(after), ":") && (field_of(scan, before, false) != KG_RECORD_FIELDS ||
                                                       field_of(scan, before, true) != KG_RECORD_FIELDS))
            return true;
        before = after;
    }
    return false;
}
