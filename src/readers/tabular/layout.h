/* What a reader of tables is written against. It declares the layouts that it knows; this layer finds their
 * headers wherever they sit, in CSV or in text columns, and hands it each row. */
#ifndef KG_READERS_TABULAR_LAYOUT_H
#define KG_READERS_TABULAR_LAYOUT_H

#include "readers/reader.h"
#include "syntax/columns.h"
#include "syntax/lines.h"

#define KG_MAX_FIELDS 32
#define KG_ABSENT UINT32_MAX

typedef struct kg_tabular kg_tabular;

enum {
    KG_NEEDED = 1,
    KG_TIMED = 2,    /* its title may end in a unit, as in BeginNs or duration_us */
    KG_VERBATIM = 4, /* looks like a number but is none, so it says nothing about the decimal mark */
};

/* A column that a reader wants. */
typedef struct {
    const char *titles; /* in small letters and digits only, the best first: "kernelname|name"; or NULL */
    unsigned flags;
} kg_column_role;

typedef struct {
    const char *format; /* the origin's; of several tables in a file, the earliest layout's */
    const kg_column_role *fields;
    size_t field_count;
    kg_status (*row)(kg_tabular *table,
                     kg_error *err); /* NULL: the table is known, and holds nothing of use */
    /* The rest is optional. */
    bool (*fits)(const kg_tabular *table);                /* a further test of the header */
    kg_status (*begin)(kg_tabular *table, kg_error *err); /* after each such header */
    bool weak;                                            /* other producers could write this header too */
    bool ragged;                                          /* rows may stop after the last needed column */
    /* Rows after the first may be read on several threads: `row` changes only `to`, and adds no counters,
     * whose sums would depend on the order. */
    bool independent_rows;
    bool (*is_row_without_numbers)(const kg_tabular *table); /* such as that of a benchmark that failed */
} kg_layout;

#define KG_FIELDS(array) (array), KG_COUNT(array)

typedef struct {
    const kg_layout *layouts; /* the first that fits is taken */
    size_t layout_count;
    /* The rest is optional. */
    bool other_tables; /* the producer also prints tables that are none of these */
    kg_status (*other_line)(kg_tabular *table, kg_str line, kg_error *err); /* neither a header nor a row */
    kg_status (*end)(kg_tabular *table, kg_error *err);                     /* also after a cut */
    bool (*last_cell_is_cut)(kg_tabular *table); /* asked of a row that the file ends in */
    const char *mark; /* a word of every such header, which spares other files the search for one */
} kg_table_format;

typedef struct {
    kg_str title; /* as the file spells it, less its unit */
    kg_str key;   /* the title's letters and digits, in small letters */
    kg_str unit;  /* from the title or from a row of units; may be empty */
    bool wanted;  /* it is one of the layout's fields */
} kg_titled_column;

/* A summary row that waits until the whole file is known. */
typedef struct {
    kg_str name;
    kg_kind kind;
    uint64_t view;
    kg_summary summary;
} kg_held_summary;

enum { KG_ALIGNED = ' ', KG_PIPED = '|' };

struct kg_tabular {
    /* For readers. */
    kg_source *in;
    const kg_read_options *options;
    kg_trace *to;
    void *state;             /* the reader's own */
    const kg_layout *layout; /* NULL outside a known table; a reader may end a table so */
    KG_VEC(kg_titled_column) columns;
    uint32_t column_of[KG_MAX_FIELDS]; /* by field; KG_ABSENT when the file lacks it */
    kg_cells cells;
    uint64_t header_count, row_count; /* the rows are those before this one, in this table */
    uint64_t earlier_rows;            /* those of the tables before it */
    kg_str first_process;  /* for a reader that keeps the streams of several apart; set on the first row */
    bool independent_rows; /* the layout's, unless the first row changes it */

    /* For this layer. */
    const kg_table_format *format;
    const kg_layout *earliest;
    kg_lines lines;
    kg_buf plain_line;
    char separator; /* or KG_ALIGNED or KG_PIPED */
    kg_extents extents;
    size_t least_cells;
    kg_arena titles;
    char decimal_mark; /* of the file; 0 until it is needed, '?' when nothing shows it, '!' for both */
    int finest_power;  /* of ten, of any duration's last digit in nanoseconds */
    uint64_t loose_lines, skipped_lines, first_loose, first_skipped;
    struct kg_lane_memo {
        uint32_t id;
        kg_str device, stream;
    } lane;
    KG_VEC(kg_held_summary) held;
    struct kg_shares { /* of the summary rows that should add up to 100% */
        double percent, time;
        double least_whole; /* the time that the rows' percentages show the table to have had */
    } shares;
    bool unended; /* the last row has no line break, and could have been longer */
};

/* KG_SURE when a line of the head is the header of a layout, and KG_MAYBE when that layout is weak. */
kg_score kg_table_sniff(const kg_table_format *format, kg_str head);
kg_status kg_table_read(const kg_table_format *format, void *state, kg_source *in,
                        const kg_read_options *options, kg_trace *to, kg_error *err);

static inline bool kg_table_has(const kg_tabular *table, int field) {
    return table->column_of[field] != KG_ABSENT;
}

static inline bool kg_table_is_csv(const kg_tabular *table) {
    return table->separator != KG_ALIGNED && table->separator != KG_PIPED;
}

/* Empty when the file lacks the column. */
static inline kg_str kg_table_text(const kg_tabular *table, int field) {
    return kg_cell(&table->cells, table->column_of[field]);
}

/* The last part of the file's path. */
kg_str kg_table_file_name(const kg_tabular *table);

/* kg_table_fail(table, err, fix, cause, ...) is a malformed-input error at the current line. */
#define kg_table_fail(table, err, ...)                                                               \
    kg_fail((err), KG_ERR_MALFORMED, kg_source_name((table)->in), KG_AT_LINE((table)->lines.number), \
            __VA_ARGS__)
#define KG_FIX_EXPORT_AGAIN "use the file as the profiler wrote it, or export it again"

#endif
