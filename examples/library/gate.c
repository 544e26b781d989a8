/* A gate on libkerngate: cc gate.c $(pkg-config --cflags --libs kerngate) */
#include <kerngate/kerngate.h>
#include <stdio.h>
#include <string.h>

static void print_failures(const kerngate_result *result) {
    printf("%s: total %+.1f%%\n", kerngate_result_verdict(result),
           kerngate_row_change_percent(kerngate_result_total(result)));
    const kerngate_row *row;
    for (size_t i = 0; (row = kerngate_result_row(result, i)); i++)
        if (strcmp(kerngate_row_verdict(row), "fail") == 0)
            printf("%s: %lld -> %lld ns in %llu calls\n", kerngate_row_name(row),
                   (long long)kerngate_row_total(row, KERNGATE_BASELINE),
                   (long long)kerngate_row_total(row, KERNGATE_CANDIDATE),
                   (unsigned long long)kerngate_row_calls(row, KERNGATE_CANDIDATE));
}

int main(int argc, const char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: gate BASELINE CANDIDATE REPORT.json (libkerngate %s)\n", kerngate_version());
        return 2;
    }
    kerngate_error *error = NULL;
    kerngate_policy *policy = kerngate_policy_load(NULL, &error);
    kerngate_runs *baseline = error ? NULL : kerngate_runs_load(&argv[1], 1, policy, &error);
    kerngate_runs *candidate = error ? NULL : kerngate_runs_load(&argv[2], 1, policy, &error);
    kerngate_result *result = error ? NULL : kerngate_compare(baseline, candidate, NULL, policy, &error);
    int code = 2;
    if (result && kerngate_result_write(result, "json", argv[3], &error)) {
        print_failures(result);
        code = kerngate_result_exit_code(result);
    } else {
        fprintf(stderr, "%s: %s\n", kerngate_error_code(error), kerngate_error_message(error));
    }
    kerngate_result_free(result);
    kerngate_runs_free(candidate);
    kerngate_runs_free(baseline);
    kerngate_policy_free(policy);
    kerngate_error_free(error);
    return code;
}
