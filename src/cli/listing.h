/* The options of the commands that list rows and judge nothing. */
#ifndef KG_CLI_LISTING_H
#define KG_CLI_LISTING_H

#include "cli/input.h"

typedef struct {
    size_t top;
    int kind; /* 0 for auto, else 1 + a kg_kind */
    bool allow_truncated;
} kg_listing_arguments;

extern const kg_option kg_listing_options[];

kg_load_options kg_listing_load_options(const kg_listing_arguments *listing, const kg_input_arguments *input);
kg_kind kg_listed_kind(const kg_listing_arguments *listing, const kg_runs *runs);

#endif
