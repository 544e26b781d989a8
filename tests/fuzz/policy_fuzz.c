/* Seed it with the files in config/. */
#include "policy/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kg_policy *policy;
    kg_error err;
    if (kg_policy_parse("fuzz.yml", (kg_str){(const char *)data, size}, &policy, &err)) {
        if (err.code != KG_ERR_POLICY || !err.cause[0] || !err.fix[0])
            abort();
        return 0;
    }
    KG_EACH (rule, policy->settings.rules)
        kg_pattern_matches(&rule->pattern, KG_STR("_Z4gemmILi4EEvPf"), KG_STR("void gemm<4>(float*)"));
    kg_policy_free(policy);
    return 0;
}
