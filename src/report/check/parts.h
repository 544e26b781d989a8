/* What the writers of a comparison's reports share. */
#ifndef KG_REPORT_CHECK_PARTS_H
#define KG_REPORT_CHECK_PARTS_H

#include "report/check/check.h"
#include "report/json.h"

typedef KG_VEC(const kg_row *) kg_row_list;

void kg_summarise_result(const void *subject, kg_document *document);
void kg_tabulate_result(const void *subject, kg_document *document);
void kg_write_result_json(const void *subject, kg_buf *out);
void kg_write_junit(const void *subject, kg_buf *out);
void kg_write_metrics(const void *subject, kg_buf *out);

/* The workloads against their versions, with each one's top function. */
void kg_add_versions_table(kg_document *document, const kg_result *result);
/* The YAML that accepts the failing rows, if a waiver can. */
void kg_add_waivers(kg_document *document, const kg_result *result);

/* For a comparison of builds: its sentence, the kernels that changed most, and the others, folded. */
const char *kg_builds_sentence(kg_arena *arena, const kg_workload *workload);
void kg_add_leading_kernels(kg_document *document, const kg_workload *workload);
void kg_add_other_kernels(kg_document *document, const kg_workload *workload, const char *label);
/* Such as "registers 17 -> 32, shared memory 0 B, ...". */
const char *kg_code_figures(kg_arena *arena, const kg_code_change *code);

extern const char *const kg_side_names[KG_SIDES];

kg_field_type kg_workload_unit(const kg_workload *workload);
/* Whether a row has to say what it measures: it is a suite's, and not the time. And whether any row has. */
bool kg_names_its_metric(const kg_row *row);
bool kg_shows_metrics(const kg_workload *workload);
/* Its name, with its metric where it names that. */
kg_str kg_row_title(kg_arena *arena, const kg_row *row);
/* "Total", or for a suite "Geometric mean". */
const char *kg_total_title(const kg_workload *workload);
kg_tone kg_verdict_tone(kg_verdict verdict);
/* As people see it. */
const char *kg_verdict_label(kg_verdict verdict);
/* Of the kernels, without the total and the step. */
size_t kg_count_rows(const kg_workload *workload, kg_verdict verdict);
/* The total, then the step if there is one, then the kernels. NULL past the end. */
const kg_row *kg_judged_row(const kg_workload *workload, size_t index);
bool kg_is_sum(const kg_workload *workload, const kg_row *row);
/* NAN for a side that lacks the row. */
double kg_judged_on(const kg_workload *workload, const kg_row *row, int side);
double kg_added_by(const kg_row *row);
bool kg_got_worse(const kg_row *row);
/* The rows that explain a verdict other than a pass, the worst first. There are none when only the step's
 * wall time does. Free the list. */
kg_row_list kg_culprits(const kg_workload *workload);
/* These two sort a kg_row_list. */
int kg_hottest_row_first(const void *left, const void *right);
int kg_largest_change_first(const void *left, const void *right);

/* The result in one sentence, without the verdict's own word. */
const char *kg_result_sentence(kg_arena *arena, const kg_result *result);
/* Such as "1.20 ms -> 1.50 ms a step, +25.0% (limit 5.0%)". */
const char *kg_row_figures(kg_arena *arena, const kg_workload *workload, const kg_row *row);
/* One line: the reason, how the row was paired, and at most `most_causes` causes. It may be empty. */
kg_str kg_row_explanation(kg_arena *arena, const kg_row *row, size_t most_causes);
/* What the workload's rows of this kind are, such as "kernel" or "module". */
const char *kg_noun_in(const kg_workload *workload, kg_kind kind);

void kg_add_earlier_creep(kg_document *document, const kg_result *result);
json_object *kg_new_earlier_creep(const kg_workload *workload);

#endif
