/* --help, and the words that the manual shares with it. */
#ifndef KG_CLI_HELP_H
#define KG_CLI_HELP_H

#include "base/buffer.h"
#include "cli/command.h"

#define KG_TAGLINE "a CI gate for GPU and CPU kernel performance"

extern const char kg_about_paths[], kg_about_options[];
/* By exit code. */
extern const char *const kg_exit_meanings[KG_EXIT_INCONCLUSIVE + 1];

/* Takes the next paragraph off `rest`, as one line. Returns false when none is left. */
bool kg_next_paragraph(kg_str *rest, kg_buf *paragraph);
/* The option's help with its default. */
void kg_describe_option(kg_buf *out, const kg_option *option);

void kg_write_overview(kg_buf *out, size_t width);
void kg_write_help(kg_buf *out, const kg_command *command, size_t width);

#endif
