#include "base/buffer.h"

#include <stdio.h>

#include "base/vec.h"

char *kg_buf_reserve(kg_buf *buf, size_t extra) {
    if (extra > SIZE_MAX / 2)
        kg_out_of_memory();
    if (!buf->data || buf->len + extra >= buf->capacity)
        buf->data = kg_vec_grow(buf->data, &buf->capacity, buf->len + extra + 1, 1);
    return buf->data + buf->len;
}

void kg_buf_set_len(kg_buf *buf, size_t len) {
    buf->len = len;
    if (buf->data)
        buf->data[len] = '\0';
}

void kg_buf_add(kg_buf *buf, kg_str text) {
    char *room = kg_buf_reserve(buf, text.len);
    if (text.len)
        memcpy(room, text.data, text.len);
    kg_buf_set_len(buf, buf->len + text.len);
}

void kg_buf_char(kg_buf *buf, char c) {
    kg_buf_repeat(buf, c, 1);
}

void kg_buf_repeat(kg_buf *buf, char c, size_t count) {
    memset(kg_buf_reserve(buf, count), c, count);
    kg_buf_set_len(buf, buf->len + count);
}

void kg_buf_vprintf(kg_buf *buf, const char *format, va_list args) {
    char *text = NULL;
    int len = vasprintf(&text, format, args);
    if (len < 0)
        kg_out_of_memory();
    kg_buf_add(buf, (kg_str){text, (size_t)len});
    free(text);
}

void kg_buf_printf(kg_buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(buf, format, args);
    va_end(args);
}

kg_str kg_buf_str(const kg_buf *buf) {
    return (kg_str){buf->len ? buf->data : "", buf->len};
}

void kg_buf_free(kg_buf *buf) {
    free(buf->data);
    *buf = (kg_buf){0};
}
