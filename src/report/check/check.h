/* The reports of a comparison. */
#ifndef KG_REPORT_CHECK_H
#define KG_REPORT_CHECK_H

#include "model/result.h"
#include "report/report.h"

/* Its subject is a kg_result. Every command's failure is reported through it too. */
extern const kg_report kg_check_report;

/* Remarks that the summary shows under its headline. */
void kg_add_user_notes(kg_result *result, const kg_strs *notes);
/* GitHub workflow commands, as many as a step keeps. */
void kg_write_annotations(const kg_result *result, kg_buf *out);

#endif
