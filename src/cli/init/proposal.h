/* The gate that suits a project, and its commands. */
#ifndef KG_CLI_INIT_PROPOSAL_H
#define KG_CLI_INIT_PROPOSAL_H

#include "cli/init/pipelines.h"
#include "cli/init/survey.h"

#define KG_GATE_KINDS "auto|traces|turns|compiled|suite"
typedef enum { KG_GATE_AUTO, KG_GATE_TRACES, KG_GATE_TURNS, KG_GATE_COMPILED, KG_GATE_SUITE } kg_gate_kind;

/* What the user said; NULL for what was left open. */
typedef struct {
    int kind;
    const char *build, *profile, *traces, *binary, *runner;
} kg_wishes;

/* NULL for what the pipeline does without. */
typedef struct {
    kg_gate_kind kind;
    const char *reason;
    bool in_turns, lacks_command;
    const char *runner;           /* as a YAML list; NULL for the service's own machines */
    bool needs_own_runner;        /* though none is known */
    const char *image, *packages; /* a container, and what apt must add to it */
    bool uses_perf;
    const char *build, *command, *traces;
} kg_proposal;

kg_proposal kg_propose_gate(kg_arena *arena, const kg_wishes *wishes, const kg_survey *survey,
                            const kg_pipelines *pipelines);

#endif
