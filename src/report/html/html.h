/* The result of a check as one page that works offline. */
#ifndef KG_REPORT_HTML_HTML_H
#define KG_REPORT_HTML_HTML_H

#include "base/buffer.h"
#include "model/result.h"

/* It has timelines where the runs were loaded with their traces kept. */
void kg_write_html(const kg_result *result, kg_buf *out);

#endif
