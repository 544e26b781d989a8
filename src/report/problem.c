#include "report/problem.h"

#include <inttypes.h>

void kg_describe_error(kg_buf *out, const kg_error *err) {
    size_t start = out->len;
    kg_buf_add(out, kg_str_of(err->file));
    if (err->at.line) {
        kg_buf_printf(out, "%s%" PRIu64, err->file[0] ? ":" : "line ", err->at.line);
        if (err->at.column)
            kg_buf_printf(out, ":%" PRIu64, err->at.column);
    } else if (err->at.byte) {
        kg_buf_printf(out, "%sbyte %" PRIu64, err->file[0] ? ", " : "", err->at.byte);
    }
    kg_buf_printf(out, "%s%s", out->len > start ? ": " : "", err->cause);
}
