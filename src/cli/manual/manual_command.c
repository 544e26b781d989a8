#include "cli/console.h"
#include "cli/manual/manual.h"
#include "cli/options.h"

static const struct {
    const char *name;
    void (*write)(kg_buf *out);
} forms[] = {
    {"man", kg_write_man_page},       {"markdown", kg_write_reference},   {"bash", kg_write_bash_completion},
    {"zsh", kg_write_zsh_completion}, {"fish", kg_write_fish_completion},
};

static int run(const void *arguments, const kg_strs *operands, kg_error *err) {
    (void)arguments;
    for (size_t i = 0; i < KG_COUNT(forms) && operands->count == 1; i++)
        if (kg_str_is(operands->items[0], forms[i].name)) {
            kg_buf text = {0};
            forms[i].write(&text);
            kg_status status = kg_print(kg_buf_str(&text), err);
            kg_buf_free(&text);
            return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
        }
    return kg_bad_usage(err, "manual", "name one of man, markdown, bash, zsh and fish");
}

const kg_command kg_command_manual = {
    .name = "manual",
    .summary = "print the man page, the reference, or a shell's completion script",
    .usage = "manual man|markdown|bash|zsh|fish",
    .examples = "kerngate manual man | man -l -\n"
                "# Completion, for this shell\n"
                "source <(kerngate manual bash)",
    .order = 1000,
    .run = run,
};
