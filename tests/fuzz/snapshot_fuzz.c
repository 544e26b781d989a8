/* The input is a snapshot's unpacked content, since a checksum would stop every mutation at the door.
 * Seed it with `tail -c +25 FILE.kgs | zstd -d`. */
#include "analysis/check/check.h"
#include "ingest/digest/digest.h"
#include "ingest/snapshot/content.h"
#include "ingest/snapshot/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_file(kg_str bytes) {
    kg_source *in = NULL;
    kg_runs runs = {0};
    kg_error err;
    if (kg_is_snapshot(bytes) && !kg_source_open_bytes("fuzz.kgs", bytes, NULL, &in, &err))
        kg_read_snapshot(in, &(kg_load_options){0}, &runs, &err);
    kg_source_close(in);
    kg_runs_free(&runs);
}

/* What the reader lets in must be safe to judge. */
static void judge(const kg_runs *baseline, const kg_runs *candidate) {
    kg_policy *policy = NULL;
    kg_result result = {0};
    kg_error err;
    if (kg_policy_parse("fuzz.yml", KG_STR("{version: 1, limits: {step: 5%, api: 5%, copies: 5%}}"), &policy,
                        &err))
        abort();
    kg_compare_workload(&(kg_comparison){KG_STR("fuzz"), baseline, candidate, NULL, &policy->settings},
                        &result, &err);
    kg_result_clear(&result);
    kg_policy_free(policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kg_str bytes = {(const char *)data, size};
    kg_runs runs = {0}, again = {0};
    kg_buf content = {0};
    read_as_file(bytes);
    bool sound = kg_decode_profiles(bytes, KG_STR("fuzz.kgs"), &runs);
    if (!sound) {
        kg_runs_free(&runs);
        sound = kg_decode_format_1(bytes, KG_STR("fuzz.kgs"), &runs);
    }
    if (sound) {
        kg_encode_profiles(&runs, &content);
        if (!kg_decode_profiles(kg_buf_str(&content), KG_STR("again.kgs"), &again))
            abort();
        judge(&runs, &again);
        kg_runs first = {.profiles = {runs.profiles.items, 1}},
                last = {.profiles = {&KG_LAST(again.profiles), 1}};
        judge(&first, &last);
        kg_profile_merge(KG_LAST(again.profiles), runs.profiles.items[0]);
    }
    kg_buf_free(&content);
    kg_runs_free(&again);
    kg_runs_free(&runs);
    return 0;
}
