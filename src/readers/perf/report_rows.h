/* The header and the rows of `perf report`. Widths and separators vary and names hold spaces, so a figure
 * is found by its place among the row's percentages or whole numbers. */
#ifndef KG_READERS_PERF_REPORT_ROWS_H
#define KG_READERS_PERF_REPORT_ROWS_H

#include "base/str.h"

typedef enum { KG_REPORT_SHARE, KG_REPORT_SAMPLES, KG_REPORT_PERIOD, KG_REPORT_FIGURES } kg_report_figure;

typedef struct {
    bool present;
    bool leads;           /* no text precedes it; else it is counted from the row's end */
    size_t before, after; /* columns of its type */
} kg_report_column;

/* Zeroed: there was no header, as under --quiet. */
typedef struct {
    bool known, has_symbol, has_children, object_follows;
    char separator;
    kg_report_column columns[KG_REPORT_FIGURES];
} kg_report_layout;

enum { KG_REPORT_NUMBERS = 64 };

typedef struct {
    double items[KG_REPORT_NUMBERS];
    size_t count;
} kg_report_numbers;

typedef struct {
    kg_str symbol, object;
    bool in_kernel;
    kg_report_numbers percentages, integers;
} kg_report_row;

bool kg_parse_report_header(kg_str line, kg_report_layout *layout);
/* False for any line without a symbol, such as those of call trees. */
bool kg_parse_report_row(kg_str line, const kg_report_layout *layout, kg_report_row *row);
/* In a group of events, each column has a figure for every member. NAN when the row has none. */
double kg_report_figure_of(const kg_report_row *row, const kg_report_layout *layout, kg_report_figure figure,
                           size_t member, size_t members);

#endif
