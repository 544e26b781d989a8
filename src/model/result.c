#include "model/result.h"

const char *kg_verdict_name(kg_verdict verdict) {
    static const char *const names[] = {"pass",     "fail",    "inconclusive", "error",
                                        "improved", "ignored", "waived"};
    return names[verdict];
}

const char *kg_match_name(kg_match match) {
    static const char *const names[] = {"exact", "renamed", "replaced", "added", "removed"};
    return names[match];
}

static void free_row(kg_row *row) {
    KG_FREE(row->sides[KG_BASELINE].names);
    KG_FREE(row->sides[KG_CANDIDATE].names);
    KG_FREE(row->causes);
}

void kg_result_clear(kg_result *result) {
    KG_EACH (workload, result->workloads) {
        free_row(&workload->total);
        free_row(&workload->step);
        KG_EACH (row, workload->rows)
            free_row(row);
        KG_FREE(workload->rows);
        KG_FREE(workload->method);
        KG_FREE(workload->creep);
    }
    KG_FREE(result->workloads);
    KG_EACH (part, result->parts_of_runs)
        kg_profile_free(*part);
    KG_FREE(result->parts_of_runs);
    kg_notes_free(&result->warnings);
    kg_arena_free(&result->arena);
    *result = (kg_result){0};
}
