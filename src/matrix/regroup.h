/* Runs whose rows are operators, modules or phases, in place of kernels. */
#ifndef KG_MATRIX_REGROUP_H
#define KG_MATRIX_REGROUP_H

#include "model/profile.h"

/* In the order of the option's choices. */
typedef enum { KG_BY_KERNEL, KG_BY_OPERATOR, KG_BY_MODULE, KG_BY_PHASE } kg_row_key;
#define KG_ROW_KEYS "kernel|operator|module|phase"

const char *kg_row_key_name(kg_row_key by);
/* In place. Copies and API calls stay as they are, and with `collectives_apart` so do collectives. Fails when
 * a run does not say what `by` asks for. */
kg_status kg_regroup(kg_runs *runs, kg_row_key by, bool collectives_apart, kg_error *err);

#endif
