/* Reading text or bytes as the program would. */
#ifndef KG_TESTS_READING_H
#define KG_TESTS_READING_H

#include "readers/reader.h"
#include "syntax/simd.h"

/* Zeroed: one thread, the best instruction set, default options. */
typedef struct {
    kg_source_options source;
    kg_read_options read;
    kg_isa isa;
} test_reading;

/* Chooses the reader by the content. Free *trace, also after a failure. */
kg_status test_read_bytes(kg_str bytes, const test_reading *how, kg_trace **trace, kg_error *err);
/* Everything that was read, as text that does not depend on the order in which ids were given. */
void test_describe_trace(const kg_trace *trace, kg_buf *out);

#endif
