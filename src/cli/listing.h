/* What the commands that list rows and judge nothing share. */
#ifndef KG_CLI_LISTING_H
#define KG_CLI_LISTING_H

#include "cli/input.h"
#include "cli/outputs.h"
#include "matrix/regroup.h"

/* It comes first in the command's arguments. */
typedef struct {
    size_t top;
    int kind; /* 0 for auto, else 1 + a kg_kind */
    int by;   /* a kg_row_key */
    bool allow_truncated;
    kg_output_arguments outputs;
    kg_input_arguments input;
} kg_listing_arguments;

extern const kg_option kg_listing_options[];

/* clang-format off */
#define KG_LISTING_GROUPS                                         \
    {kg_listing_options, 0},                                      \
    {kg_output_options, offsetof(kg_listing_arguments, outputs)}, \
    {kg_input_options, offsetof(kg_listing_arguments, input)}
/* clang-format on */

kg_load_options kg_listing_load_options(const kg_listing_arguments *listing);
/* What was asked for, or else the first of kernels, graphs and host operators that any input has. */
kg_kind kg_listed_kind(const kg_listing_arguments *listing, const kg_runs *inputs, size_t count);
/* Puts the error in the reports. */
void kg_refuse_listing(const void *arguments, const kg_strs *operands, const kg_error *err);
/* Does so when `status` is a failure, and returns the exit code. */
int kg_finish_listing(const void *arguments, const kg_strs *operands, kg_status status, kg_error *err);

#endif
