/* The one table that every format lays out: for people under its titles, and for programs under its keys. */
#ifndef KG_REPORT_TABLE_H
#define KG_REPORT_TABLE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"
#include "model/origin.h"

typedef enum {
    KG_FIELD_TEXT,
    KG_FIELD_NAME, /* a kernel's: shortened for people */
    KG_FIELD_CODE, /* a path, or other text from outside */
    KG_FIELD_COUNT,
    KG_FIELD_TIME,       /* nanoseconds */
    KG_FIELD_AMOUNT,     /* cycles, or other weights */
    KG_FIELD_MILLIONTHS, /* of a whole */
    KG_FIELD_BYTES,
    KG_FIELD_PERCENT,
} kg_field_type;

typedef enum { KG_TONE_PLAIN, KG_TONE_GOOD, KG_TONE_BAD, KG_TONE_DOUBT } kg_tone;

typedef struct {
    union {
        kg_str text; /* borrowed, and not escaped */
        struct {
            double number;    /* NAN: absent */
            const char *unit; /* for people, after an amount; or NULL */
        };
    };
    unsigned char type, tone;
    bool is_change; /* shown with its sign */
} kg_field;

typedef struct {
    const char *title; /* NULL: not shown to people */
    const char *key;   /* NULL: not given to programs */
    unsigned spare;    /* a narrow terminal drops the highest first, and never 0 */
    bool in_unit;      /* the key gains "_ns" when the table's unit is time */
} kg_column;

typedef struct {
    const char *name; /* of its sheet */
    kg_field_type unit;
    KG_VEC(kg_column) columns;
    KG_VEC(kg_field) fields; /* row after row */
    kg_strs details;         /* none, or for each row a line that people see under it */
    kg_strs namesakes;       /* other names that the shortened ones must differ from */
    size_t shown;            /* people see only this many rows */
    size_t footers;          /* and these last rows, such as a total */
    size_t omitted;          /* rows that it would have had, but that nobody will see */
    const char *hint;        /* how to see the rest */
} kg_table;

/* How a recording's totals are shown. */
kg_field_type kg_unit_of(const kg_origin *origin);
kg_field_type kg_type_of_metric(const kg_metric *metric);

/* `columns` ends with a zeroed one. */
void kg_table_add_columns(kg_table *table, const kg_column *columns);
size_t kg_table_rows(const kg_table *table);
const kg_field *kg_table_at(const kg_table *table, size_t row, size_t column);
void kg_table_free(kg_table *table);

/* Each of these fills the next field. */
void kg_put_text(kg_table *table, const char *text);
void kg_put_name(kg_table *table, kg_str name);
void kg_put_code(kg_table *table, kg_str text);
void kg_put_number(kg_table *table, kg_field_type type, double number);
/* A value of the metric, which people see with a suite's unit. */
void kg_put_quantity(kg_table *table, const kg_metric *metric, double value);
void kg_put_count(kg_table *table, uint64_t count);
void kg_put_change(kg_table *table, kg_field_type type, double change);
/* Marks the field that was filled last. */
void kg_set_tone(kg_table *table, kg_tone tone);

bool kg_field_is_number(const kg_field *field);
void kg_column_key(kg_buf *out, const kg_table *table, const kg_column *column);
/* A finite number for programs: plain digits, and no more decimals than it needs. */
void kg_add_plain_number(kg_buf *out, double number);

#endif
