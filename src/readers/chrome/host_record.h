/* What PyTorch's host events say beyond the operators: Python's stack, autograd's links and memory. */
#ifndef KG_READERS_CHROME_HOST_RECORD_H
#define KG_READERS_CHROME_HOST_RECORD_H

#include "base/intern.h"
#include "readers/chrome/events.h"
#include "readers/chrome/frame_log.h"

#define KG_MODULE_PREFIX "nn.Module: "

/* The label of a pass; from KG_PASS_BACKWARD_OF on, it is that plus the sequence number. */
enum { KG_PASS_OPTIMIZER, KG_PASS_BACKWARD, KG_PASS_BACKWARD_OF };

/* Autograd gives a forward operator and its backward function one sequence number. */
typedef struct {
    int64_t start;
    uint32_t sequence, thread;
} kg_forward_operator;

/* Zeroed means empty. */
typedef struct {
    kg_intern threads, frame_names;
    uint32_t last_thread;
    kg_frame_log python_calls; /* labelled with frame names */
    kg_frames passes;
    KG_VEC(kg_forward_operator) forward;
    kg_ids call_threads;            /* of each of the trace's calls */
    int64_t device_peak, host_peak; /* bytes */
} kg_host_record;

uint32_t kg_thread_of(kg_host_record *record, const kg_record *event);
/* Each takes an event of that kind, and keeps what is of use. */
void kg_record_python_call(kg_host_record *record, const kg_record *event);
void kg_record_training_part(kg_host_record *record, const kg_record *event);
void kg_record_allocation(kg_host_record *record, const kg_record *event);
/* Adds the stretch that follows. */
void kg_host_record_join(kg_host_record *record, const kg_host_record *next);
void kg_host_record_free(kg_host_record *record);

#endif
