#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void kg_error_set(kg_error *err, kg_status code, const char *file, kg_place at, const char *fix,
                  const char *cause, ...) {
    /* Built aside, since a caller may quote the error that it replaces. */
    kg_error filled = {.code = code, .at = at};
    va_list args;
    va_start(args, cause);
    vsnprintf(filled.cause, sizeof filled.cause, cause, args);
    va_end(args);
    snprintf(filled.file, sizeof filled.file, "%s", file ? file : "");
    snprintf(filled.fix, sizeof filled.fix, "%s", fix);
    *err = filled;
}

const char *kg_status_name(kg_status code) {
    static const char *const names[] = {
        [KG_OK] = "ok",
        [KG_ERR_USAGE] = "usage",
        [KG_ERR_POLICY] = "policy",
        [KG_ERR_UNREADABLE] = "unreadable",
        [KG_ERR_UNKNOWN_FORMAT] = "unknown-format",
        [KG_ERR_MALFORMED] = "malformed",
        [KG_ERR_TRUNCATED] = "truncated",
        [KG_ERR_LIMIT] = "limit",
        [KG_ERR_NO_KERNELS] = "no-kernels",
        [KG_ERR_NO_SYMBOLS] = "no-symbols",
        [KG_ERR_DIFFERENT_DEVICE] = "different-device",
        [KG_ERR_DIFFERENT_MEASUREMENT] = "different-measurement",
        [KG_ERR_OUTPUT] = "output",
        [KG_ERR_SERVICE] = "service",
        [KG_ERR_COMMAND] = "command",
    };
    return names[code];
}
