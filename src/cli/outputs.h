/* The options that ask for reports, and the writing of them. */
#ifndef KG_CLI_OUTPUTS_H
#define KG_CLI_OUTPUTS_H

#include "cli/command.h"
#include "report/report.h"

typedef struct {
    const char *paths[KG_FORMAT_COUNT]; /* NULL: not asked for */
} kg_output_arguments;

/* --markdown, --json, --csv and --xlsx. */
extern const kg_option kg_output_options[];

/* Refuses a file that is one of the inputs, or is read with one. */
kg_status kg_check_not_input(const char *path, const kg_strs *inputs, kg_error *err);
/* Refuses a path that cannot be written, is one of the inputs, or already holds a recording or a snapshot. */
kg_status kg_check_output(const char *path, const kg_strs *inputs, kg_error *err);
/* The same, but an earlier snapshot may be replaced. */
kg_status kg_check_snapshot_output(const char *path, const kg_strs *inputs, kg_error *err);
/* kg_check_output for each report, and also two reports in one place. Those that are refused leave *outputs.
 */
kg_status kg_check_outputs(kg_output_arguments *outputs, const kg_strs *inputs, kg_error *err);
bool kg_holds_report(const char *path);
/* Whether `path`, which need not exist, is that folder or lies under it. */
bool kg_is_within(const char *path, const char *folder);
bool kg_is_standard_output(const char *path);
bool kg_takes_standard_output(const kg_output_arguments *outputs);

/* As kg_write_file, but a failure empties the earlier file, whose verdict must not pass for this run's. */
kg_status kg_replace_report(const char *path, kg_str content, kg_error *err);
/* Marks an earlier run's reports as unfinished, which holds even if this run is killed. */
void kg_withdraw_outputs(const kg_output_arguments *outputs, const kg_strs *inputs);
/* Writes the reports, and then the summary unless a report takes standard output. */
kg_status kg_write_outputs(const kg_output_arguments *outputs, const kg_report *report, const void *subject,
                           kg_error *err);
/* Puts the error in every report that can be written, so that no stale one is left. `notes` may be NULL. */
void kg_write_error_outputs(const kg_output_arguments *outputs, const kg_strs *inputs, const kg_strs *notes,
                            const kg_error *err);

#endif
