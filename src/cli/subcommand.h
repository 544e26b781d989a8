/* One command run by another, in the same process. */
#ifndef KG_CLI_SUBCOMMAND_H
#define KG_CLI_SUBCOMMAND_H

#include "base/arena.h"
#include "base/vec.h"

/* A command's name, then its arguments. Zeroed at first. The words are borrowed. */
typedef KG_VEC(const char *) kg_words;

#define KG_WORDS(words, ...) kg_words_add((words), (const char *const[]){__VA_ARGS__, NULL})
void kg_words_add(kg_words *words, const char *const *more);
void kg_words_add_all(kg_words *words, const kg_strs *more);
/* As --name=value, so that a value may start with a hyphen. A NULL value adds nothing. */
void kg_words_add_option(kg_words *words, kg_arena *arena, const char *name, const char *value);
/* Returns the exit code, and frees the list. *err is filled in or cleared, and not printed. */
int kg_run_words(kg_words *words, kg_error *err);

#endif
