/* What a recording lost, or its reader could not place. Readers write it down and go on; whether the run can
 * still be judged is decided in one place, ingest/losses.c. */
#ifndef KG_MODEL_LEDGER_H
#define KG_MODEL_LEDGER_H

#include <stdint.h>

/* Snapshots store these numbers, so a new kind goes last. Each says what it counts, and out of what. */
typedef enum {
    KG_LOST_KERNELS,      /* launch calls that have no kernel, of all such calls */
    KG_LOST_GRAPHS,       /* graph launches that have no kernel, of all graph launches */
    KG_LOST_DEVICE,       /* devices that were profiled and recorded nothing */
    KG_LOST_TIMES,        /* launches that have no times, of those of the kernel that lost most */
    KG_LOST_RECORDS,      /* notices of the profiler's that it dropped records */
    KG_LOST_ROWS,         /* percentage points that a table's rows lack, of 100 */
    KG_LOST_WEIGHTS,      /* samples whose weight cannot be true, of all samples */
    KG_LOST_DEVICE_TIMES, /* operators that ran on a GPU and have only the time of their launch, of all */
    KG_LOST_PLACE,        /* records that may be work, and that the reader could not use, of all */
    KG_LOST_AT_EDGES,     /* launch calls with no kernel where the recording starts or stops, of all */
    KG_LOST_SAMPLES,      /* of all samples */
    KG_LOST_BESIDE_VIEW,  /* launches that another view of the run has, of all */
    KG_LOST_NUMBERS,      /* dispatch numbers that are skipped, of all; a filter skips them too */
    KG_LOST_TABLES,       /* rows in further tables of kernels, which differ from the first, of all */
    KG_LOST_DURATIONS,    /* launches whose duration cannot be true, of those of the kernel that has most */
    KG_LOST_STEPS,        /* marked steps of a usual length in which the device has nothing, of all */
    KG_LOSS_KINDS
} kg_loss_kind;

typedef struct {
    uint64_t lost;
    uint64_t of; /* 0 when unknown */
} kg_loss;

/* Zeroed means whole. */
typedef struct {
    kg_loss losses[KG_LOSS_KINDS];
} kg_ledger;

void kg_ledger_record(kg_ledger *ledger, kg_loss_kind kind, uint64_t lost, uint64_t of);
/* For the stretches of one file. */
void kg_ledger_add(kg_ledger *ledger, const kg_ledger *more);
/* For the files and ranks of one run: a whole one must not dilute a broken one. */
void kg_ledger_keep_worst(kg_ledger *ledger, const kg_ledger *other);
/* From 0 to 1. A loss of unknown extent is 1. */
double kg_lost_share(kg_loss loss);

#endif
