/* The tables that have a row for each kernel dispatch, from rocprof v1 to rocprofv3 and Omniperf. */
#ifndef KG_READERS_AMD_DISPATCH_H
#define KG_READERS_AMD_DISPATCH_H

#include "readers/tabular/layout.h"

enum {
    KG_AMD_NAME,
    KG_AMD_DISPATCH,
    KG_AMD_DEVICE,
    KG_AMD_QUEUE,
    KG_AMD_PROCESS,
    KG_AMD_GUID,
    KG_AMD_CORRELATION,
    KG_AMD_START,
    KG_AMD_END,
    KG_AMD_DURATION,
    KG_AMD_GRID,                    /* x, y and z */
    KG_AMD_BLOCK = KG_AMD_GRID + 3, /* the same */
    KG_AMD_SHARED = KG_AMD_BLOCK + 3,
    KG_AMD_SCRATCH,
    KG_AMD_REGISTERS,
    KG_AMD_ACCUMULATORS,
    KG_AMD_SCALARS,
    KG_AMD_WAVE,
    KG_AMD_COUNTER,
    KG_AMD_VALUE,
    KG_AMD_FIELDS
};

extern const kg_column_role kg_dispatch_fields[KG_AMD_FIELDS];

/* Whether the header has what marks a dispatch table, beyond a column of names. */
bool kg_is_dispatch_table(const kg_tabular *table);
/* Reads the row's kernel and its times, if it has any, and when `is_new` the rest of the launch. */
kg_status kg_read_dispatch(kg_tabular *table, bool is_new, kg_launch *launch, bool *timed, kg_error *err);
/* Whether the row ends in a stamp or a duration that has fewer digits than its other stamps call for. */
bool kg_dispatch_is_cut(kg_tabular *table);
/* Sets the measurement. Fails when only some of the dispatches were timed. */
kg_status kg_finish_dispatches(kg_tabular *table, uint64_t dispatches, bool read_counters, kg_error *err);

/* "Agent 2" and "2" are one device. */
static inline kg_str kg_agent_id(kg_str cell) {
    return kg_str_starts_any_case(cell, "agent ") ? kg_str_slice(cell, strlen("agent "), cell.len) : cell;
}

#endif
