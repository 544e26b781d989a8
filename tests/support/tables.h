/* Reading text and samples into traces, for the tests of the table readers. */
#ifndef KG_TESTS_TABLES_H
#define KG_TESTS_TABLES_H

#include "readers/reader.h"

/* NULL when the text is refused; then *err says why. Either options may be NULL. */
kg_trace *table_try(const char *name, kg_str text, const kg_source_options *source,
                    const kg_read_options *read, kg_error *err);
/* These two fail the test unless the input is read. */
kg_trace *table_from_text(const char *text);
kg_trace *table_from_sample(const char *path);
void table_load_sample(const char *path, kg_buf *text);
void assert_table_refused(const char *text, kg_status code, uint64_t line, const char *cause);
void assert_kind_totals(const kg_trace *trace, kg_kind kind, uint64_t calls, int64_t total);
/* The mean for a launch, of the first kernel that has the counter; -1 when none has. */
double table_counter(const kg_trace *trace, const char *counter);

#endif
