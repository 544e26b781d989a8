/* A user's shell command, with {out} filled in. */
#ifndef KG_CLI_SHELL_LINE_H
#define KG_CLI_SHELL_LINE_H

#include "base/buffer.h"

#define KG_OUT_MARK "{out}"
#define KG_WORD_ENDS " \t\n;&|()'\""

/* Adds the command with each mark replaced by the path, which stays one word whether the mark stands bare
 * or inside either kind of quotes. */
void kg_fill_in_path(kg_buf *line, kg_str command, kg_str path);
/* Whether a build command has a word by which it may put its program outside its own folder. */
bool kg_names_an_install(const char *command);

#endif
