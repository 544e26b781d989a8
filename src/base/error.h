/* One error type: file, place, cause and fix. It owns its text, so it outlives every arena. */
#ifndef KG_BASE_ERROR_H
#define KG_BASE_ERROR_H

#include "base/str.h"

typedef enum {
    KG_OK,
    KG_ERR_USAGE,
    KG_ERR_POLICY,
    KG_ERR_UNREADABLE,
    KG_ERR_UNKNOWN_FORMAT,
    KG_ERR_MALFORMED,
    KG_ERR_TRUNCATED,
    KG_ERR_LIMIT,
    KG_ERR_NO_KERNELS,
    KG_ERR_NO_SYMBOLS,
    KG_ERR_DIFFERENT_DEVICE,
    KG_ERR_DIFFERENT_MEASUREMENT,
    KG_ERR_OUTPUT,
    KG_ERR_SERVICE, /* a CI service refused, or could not be reached */
    KG_ERR_COMMAND, /* a program that we started failed */
} kg_status;

/* Each part counts from 1, and is 0 when unknown. Bytes are counted after decompression. */
typedef struct {
    uint64_t line, column, byte;
} kg_place;

#define KG_NOWHERE ((kg_place){0, 0, 0})
#define KG_AT_LINE(n) ((kg_place){(n), 0, 0})
#define KG_AT_OFFSET(n) ((kg_place){0, 0, (n) + 1})

typedef struct kg_error {
    kg_status code;
    kg_place at;
    char file[1024], cause[1024], fix[512];
} kg_error;

void kg_error_set(kg_error *err, kg_status code, const char *file, kg_place at, const char *fix,
                  const char *cause, ...) KG_PRINTF(6, 7);

/* kg_fail(err, code, file, place, fix, cause, ...) fills in *err and yields `code`. `file` may be NULL. */
#define kg_fail(err, code, ...) (kg_error_set((err), (code), __VA_ARGS__), (code))

/* Returns from the calling function when `call` fails. */
#define KG_TRY(call)                      \
    do {                                  \
        kg_status kg_try_status = (call); \
        if (kg_try_status)                \
            return kg_try_status;         \
    } while (0)

/* The code as reports spell it, such as "unknown-format". */
const char *kg_status_name(kg_status code);

#endif
