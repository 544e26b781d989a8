/* The reference and shell completion, from the commands' own tables. */
#ifndef KG_CLI_MANUAL_H
#define KG_CLI_MANUAL_H

#include "base/buffer.h"

void kg_write_man_page(kg_buf *out);
void kg_write_reference(kg_buf *out);
void kg_write_bash_completion(kg_buf *out);
void kg_write_zsh_completion(kg_buf *out);
void kg_write_fish_completion(kg_buf *out);

#endif
