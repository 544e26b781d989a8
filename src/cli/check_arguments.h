/* What the options of `check` fill in. `gate` takes them too, after "--". */
#ifndef KG_CLI_CHECK_ARGUMENTS_H
#define KG_CLI_CHECK_ARGUMENTS_H

#include "cli/judge.h"

typedef struct {
    kg_strs sides[KG_SIDES], binaries[KG_SIDES];
    const char *stored;
    int if_missing;
    bool pair_by_name;
    kg_judge_arguments judge;
} kg_check_arguments;

#endif
