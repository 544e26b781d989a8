/* Summary rows. One output can show the same work in several tables, so they are held until its end. */
#ifndef KG_READERS_TABULAR_SUMMARIES_H
#define KG_READERS_TABULAR_SUMMARIES_H

#include "readers/tabular/layout.h"

/* A summary layout's fields start with these. */
enum {
    KG_SUM_NAME,
    KG_SUM_CALLS,
    KG_SUM_TOTAL,
    KG_SUM_MEDIAN,
    KG_SUM_LEAST,
    KG_SUM_MOST,
    KG_SUM_DEVIATION,
    KG_SUM_FIELDS
};

/* Reads the row into *row, as a kernel of the current table. `unit` is for columns that state none. */
kg_status kg_read_summary(kg_tabular *table, kg_str unit, kg_held_summary *row, kg_error *err);
/* Ends a group of rows whose percentages should add up, and puts what they lack into the ledger. */
void kg_close_shares(kg_tabular *table);
void kg_hold_summary(kg_tabular *table, const kg_held_summary *row);
/* Adds, for each kind of work that no trace table gave, the held rows of the first view that has it. */
void kg_add_held_summaries(kg_tabular *table);

#endif
