/* What the databases of nvprof and Nsight Systems share: both store CUPTI's activity records. */
#ifndef KG_READERS_SQLITE_CUPTI_H
#define KG_READERS_SQLITE_CUPTI_H

#include "readers/sqlite/activity.h"
#include "readers/sqlite/names.h"

typedef struct {
    kg_db *db;
    kg_names strings;
    bool from_nvprof;
} kg_cupti;

/* Kernels, graph launches, copies and fills. */
void kg_cupti_read_device_work(kg_cupti *cupti);
/* Nsight Systems packs a machine, a process and a thread into one id. */
static inline int64_t kg_process_of_global_id(int64_t id) {
    return id == KG_UNKNOWN ? KG_UNKNOWN : (int64_t)((uint64_t)id >> 24 & 0xFFFFFF);
}

/* The columns of a table of devices, in this order. */
enum { KG_GPU_ID, KG_GPU_NAME, KG_GPU_MAJOR, KG_GPU_MINOR, KG_GPU_UNITS, KG_GPU_BANDWIDTH, KG_GPU_COUNT };
void kg_cupti_describe_device(const kg_cupti *cupti, const kg_rows *rows, int64_t number, kg_str model);

#endif
