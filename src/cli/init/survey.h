/* What kind of project lies in the current folder, by its files' names and a few of their words. */
#ifndef KG_CLI_INIT_SURVEY_H
#define KG_CLI_INIT_SURVEY_H

#include "base/arena.h"
#include "base/vec.h"

typedef enum {
    KG_SIGN_CUDA, /* sources */
    KG_SIGN_HIP,
    KG_SIGN_SYCL,
    KG_SIGN_TORCH, /* or another framework that Python drives a GPU with */
    KG_SIGN_HOST_CODE,
    KG_SIGN_NVBENCH,
    KG_SIGN_GOOGLE_BENCHMARK,
    KG_SIGN_PYTEST_BENCHMARK,
    KG_SIGNS
} kg_sign;

typedef struct {
    const char *signs[KG_SIGNS]; /* the first file that shows each, or NULL */
} kg_survey;

kg_survey kg_survey_project(kg_arena *arena);

#endif
