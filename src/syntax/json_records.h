/* Scans the objects of a JSON array for a few wanted keys, several times faster than a tokeniser.
 *
 * A program writes the same text between its values again and again: `", "pid": `. The scanner parses each
 * such gap once, and from then on checks it with one vector comparison. What it reads never depends on what
 * it has learnt. It takes the same liberties with JSON as syntax/json.h. */
#ifndef KG_SYNTAX_JSON_RECORDS_H
#define KG_SYNTAX_JSON_RECORDS_H

#include "io/window.h"

#define KG_RECORD_FIELDS 63
/* The nesting that is put down to the document, its array, a record and the inner object. */
#define KG_RECORD_DEPTH 4

typedef struct {
    const char *name;
    bool inner; /* a key of the inner object, not of the record */
    unsigned field;
    bool repeats; /* it takes few values, so they are learnt along with the text around them */
} kg_record_key;

/* Strings are unescaped; numbers, arrays and objects are as written. KG_WINDOW_PADDING bytes may be loaded
 * from the start of any value. It lasts until the callback returns. */
typedef struct {
    uint64_t present; /* a bit for each field */
    uint64_t offset;  /* of the text that follows the previous record */
    kg_str values[KG_RECORD_FIELDS + 1];
} kg_record;

typedef enum { KG_STOP_AT_LIMIT, KG_STOP_AT_BRACKET, KG_STOP_AT_END } kg_record_stop;

typedef struct {
    const kg_record_key *keys; /* ends with a zeroed one */
    const char *inner_key;     /* the one member whose own members are looked at */
    kg_status (*take)(void *context, const kg_record *record, kg_error *err);
    void *context;
    uint64_t limit;      /* stop after the record that ends at or past this offset */
    kg_record_stop stop; /* why it stopped: also the array's `]`, or the input's end between two records */
} kg_record_scan;

/* The window is inside the array, between records, and is left so. An error's place is an offset alone. */
kg_status kg_scan_records(kg_window *window, kg_record_scan *scan, kg_error *err);

static inline bool kg_record_has(const kg_record *record, unsigned field) {
    return record->present >> field & 1;
}

static inline kg_str kg_record_text(const kg_record *record, unsigned field) {
    return kg_record_has(record, field) ? record->values[field] : KG_STR("");
}

#endif
