/* popcorn's tables, and its four layouts. */
#ifndef KG_REPORT_POPCORN_POPCORN_H
#define KG_REPORT_POPCORN_POPCORN_H

#include "analysis/popcorn/tally.h"
#include "report/unique_names.h"

#define KG_POP_COLUMNS 7

typedef struct {
    const char *title;
    const char *const *headers;
    size_t columns, name_column;
    size_t console_letters; /* in a cell */
    kg_strs cells;          /* row after row; borrowed from the tallies or the book */
} kg_pop_table;

static inline size_t kg_pop_rows(const kg_pop_table *table) {
    return table->columns ? table->cells.count / table->columns : 0;
}

/* Zeroed means empty. */
typedef struct {
    KG_VEC(kg_pop_table) tables;
    KG_VEC(const char *) remarks; /* lines for standard error */
    kg_unique_names titles;
    kg_arena arena;
} kg_pop_book;

/* Each file's title: its name less ".json", with its folder's name in front where two would be the same. */
const char **kg_title_pops(kg_pop_book *book, const kg_tally *tallies, size_t count);
void kg_add_pops(kg_pop_book *book, const kg_tally *tally, const char *title);
/* The first minus the second. */
void kg_add_kdiff(kg_pop_book *book, const kg_tally *first, const kg_tally *second, const char *first_title,
                  const char *second_title);
void kg_pop_book_free(kg_pop_book *book);

/* Of a longer table, only the first and the last `end_rows`; 0 shows all. */
void kg_write_pop_console(const kg_pop_book *book, size_t end_rows, kg_buf *out);
void kg_write_pop_markdown(const kg_pop_book *book, const char *file_name, kg_buf *out);
void kg_write_pop_csv(const kg_pop_table *table, kg_buf *out);
kg_status kg_write_pop_xlsx(const kg_pop_book *book, kg_buf *out, kg_error *err);

#endif
