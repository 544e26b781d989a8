/* The text between two values of a record, and the parser for it. Private to json_records.c. */
#ifndef KG_SYNTAX_JSON_GAP_H
#define KG_SYNTAX_JSON_GAP_H

#include "syntax/json_records.h"

/* What follows a gap. They are bits, so that a byte's class can be tested against one. */
enum { KG_THEN_STRING = 1, KG_THEN_WORD = 2, KG_THEN_ARRAY = 4, KG_THEN_OBJECT = 8, KG_THEN_END = 16 };

#define KG_GAP_VALUES 2

/* A repeating value that lies inside a gap. */
typedef struct {
    uint8_t field, offset, len;
} kg_gap_value;

/* It takes in the quotes of the strings at its ends. */
typedef struct {
    size_t len;
    uint8_t then;
    uint8_t field; /* of the value that follows; KG_RECORD_FIELDS when it is not wanted */
    uint8_t depth; /* after it: 0 between records, 1 in a record, 2 in the inner object */
    uint8_t value_count;
    kg_gap_value values[KG_GAP_VALUES];
} kg_gap;

typedef enum { KG_GAP_FOUND, KG_GAP_BRACKET, KG_GAP_NO_RECORD, KG_GAP_PARTIAL, KG_GAP_BROKEN } kg_gap_outcome;

/* Parses the gap at the start of `text`, which follows the value that `previous` led to.
 * For a bracket or a broken gap, gap->len is where it stopped. */
kg_gap_outcome kg_parse_gap(const kg_record_scan *scan, const kg_gap *previous, kg_str text, kg_gap *gap,
                            const char **problem);
/* Extends the gap over the repeating values that follow it, as far as it stays within `text`. */
void kg_widen_gap(const kg_record_scan *scan, kg_str text, kg_gap *gap);
/* Whether a string holds a wanted key with its colon, as it does when its closing quote was lost. */
bool kg_swallowed_key(const kg_record_scan *scan, kg_str raw);

#endif
