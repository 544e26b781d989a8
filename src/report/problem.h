#ifndef KG_REPORT_PROBLEM_H
#define KG_REPORT_PROBLEM_H

#include "base/buffer.h"
#include "base/error.h"

/* Adds "file:line:column: cause", with the parts that are known. It is not escaped. */
void kg_describe_error(kg_buf *out, const kg_error *err);

#endif
