/* One process of rocprofv3's JSON. Its records name things by number, and its other sections say what the
 * numbers mean. The sections may come in any order. */
#ifndef KG_READERS_AMD_ROCPROFV3_PROCESS_H
#define KG_READERS_AMD_ROCPROFV3_PROCESS_H

#include "readers/reader.h"
#include "readers/recorder.h"

typedef enum { KG_V3_DISPATCH, KG_V3_COUNTED_DISPATCH, KG_V3_COPY, KG_V3_API, KG_V3_MARKER } kg_v3_role;

typedef struct {
    kg_v3_role role;
    uint32_t shape; /* without registers */
    int64_t start, end;
    uint64_t correlation;
    uint64_t name; /* a kernel id, or kg_v3_operation */
    uint64_t agent, source_agent;
    int64_t queue;
} kg_v3_record;

typedef struct {
    uint32_t name;   /* in `texts` */
    uint32_t kernel; /* 1 + its id, once it has run */
    uint32_t registers, accumulator_registers, scalar_registers;
} kg_v3_symbol;

typedef struct {
    uint64_t kernel, counter;
    double sum;
    uint64_t launches, last_launch;
} kg_v3_count;

/* Zeroed but for `recorder` and `pid`. */
typedef struct {
    kg_recorder *recorder;
    int64_t pid;
    kg_intern texts;
    kg_number_map operations, messages, counter_names; /* -> 1 + text */
    kg_number_map devices;                             /* agent -> 1 + device number; GPUs only */
    kg_number_map symbol_ids;                          /* kernel id -> 1 + index */
    KG_VEC(kg_v3_symbol) symbols;
    kg_intern count_ids;
    KG_VEC(kg_v3_count) counts;
    KG_VEC(kg_v3_record) waiting;
    bool has_names; /* every section that names things is behind */
    bool has_dispatches;
    uint64_t nameless; /* dispatches of a kernel that no symbol names */
} kg_v3_process;

static inline uint64_t kg_v3_operation(uint64_t kind, uint64_t operation) {
    return kind << 32 ^ operation;
}

void kg_v3_name(kg_v3_process *process, kg_number_map *names, uint64_t id, kg_str name);
void kg_v3_add(kg_v3_process *process, const kg_v3_record *record);
/* One instance of a counter; `launch` counts from 1. */
void kg_v3_count_instance(kg_v3_process *process, uint64_t kernel, uint64_t counter, uint64_t launch,
                          double value);
/* Records what was waiting, and frees all but the plain fields. */
void kg_v3_finish(kg_v3_process *process);

#endif
