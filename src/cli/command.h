/* A command is one file, NAME_command.c, that defines kg_command_NAME; the build lists it in the table.
 * Its option tables drive parsing, --help, the man page and shell completion. */
#ifndef KG_CLI_COMMAND_H
#define KG_CLI_COMMAND_H

#include "base/vec.h"
#include "library/exit_codes.h"

typedef enum {
    KG_OPTION_FLAG,     /* bool */
    KG_OPTION_TEXT,     /* const char * */
    KG_OPTION_PATH,     /* const char *, completed as a file */
    KG_OPTION_PATHS,    /* kg_strs: every word up to the next option; may be repeated */
    KG_OPTION_COUNT,    /* size_t */
    KG_OPTION_PERCENT,  /* double, from "1%" or "1" */
    KG_OPTION_DURATION, /* double seconds, from "90s", "10m" or "1h" */
    KG_OPTION_TEXTS,    /* kg_strs: one word each time; may be repeated */
    KG_OPTION_CHOICE,   /* int: the word's place in `value`, such as 1 for "b" of "a|b" */
} kg_option_type;

/* A table of these ends with a zeroed row. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* as help shows it, such as "FILE" or "auto|kernel" */
    kg_option_type type;
    size_t offset;      /* in the group's struct */
    const char *preset; /* parsed like a given value; NULL leaves zero */
    const char *help;
} kg_option;

/* Options that several commands share are a struct with a table of its own. */
typedef struct {
    const kg_option *options;
    size_t offset; /* of that struct in the command's arguments */
} kg_option_group;

typedef struct {
    const char *name, *summary;
    const char *usage;    /* one form a line, without "kerngate " */
    const char *details;  /* paragraphs */
    const char *examples; /* lines; those that start with # are comments */
    int order;            /* in the list of commands */
    kg_option_group groups[6];
    size_t arguments_size;
    bool raw; /* parses its own words: all of them arrive as operands */
    /* Returns the exit code. It fills in *err for the caller to print, or leaves its code at KG_OK.
     * Operands are NUL-terminated. */
    int (*run)(const void *arguments, const kg_strs *operands, kg_error *err);
    /* Optional. Called when `run` could not start (bad usage) or end (no memory), with the options read. */
    void (*refuse)(const void *arguments, const kg_strs *operands, const kg_error *err);
} kg_command;

/* Loops with `group` and `option` pointing at each option of a command. */
#define KG_EACH_OPTION(group, option, command)                                                      \
    for (const kg_option_group *group = (command)->groups; /* NOLINT(bugprone-macro-parentheses) */ \
         (group) < (command)->groups + KG_COUNT((command)->groups) && (group)->options; (group)++)  \
        for (const kg_option *option = (group)->options; /* NOLINT(bugprone-macro-parentheses) */   \
             (option)->name; (option)++)

/* Every command, by `order`, then NULL. */
const kg_command *const *kg_commands(void);
/* NULL when there is none of that name. */
const kg_command *kg_find_command(const char *name);

#endif
