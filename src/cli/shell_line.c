#include "cli/shell_line.h"

#include "base/shell_word.h"
#include "base/word_lists.h"

enum { MOST_NESTING = 16 };

/* A plain path is left bare, so that it also survives a second shell or a script's own quotes. */
static void add_path(kg_buf *line, kg_str path, char quote) {
    bool leaves_quotes = quote && !kg_is_plain_shell_word(path);
    kg_buf_repeat(line, quote, leaves_quotes);
    kg_add_shell_word(line, path);
    kg_buf_repeat(line, quote, leaves_quotes);
}

void kg_fill_in_path(kg_buf *line, kg_str command, kg_str path) {
    char quotes[MOST_NESTING] = {0}; /* the open one, if any, at each depth of $( ) */
    size_t depth = 0;
    while (command.len) {
        char *quote = &quotes[depth], c = command.data[0];
        size_t len = 1;
        if (kg_str_take_prefix(&command, KG_OUT_MARK)) {
            add_path(line, path, *quote);
            continue;
        }
        if (*quote && c == *quote)
            *quote = 0;
        else if (!*quote && (c == '\'' || c == '"'))
            *quote = c;
        else if (*quote != '\'' && c == '\\')
            len = 2;
        else if (*quote != '\'' && kg_str_starts(command, "$(") && depth + 1 < MOST_NESTING)
            quotes[++depth] = 0;
        else if (!*quote && c == ')' && depth)
            depth--;
        kg_buf_add(line, kg_str_slice(command, 0, len));
        command = kg_str_slice(command, len, command.len);
    }
}

bool kg_names_an_install(const char *command) {
    while (*command) {
        kg_str word = {command, strcspn(command, KG_WORD_ENDS)};
        if (kg_is_one_of(word, "install|--install|install/strip|develop"))
            return true;
        command += word.len + strspn(command + word.len, KG_WORD_ENDS);
    }
    return false;
}
