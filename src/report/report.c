#include "report/report.h"

kg_status kg_render(const kg_report *report, const void *subject, kg_format format, kg_buf *out,
                    kg_error *err) {
    kg_document document = {0};
    kg_status status = KG_OK;
    if (format == KG_FORMAT_MARKDOWN) {
        report->summarise(subject, &document);
        kg_write_markdown(&document, KG_MARKDOWN_BYTES, out);
    } else if (format == KG_FORMAT_CSV) {
        report->tabulate(subject, &document);
        kg_write_csv(&document, out);
    } else if (format == KG_FORMAT_XLSX) {
        report->tabulate(subject, &document);
        status = kg_write_xlsx(&document, out, err);
    } else {
        report->write[format](subject, out);
    }
    kg_document_free(&document);
    return status;
}

void kg_render_terminal(const kg_report *report, const void *subject, kg_terminal_style style, kg_buf *out) {
    kg_document document = {0};
    report->summarise(subject, &document);
    kg_write_terminal(&document, style, out);
    kg_document_free(&document);
}
