/* A kind of report, and the formats that it can be written in. */
#ifndef KG_REPORT_REPORT_H
#define KG_REPORT_REPORT_H

#include "report/document.h"

typedef enum {
    KG_FORMAT_MARKDOWN,
    KG_FORMAT_JSON,
    KG_FORMAT_CSV,
    KG_FORMAT_XLSX,
    KG_FORMAT_JUNIT,
    KG_FORMAT_HTML,
    KG_FORMAT_METRICS,
    KG_FORMAT_COUNT
} kg_format;

/* Each is a pure function of its subject. */
typedef struct {
    void (*summarise)(const void *subject, kg_document *document);    /* for the terminal and Markdown */
    void (*tabulate)(const void *subject, kg_document *document);     /* for CSV and XLSX */
    void (*write[KG_FORMAT_COUNT])(const void *subject, kg_buf *out); /* the other formats that it has */
} kg_report;

kg_status kg_render(const kg_report *report, const void *subject, kg_format format, kg_buf *out,
                    kg_error *err);
void kg_render_terminal(const kg_report *report, const void *subject, kg_terminal_style style, kg_buf *out);

#endif
