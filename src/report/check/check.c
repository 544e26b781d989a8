#include "report/check/parts.h"
#include "report/html/html.h"

static void write_html(const void *subject, kg_buf *out) {
    kg_write_html(subject, out);
}

const kg_report kg_check_report = {
    .summarise = kg_summarise_result,
    .tabulate = kg_tabulate_result,
    .write = {[KG_FORMAT_JSON] = kg_write_result_json,
              [KG_FORMAT_JUNIT] = kg_write_junit,
              [KG_FORMAT_HTML] = write_html,
              [KG_FORMAT_METRICS] = kg_write_metrics},
};

void kg_add_user_notes(kg_result *result, const kg_strs *notes) {
    KG_EACH (note, *notes)
        if (note->len)
            kg_notes_add(&result->warnings, KG_USER_NOTE, "%.*s", KG_FMT(*note));
}
