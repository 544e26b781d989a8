/* The man page, and the same reference in Markdown. */
#include "cli/help.h"
#include "cli/manual/manual.h"

#define OPTION_TABLE "\n| Option | Meaning |\n|---|---|\n"

static const char *const environment[][2] = {
    {"NO_COLOR", "When set and not empty, a terminal gets no colour."},
    {"COLUMNS", "The width that tables fit. Default: the terminal's, or 120 in a log."},
    {"TMPDIR", "Where temporary files go."},
};

static void add_roff(kg_buf *out, kg_str text) {
    if (kg_str_starts(text, ".") || kg_str_starts(text, "'"))
        kg_buf_lit(out, "\\&");
    for (size_t i = 0; i < text.len; i++) {
        const char *special = "\\-'`~^", *found = strchr(special, text.data[i]);
        static const char *const spellings[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
        kg_buf_add(out, found ? kg_str_of(spellings[found - special]) : kg_str_slice(text, i, i + 1));
    }
}

static void add_roff_line(kg_buf *out, const char *lead, kg_str text, const char *end) {
    kg_buf_add(out, kg_str_of(lead));
    add_roff(out, text);
    kg_buf_printf(out, "%s\n", end);
}

static void add_roff_lines(kg_buf *out, const char *lead, kg_str lines) {
    if (!lines.len)
        return;
    kg_buf_lit(out, ".PP\n.RS 4\n.nf\n");
    while (lines.len)
        add_roff_line(out, lead, kg_str_split(&lines, '\n'), "");
    kg_buf_lit(out, ".fi\n.RE\n");
}

static void add_man_command(kg_buf *out, const kg_command *command) {
    kg_buf text = {0};
    kg_buf_printf(out, ".SS %s\n", command->name);
    add_roff_line(out, "", kg_str_of(command->summary), "");
    add_roff_lines(out, "kerngate ", kg_str_of(command->usage));
    for (kg_str rest = kg_str_of(command->details); kg_next_paragraph(&rest, &text);)
        add_roff_line(out, ".PP\n", kg_buf_str(&text), "");
    KG_EACH_OPTION (group, option, command) {
        add_roff_line(out, ".TP\n\\fB\\-\\-", kg_str_of(option->name), option->value ? "\\fR \\c" : "\\fR");
        if (option->value)
            add_roff_line(out, "\\fI", kg_str_of(option->value), "\\fR");
        kg_describe_option(&text, option);
        add_roff_line(out, "", kg_buf_str(&text), "");
        kg_buf_free(&text);
    }
    if (command->examples)
        kg_buf_lit(out, ".PP\nExamples:\n");
    add_roff_lines(out, "", kg_str_of(command->examples));
}

void kg_write_man_page(kg_buf *out) {
    kg_buf_lit(out, ".TH KERNGATE 1 \"\" \"kerngate " KG_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                    ".SH NAME\nkerngate \\- " KG_TAGLINE "\n"
                    ".SH SYNOPSIS\n.B kerngate\n.I COMMAND\n[options]\n.SH DESCRIPTION\n");
    add_roff_line(out, "", kg_str_of(kg_about_paths), "");
    add_roff_line(out, ".PP\n", kg_str_of(kg_about_options), "");
    kg_buf_lit(out, ".SH COMMANDS\n");
    for (const kg_command *const *each = kg_commands(); *each; each++)
        add_man_command(out, *each);
    kg_buf_lit(out, ".SH EXIT STATUS\n");
    for (size_t code = 0; code < KG_COUNT(kg_exit_meanings); code++)
        kg_buf_printf(out, ".TP\n.B %zu\n%s\n", code, kg_exit_meanings[code]);
    kg_buf_lit(out, ".SH ENVIRONMENT\n");
    for (size_t i = 0; i < KG_COUNT(environment); i++) {
        kg_buf_printf(out, ".TP\n.B %s\n", environment[i][0]);
        add_roff_line(out, "", kg_str_of(environment[i][1]), "");
    }
    kg_buf_lit(out, ".SH FILES\n.TP\n.I .kerngate.yml\nThe policy, in the working folder or above it.\n");
}

static void add_escaped(kg_buf *out, kg_str text, const char *special) {
    for (size_t i = 0; i < text.len; i++) {
        kg_buf_repeat(out, '\\', strchr(special, text.data[i]) != NULL);
        kg_buf_char(out, text.data[i]);
    }
}

static void add_prose(kg_buf *out, const char *lead, kg_str text, const char *end) {
    kg_buf_add(out, kg_str_of(lead));
    add_escaped(out, text, "*<|$");
    kg_buf_add(out, kg_str_of(end));
}

static void add_usage(kg_buf *out, kg_str lines) {
    kg_buf_lit(out, "\n```text\n");
    while (lines.len) {
        kg_str line = kg_str_split(&lines, '\n');
        kg_buf_printf(out, "kerngate %.*s\n", KG_FMT(line));
    }
    kg_buf_lit(out, "```\n");
}

static bool same_text(const char *a, const char *b) {
    return !strcmp(a ? a : "", b ? b : "");
}

static bool has_option(const kg_command *command, const kg_option *wanted) {
    KG_EACH_OPTION (group, option, command)
        if (same_text(option->name, wanted->name) && same_text(option->value, wanted->value) &&
            same_text(option->help, wanted->help) && same_text(option->preset, wanted->preset))
            return true;
    return false;
}

/* The first command that has the option, if another has it in the same words; else NULL. */
static const kg_command *first_sharer(const kg_option *option) {
    const kg_command *first = NULL;
    for (const kg_command *const *each = kg_commands(); *each; each++) {
        if (!has_option(*each, option))
            continue;
        if (first)
            return first;
        first = *each;
    }
    return NULL;
}

static void add_option_row(kg_buf *out, const kg_option *option) {
    kg_buf text = {0};
    kg_buf_printf(out, "| `--%s%s", option->name, option->value ? " " : "");
    add_escaped(out, kg_str_of(option->value), "|");
    kg_describe_option(&text, option);
    add_prose(out, "` | ", kg_buf_str(&text), " |\n");
    kg_buf_free(&text);
}

static void add_reference_command(kg_buf *out, const kg_command *command) {
    kg_buf text = {0}, shared = {0};
    size_t rows = 0;
    kg_buf_printf(out, "\n## %s\n", command->name);
    add_usage(out, kg_str_of(command->usage));
    for (kg_str rest = kg_str_of(command->details); kg_next_paragraph(&rest, &text);)
        add_prose(out, "\n", kg_buf_str(&text), "\n");
    KG_EACH_OPTION (group, option, command) {
        if (first_sharer(option)) {
            /* With its value, since --history means two things. */
            kg_buf_printf(&shared, "%s`--%s%s%s`", shared.len ? ", " : "", option->name,
                          option->value ? " " : "", option->value ? option->value : "");
            continue;
        }
        if (!rows++)
            kg_buf_lit(out, OPTION_TABLE);
        add_option_row(out, option);
    }
    if (shared.len)
        kg_buf_printf(out, "\n[Shared](#shared-options): %s.\n", shared.data);
    kg_buf_free(&shared);
}

static void add_shared_options(kg_buf *out) {
    kg_buf_lit(out, "\n## Shared options\n" OPTION_TABLE);
    for (const kg_command *const *each = kg_commands(); *each; each++)
        KG_EACH_OPTION (group, option, *each)
            if (first_sharer(option) == *each)
                add_option_row(out, option);
}

void kg_write_reference(kg_buf *out) {
    kg_buf_lit(out, "<!-- Generated: kerngate manual markdown > docs/commands.md -->\n# Commands\n\n"
                    "| Command | What it does |\n|---|---|\n");
    for (const kg_command *const *each = kg_commands(); *each; each++) {
        kg_buf_printf(out, "| [`%s`](#%s) | ", (*each)->name, (*each)->name);
        add_prose(out, "", kg_str_of((*each)->summary), " |\n");
    }
    add_prose(out, "\n", kg_str_of(kg_about_paths), "\n");
    add_prose(out, "\n", kg_str_of(kg_about_options), "\n\n| Exit | Meaning |\n|---|---|\n");
    for (size_t code = 0; code < KG_COUNT(kg_exit_meanings); code++)
        kg_buf_printf(out, "| %zu | %s |\n", code, kg_exit_meanings[code]);
    kg_buf_lit(out, "\n| Variable | Meaning |\n|---|---|\n");
    for (size_t i = 0; i < KG_COUNT(environment); i++)
        kg_buf_printf(out, "| `%s` | %s |\n", environment[i][0], environment[i][1]);
    for (const kg_command *const *each = kg_commands(); *each; each++)
        add_reference_command(out, *each);
    add_shared_options(out);
}
