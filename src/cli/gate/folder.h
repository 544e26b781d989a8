/* The folder that `gate` writes. It never holds an earlier run's verdict beside a failure. */
#ifndef KG_CLI_GATE_FOLDER_H
#define KG_CLI_GATE_FOLDER_H

#include "base/arena.h"
#include "cli/outputs.h"

#define KG_VERDICT_FILE "verdict"

/* Set the path, and free the arena at the end. */
typedef struct {
    const char *path;
    kg_arena arena;
} kg_gate_folder;

const char *kg_in_gate_folder(kg_gate_folder *folder, const char *name);
/* The reports that go there. */
kg_output_arguments kg_gate_reports(kg_gate_folder *folder);
/* Makes it, or empties it of an earlier run, unless that would take an input or add to one. The verdict is
 * "error" until another is written. */
kg_status kg_prepare_gate_folder(kg_gate_folder *folder, const kg_strs *inputs, kg_error *err);
kg_status kg_write_verdict(kg_gate_folder *folder, const char *verdict, kg_error *err);
kg_status kg_write_summary(kg_gate_folder *folder, kg_str markdown, kg_error *err);
/* Puts the problem in place of the verdict and the reports that an earlier run left, if one did. */
void kg_withdraw_verdict(kg_gate_folder *folder, const kg_error *problem);

#endif
