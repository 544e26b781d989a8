/* The options of every command that reads recordings. */
#ifndef KG_CLI_INPUT_H
#define KG_CLI_INPUT_H

#include "cli/command.h"
#include "ingest/load.h"

typedef struct {
    size_t threads;
    const char *category;
} kg_input_arguments;

extern const kg_option kg_input_options[];

/* Sets the threads, the category, and progress on a terminal. The caller adds what it needs. */
kg_load_options kg_input_load_options(const kg_input_arguments *input);

#endif
