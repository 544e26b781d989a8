/* libkerngate: load runs and a policy, compare them, read the verdict, write a report.
 *
 * A function that can fail returns NULL or false, and then sets *error if `error` is not NULL. Every
 * _free function accepts NULL. Returned text lives as long as its handle. Handles never change once made,
 * so threads may share them. Nothing here prints or exits. */
#ifndef KERNGATE_H
#define KERNGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct kerngate_error kerngate_error;
typedef struct kerngate_policy kerngate_policy;
typedef struct kerngate_runs kerngate_runs;
typedef struct kerngate_result kerngate_result;
typedef struct kerngate_row kerngate_row;

typedef enum { KERNGATE_BASELINE = 0, KERNGATE_CANDIDATE = 1 } kerngate_side;

const char *kerngate_version(void);

/* The code is one of the JSON report's, such as "truncated". The message has file, place, cause and fix. */
const char *kerngate_error_code(const kerngate_error *error);
const char *kerngate_error_message(const kerngate_error *error);
void kerngate_error_free(kerngate_error *error);

/* A NULL path gives the built-in policy. Its `workloads` are not used. */
kerngate_policy *kerngate_policy_load(const char *path, kerngate_error **error);
void kerngate_policy_free(kerngate_policy *policy);

/* The files, folders or snapshots of one side, read as `kerngate check` reads them. */
kerngate_runs *kerngate_runs_load(const char *const *paths, size_t count, const kerngate_policy *policy,
                                  kerngate_error **error);
void kerngate_runs_free(kerngate_runs *runs);

/* `history` may be NULL. The result borrows all four, so free it first. A regression is a result. */
kerngate_result *kerngate_compare(const kerngate_runs *baseline, const kerngate_runs *candidate,
                                  const kerngate_runs *history, const kerngate_policy *policy,
                                  kerngate_error **error);
void kerngate_result_free(kerngate_result *result);

/* "pass", "fail" or "inconclusive". */
const char *kerngate_result_verdict(const kerngate_result *result);
/* What `kerngate check` would exit with: 0, 1 or 3. */
int kerngate_result_exit_code(const kerngate_result *result);
/* The format is "markdown", "json", "junit", "csv", "xlsx" or "html" (without timelines). */
bool kerngate_result_write(const kerngate_result *result, const char *format, const char *path,
                           kerngate_error **error);

const kerngate_row *kerngate_result_total(const kerngate_result *result);
/* Rows come worst first. NULL past the last. */
const kerngate_row *kerngate_result_row(const kerngate_result *result, size_t index);

/* These are the JSON report's fields of the same names. */
const char *kerngate_row_name(const kerngate_row *row);
const char *kerngate_row_verdict(const kerngate_row *row);
double kerngate_row_change_percent(const kerngate_row *row); /* NaN where there is none */
uint64_t kerngate_row_calls(const kerngate_row *row, kerngate_side side);
int64_t kerngate_row_total(const kerngate_row *row, kerngate_side side); /* nanoseconds, or sampled events */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
