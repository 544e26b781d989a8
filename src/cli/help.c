#include "cli/help.h"

#include "report/wrap.h"

enum { OPTION_COLUMN = 26, COMMAND_COLUMN = 13, READABLE_WIDTH = 100 };

const char kg_about_paths[] =
    "A PATH is a profiler's file, a snapshot, a folder, or - for standard input. The format is found from "
    "the content, and gzip and zstd are unpacked. Several paths on one side, or the traces in a folder, "
    "are repeat runs; the ranks of one job form one run.";

const char kg_about_options[] =
    "An option's value follows it, or is joined to it with =. Options may stand anywhere after the "
    "command, and -- ends them. Every command's --help has examples.";

const char *const kg_exit_meanings[] = {
    "Pass. Also inconclusive, unless the policy fails on it.",
    "A regression is over its limit.",
    "Cannot judge: bad usage, policy or input, or runs that cannot be compared.",
    "Inconclusive, under a policy that fails on it.",
};

bool kg_next_paragraph(kg_str *rest, kg_buf *paragraph) {
    kg_buf_free(paragraph);
    while (rest->len) {
        kg_str line = kg_str_trim(kg_str_split(rest, '\n'));
        if (!line.len && paragraph->len)
            break;
        kg_buf_repeat(paragraph, ' ', paragraph->len > 0);
        kg_buf_add(paragraph, line);
    }
    bool found = paragraph->len > 0;
    if (!found)
        kg_buf_free(paragraph);
    return found;
}

void kg_describe_option(kg_buf *out, const kg_option *option) {
    kg_buf_add(out, kg_str_of(option->help));
    if (!kg_str_ends(kg_buf_str(out), "."))
        kg_buf_char(out, '.');
    if (option->preset)
        kg_buf_printf(out, " Default: %s.", option->preset);
}

static void write_entry(kg_buf *out, kg_str term, kg_str meaning, size_t column, size_t width) {
    kg_buf_printf(out, "  %.*s", KG_FMT(term));
    if (term.len + 4 > column)
        kg_buf_printf(out, "\n%*s", (int)column, "");
    else
        kg_buf_repeat(out, ' ', column - term.len - 2);
    kg_wrap(out, meaning, column, width);
}

void kg_write_overview(kg_buf *out, size_t width) {
    width = KG_MIN(width, READABLE_WIDTH);
    kg_buf_lit(out, "kerngate: " KG_TAGLINE "\n\nUsage:\n  kerngate COMMAND [options]\n"
                    "  kerngate COMMAND --help\n  kerngate --version\n\nCommands:\n");
    for (const kg_command *const *each = kg_commands(); *each; each++)
        write_entry(out, kg_str_of((*each)->name), kg_str_of((*each)->summary), COMMAND_COLUMN, width);
    kg_buf_char(out, '\n');
    kg_wrap(out, kg_str_of(kg_about_paths), 0, width);
    kg_buf_lit(out, "\nExit status:\n");
    for (size_t code = 0; code < KG_COUNT(kg_exit_meanings); code++) {
        kg_buf_printf(out, "  %zu  ", code);
        kg_wrap(out, kg_str_of(kg_exit_meanings[code]), 5, width);
    }
    kg_buf_lit(out, "\nExamples:\n  kerngate hotspots trace.json.gz\n"
                    "  kerngate check base.json.gz new.json.gz --junit report.xml --markdown summary.md\n");
}

static void write_lines(kg_buf *out, const char *title, const char *lead, kg_str lines) {
    if (lines.len)
        kg_buf_printf(out, "\n%s:\n", title);
    while (lines.len) {
        kg_str line = kg_str_split(&lines, '\n');
        kg_buf_printf(out, "%s%.*s\n", line.len ? lead : "", KG_FMT(line));
    }
}

void kg_write_help(kg_buf *out, const kg_command *command, size_t width) {
    width = KG_MIN(width, READABLE_WIDTH);
    kg_buf_printf(out, "kerngate %s: ", command->name);
    kg_wrap(out, kg_str_of(command->summary), 2, width);
    write_lines(out, "Usage", "  kerngate ", kg_str_of(command->usage));
    kg_buf paragraph = {0};
    for (kg_str rest = kg_str_of(command->details); kg_next_paragraph(&rest, &paragraph);) {
        kg_buf_char(out, '\n');
        kg_wrap(out, kg_buf_str(&paragraph), 0, width);
    }
    kg_buf_lit(out, "\nOptions:\n");
    KG_EACH_OPTION (group, option, command) {
        kg_buf term = {0}, meaning = {0};
        kg_buf_printf(&term, "--%s %s", option->name, option->value ? option->value : "");
        kg_describe_option(&meaning, option);
        write_entry(out, kg_str_trim(kg_buf_str(&term)), kg_buf_str(&meaning), OPTION_COLUMN, width);
        kg_buf_free(&term);
        kg_buf_free(&meaning);
    }
    write_entry(out, KG_STR("-h, --help"), KG_STR("Show this help."), OPTION_COLUMN, width);
    write_lines(out, "Examples", "  ", kg_str_of(command->examples));
}
