#include "cli/gate/folder.h"

#include <unistd.h>

#include "forge/own_folder.h"
#include "io/folder.h"
#include "io/output.h"
#include "library/comment.h"

static const char *const parts[] = {"snapshot", "baseline", "report"};

const char *kg_in_gate_folder(kg_gate_folder *folder, const char *name) {
    return kg_arena_printf(&folder->arena, "%s/%s", folder->path, name);
}

kg_output_arguments kg_gate_reports(kg_gate_folder *folder) {
    return (kg_output_arguments){{[KG_FORMAT_MARKDOWN] = kg_in_gate_folder(folder, "report/summary.md"),
                                  [KG_FORMAT_JUNIT] = kg_in_gate_folder(folder, "report/junit.xml"),
                                  [KG_FORMAT_JSON] = kg_in_gate_folder(folder, "report/report.json"),
                                  [KG_FORMAT_HTML] = kg_in_gate_folder(folder, "report/report.html"),
                                  [KG_FORMAT_METRICS] = kg_in_gate_folder(folder, "report/metrics.txt")}};
}

kg_status kg_write_verdict(kg_gate_folder *folder, const char *verdict, kg_error *err) {
    return kg_replace_report(kg_in_gate_folder(folder, KG_VERDICT_FILE),
                             kg_str_of(kg_arena_printf(&folder->arena, "%s\n", verdict)), err);
}

kg_status kg_write_summary(kg_gate_folder *folder, kg_str markdown, kg_error *err) {
    KG_TRY(kg_make_folder(kg_in_gate_folder(folder, "report"), err));
    return kg_replace_report(kg_gate_reports(folder).paths[KG_FORMAT_MARKDOWN], markdown, err);
}

static kg_status check_apart(kg_gate_folder *folder, const char *input, kg_error *err) {
    for (size_t i = 0; i < KG_COUNT(parts); i++)
        if (kg_is_within(input, kg_in_gate_folder(folder, parts[i])))
            return kg_fail(err, KG_ERR_USAGE, input, KG_NOWHERE,
                           "move it, or give --output-dir another folder",
                           "it is an input, and lies in %s, which each run empties",
                           kg_in_gate_folder(folder, parts[i]));
    if (kg_is_within(folder->path, input) && !kg_str_starts(kg_file_name(kg_str_of(folder->path)), "."))
        return kg_fail(err, KG_ERR_USAGE, input, KG_NOWHERE,
                       "give the profiler a folder of its own, or give --output-dir one outside it",
                       "it holds %s, whose snapshots would be read as runs of this build", folder->path);
    return KG_OK;
}

kg_status kg_prepare_gate_folder(kg_gate_folder *folder, const kg_strs *inputs, kg_error *err) {
    bool made_earlier;
    KG_EACH (input, *inputs)
        KG_TRY(check_apart(folder, input->data, err));
    KG_TRY(kg_check_own_folder(folder->path, KG_VERDICT_FILE, &made_earlier, err));
    KG_TRY(kg_make_folder(folder->path, err));
    KG_TRY(kg_write_verdict(folder, "error", err));
    for (size_t i = 0; made_earlier && i < KG_COUNT(parts); i++)
        kg_remove_folder(kg_in_gate_folder(folder, parts[i]));
    return KG_OK;
}

/* What is an input is not known after bad usage, so only files that hold a report go. */
void kg_withdraw_verdict(kg_gate_folder *folder, const kg_error *problem) {
    if (access(kg_in_gate_folder(folder, KG_VERDICT_FILE), F_OK) != 0)
        return;
    kg_error ignored; /* the first failure is the one to tell */
    kg_output_arguments reports = kg_gate_reports(folder);
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++)
        if (reports.paths[format] && kg_holds_report(reports.paths[format]))
            unlink(reports.paths[format]);
    kg_write_verdict(folder, "error", &ignored);
    kg_buf summary = {0};
    kg_summarise_error(problem, &summary);
    if (access(reports.paths[KG_FORMAT_MARKDOWN], F_OK) != 0)
        kg_write_summary(folder, kg_buf_str(&summary), &ignored);
    kg_buf_free(&summary);
}
