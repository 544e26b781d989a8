/* Other programs, started without a shell. */
#ifndef KG_IO_PROCESS_H
#define KG_IO_PROCESS_H

#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    const char *const *argv;        /* NULL-terminated; argv[0] is looked up in PATH */
    kg_buf *output;                 /* takes standard output; NULL sends it to `tail` */
    const char *output_path;        /* or this file takes it */
    double timeout_seconds;         /* 0: none */
    bool own_group;                 /* an interrupt stops its children too; a timeout implies it */
    const char *const *environment; /* NAME=VALUE, each in place of ours; NULL, or it ends with NULL */
    const char *log_path;           /* takes, whole, what `tail` has the end of; or NULL */
} kg_process;

typedef struct {
    int exit_code; /* 128 + the signal, when one ended it */
    bool timed_out;
    char tail[768]; /* the end of what it printed */
} kg_process_end;

/* For timing a program: only differences mean anything. */
double kg_steady_seconds(void);
bool kg_program_exists(const char *name);
/* Fails only when the program cannot be started; a nonzero exit is for the caller to judge. */
kg_status kg_process_run(const kg_process *process, kg_process_end *end, kg_error *err);

#endif
