#include "report/escape.h"

#include <utf8proc.h>

#include "base/utf8.h"

bool kg_is_invisible(uint32_t c) {
    bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    bool direction = c == 0x061C || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E) ||
                     (c >= 0x2066 && c <= 0x2069);
    return control || direction || c == 0xFEFF || c == 0xFFFE || c == 0xFFFF;
}

static uint32_t next_visible(kg_str *text) {
    uint32_t c = kg_utf8_next(text);
    if (c == '\t' || c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029)
        return ' ';
    return kg_is_invisible(c) ? KG_REPLACEMENT_CHARACTER : c;
}

/* A CI runner reads these anywhere in a line of its log, where any report may be sent. */
static bool opens_command(kg_str text) {
    return text.data[0] == '#' && (kg_str_starts(text, "##[") || kg_str_starts(text, "##vso["));
}

/* Writes spellings[i] for the character special[i], and `defused` for a # that opens a command. */
static void substitute(kg_buf *out, kg_str text, const char *special, const char *const *spellings,
                       const char *defused) {
    while (text.len) {
        bool is_command = opens_command(text);
        uint32_t c = next_visible(&text);
        const char *found = c < 0x80 ? strchr(special, (int)c) : NULL;
        if (found || is_command)
            kg_buf_add(out, kg_str_of(found ? spellings[found - special] : defused));
        else
            kg_utf8_add(out, c);
    }
}

void kg_escape_plain(kg_buf *out, kg_str text) {
    while (text.len)
        kg_utf8_add(out, next_visible(&text));
}

static bool only_blanks_on_line(const kg_buf *out) {
    size_t at = out->len;
    while (at && out->data[at - 1] == ' ')
        at--;
    return at == 0 || out->data[at - 1] == '\n';
}

/* Runners trim every Unicode space before they look for a command. */
static bool is_wide_space(uint32_t c) {
    return utf8proc_category((utf8proc_int32_t)c) == UTF8PROC_CATEGORY_ZS;
}

size_t kg_terminal_plain_length(kg_str text) {
    size_t len = 0;
    while (len < text.len && text.data[len] >= ' ' && text.data[len] <= '~' && text.data[len] != '#' &&
           (text.data[len] != ':' || (len && text.data[len - 1] != ' ')))
        len++;
    return len;
}

static kg_str take_harmless(kg_str *text) {
    size_t len = kg_terminal_plain_length(*text);
    kg_str harmless = kg_str_slice(*text, 0, len);
    *text = kg_str_slice(*text, len, text->len);
    return harmless;
}

void kg_escape_terminal(kg_buf *out, kg_str text) {
    for (kg_buf_add(out, take_harmless(&text)); text.len; kg_buf_add(out, take_harmless(&text))) {
        if (kg_str_starts(text, "::") && only_blanks_on_line(out))
            kg_buf_char(out, '\\');
        bool is_command = opens_command(text);
        uint32_t c = next_visible(&text);
        kg_utf8_add(out, is_wide_space(c) ? ' ' : c);
        if (is_command)
            kg_buf_char(out, '\\');
    }
}

void kg_escape_xml(kg_buf *out, kg_str text) {
    substitute(out, text, "&<>\"'", (const char *const[]){"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"},
               "&#35;");
}

void kg_escape_csv(kg_buf *out, kg_str text) {
    kg_str trimmed = kg_str_trim(text);
    bool formula = trimmed.len && trimmed.data[0] && strchr("=+-@", trimmed.data[0]);
    bool quoted = kg_str_has(text, ",") || kg_str_has(text, ";") || kg_str_has(text, "\"") ||
                  kg_str_starts(trimmed, "::");
    kg_buf_repeat(out, '"', quoted);
    kg_buf_repeat(out, '\'', formula);
    substitute(out, text, "\"", (const char *const[]){"\"\""}, "#\\");
    kg_buf_repeat(out, '"', quoted);
}

void kg_escape_workflow(kg_buf *out, kg_str text, bool is_property) {
    substitute(out, text, is_property ? "%:," : "%", (const char *const[]){"%25", "%3A", "%2C"}, "#\\");
}

void kg_escape_markdown_code(kg_buf *out, kg_str text, bool in_table) {
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = KG_MAX(longest, run);
    }
    kg_buf_repeat(out, '`', longest + 1);
    kg_buf_repeat(out, ' ', longest > 0 || text.len == 0);
    for (uint32_t previous = 0; text.len;) {
        bool is_command = opens_command(text);
        uint32_t c = next_visible(&text);
        /* Renderers disagree on whether a doubled backslash still protects the pipe. */
        if (c == '|' && in_table)
            kg_buf_add(out, previous == '\\' ? KG_STR(" \\") : KG_STR("\\"));
        kg_utf8_add(out, c);
        kg_buf_repeat(out, '\\', is_command);
        previous = c;
    }
    kg_buf_repeat(out, ' ', longest > 0);
    kg_buf_repeat(out, '`', longest + 1);
}

static bool is_plain_word(kg_str word) {
    if (kg_str_is(word, "->"))
        return true;
    if (word.data[0] == '/' || kg_str_has(word, "www.") || kg_str_has(word, "GH-") || kg_str_has(word, "--"))
        return false;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.data[i];
        bool plain = kg_is_alpha(c) || kg_is_digit(c) || (c & 0x80) || strchr(",.;:()+-/'\"?=", c);
        if (c == '%')
            plain = i && kg_is_digit(word.data[i - 1]);
        if (!plain || (c == ':' && (i + 1 < word.len || i == 0)))
            return false;
    }
    return true;
}

void kg_escape_markdown(kg_buf *out, kg_str text, bool in_table) {
    kg_buf visible = {0};
    kg_escape_plain(&visible, text);
    kg_str rest = kg_str_trim(kg_buf_str(&visible));
    while (rest.len) {
        kg_str word = kg_str_split(&rest, ' '), core = word;
        if (!word.len)
            continue;
        while (core.len > 1 && strchr(",.;:", core.data[core.len - 1]))
            core.len--;
        if (is_plain_word(core))
            kg_buf_add(out, core);
        else
            kg_escape_markdown_code(out, core, in_table);
        kg_buf_add(out, kg_str_slice(word, core.len, word.len));
        kg_buf_repeat(out, ' ', rest.len > 0);
    }
    kg_buf_free(&visible);
}
