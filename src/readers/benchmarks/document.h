/* What the readers of benchmark harnesses share: small JSON documents, held whole by json-c. */
#ifndef KG_READERS_BENCHMARKS_DOCUMENT_H
#define KG_READERS_BENCHMARKS_DOCUMENT_H

#include <json-c/json.h>

#include "readers/reader.h"

#define KG_MAX_BENCHMARK_BYTES (32u << 20)
#define KG_MAX_BENCHMARK_VALUES 2000000

/* Entries that gave no time. They stay in the catalog with no calls, so that a comparison can miss them. */
typedef struct {
    uint64_t count;
    const char *first; /* its name and the reason */
} kg_unmeasured;

typedef struct {
    kg_trace *to;
    kg_unmeasured failed, skipped;
    kg_arena arena;
    kg_error *err;
} kg_harness;

/* Whether the head shows a JSON object with a list of benchmarks. */
bool kg_has_benchmarks(kg_str head);
bool kg_has_key(kg_str head, const char *key);

/* Calls `read` for each document in the source. Lines that the program printed around them are skipped. */
kg_status kg_read_harness(kg_source *in, kg_trace *to,
                          kg_status (*read)(kg_harness *harness, json_object *root), kg_error *err);
void kg_add_unmeasured(kg_harness *harness, kg_unmeasured *kind, kg_str name, kg_str reason);
/* Times are in nanoseconds; the summary's `total` follows from its mean. */
kg_status kg_add_benchmark(kg_harness *harness, kg_summary summary);
kg_status kg_harness_malformed(const kg_harness *harness, kg_str name, const char *problem);

/* Each of these takes NULL, and a value of any type. */
json_object *kg_member(json_object *object, const char *key);
size_t kg_item_count(json_object *array);
kg_str kg_member_text(json_object *object, const char *key);
/* A finite number, also when it is written as a string. */
bool kg_number_in(json_object *value, double *out);

#endif
