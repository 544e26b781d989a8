#include "report/wrap.h"

#include <utf8proc.h>

#include "base/utf8.h"
#include "report/escape.h"

/* A control character is shown as a space or a replacement character, so it takes a column. */
static size_t character_width(uint32_t c) {
    return kg_is_invisible(c) ? 1 : (size_t)utf8proc_charwidth((utf8proc_int32_t)c);
}

size_t kg_text_width(kg_str text) {
    size_t width = kg_ascii_length(text);
    for (text = kg_str_slice(text, width, text.len); text.len;)
        width += character_width(kg_utf8_next(&text));
    return width;
}

kg_str kg_text_start(kg_str text, size_t width) {
    size_t used = 0;
    for (kg_str rest = text; rest.len;) {
        size_t taken = text.len - rest.len;
        used += character_width(kg_utf8_next(&rest));
        if (used > width)
            return kg_str_slice(text, 0, taken);
    }
    return text;
}

static size_t current_column(const kg_buf *out) {
    size_t start = out->len;
    while (start && out->data[start - 1] != '\n')
        start--;
    return kg_text_width(kg_str_slice(kg_buf_str(out), start, out->len));
}

void kg_wrap(kg_buf *out, kg_str text, size_t indent, size_t width) {
    size_t column = current_column(out);
    for (bool first = true; text.len; first = false) {
        kg_str word = kg_str_split(&text, ' ');
        size_t word_width = kg_text_width(word);
        if (!first && column + 1 + word_width > width) {
            kg_buf_char(out, '\n');
            kg_buf_repeat(out, ' ', column = indent);
        } else if (!first) {
            kg_buf_char(out, ' ');
            column++;
        }
        kg_escape_terminal(out, word);
        column += word_width;
    }
    kg_buf_char(out, '\n');
}
