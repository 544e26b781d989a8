#include "readers/tabular/rows.h"

bool kg_mentions(kg_str text, const char *word) {
    size_t len = strlen(word);
    for (size_t at = 0; at + len <= text.len; at++)
        if (kg_lower(text.data[at]) == kg_lower(word[0]) &&
            kg_str_is_any_case((kg_str){text.data + at, len}, word))
            return true;
    return false;
}

bool kg_names_api_call(kg_str name) {
    static const char *const prefixes[] = {"hip", "__hip", "cuda", "__cuda", "cu", "roctx"};
    if (kg_str_has(name, "(") || kg_str_has(name, "<") || kg_str_ends(name, ".kd"))
        return false;
    for (size_t i = 0; i < KG_COUNT(prefixes); i++) {
        kg_str rest = name;
        if (kg_str_take_prefix(&rest, prefixes[i]) && rest.len && rest.data[0] >= 'A' && rest.data[0] <= 'Z')
            return true;
    }
    return kg_str_starts(name, "hsa_") || kg_str_starts(name, "hip_init");
}

void kg_add_named_api_call(kg_trace *to, kg_str name, const kg_launch *call) {
    kg_trace_add_api_call(to, kg_trace_kernel(to, KG_KIND_API, name), call->start, call->duration,
                          call->correlation);
}
