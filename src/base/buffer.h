/* Text that grows. A zeroed buffer is empty. Once anything was added, `data` ends in a NUL. */
#ifndef KG_BASE_BUFFER_H
#define KG_BASE_BUFFER_H

#include <stdarg.h>

#include "base/str.h"

typedef struct {
    char *data;
    size_t len, capacity;
} kg_buf;

void kg_buf_add(kg_buf *buf, kg_str text);
/* Takes literals only, so that text from a trace has to go through an escaper. */
#define kg_buf_lit(buf, literal) kg_buf_add((buf), KG_STR(literal))
void kg_buf_char(kg_buf *buf, char c);
void kg_buf_repeat(kg_buf *buf, char c, size_t count);
void kg_buf_printf(kg_buf *buf, const char *format, ...) KG_PRINTF(2, 3);
void kg_buf_vprintf(kg_buf *buf, const char *format, va_list args) KG_PRINTF(2, 0);
/* Returns room for `extra` more bytes and a NUL. Claim what was written with kg_buf_set_len. */
char *kg_buf_reserve(kg_buf *buf, size_t extra);
void kg_buf_set_len(kg_buf *buf, size_t len);
kg_str kg_buf_str(const kg_buf *buf);
void kg_buf_free(kg_buf *buf);

#endif
