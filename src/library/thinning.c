#include "library/thinning.h"

kg_str kg_run_to_drop(kg_history_branch *branch) {
    (void)branch;
    return KG_STR("");
}
