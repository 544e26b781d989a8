#include "ingest/launches/step_work.h"

#include "base/number.h"
#include "io/folder.h"

static uint32_t count_in(kg_str digits) {
    uint64_t count = 0;
    return kg_parse_unsigned(digits, &count) && count <= INT32_MAX ? (uint32_t)count : 0;
}

/* Both leave *text after what they read, and give 0 where the label is absent. */
static uint32_t take_count_after(kg_str *text, const char *label) {
    size_t at = kg_str_find(*text, label);
    if (at == KG_NOT_FOUND)
        return 0;
    *text = kg_str_slice(*text, at + strlen(label), text->len);
    return count_in(kg_str_take_digits(text));
}

static uint32_t take_tokens(kg_str *text) {
    if (!kg_str_take_prefix(text, "("))
        return 0;
    kg_str_take_prefix(text, "sq");
    return count_in(kg_str_take_digits(text));
}

static uint32_t count_before(kg_str text, const char *label) {
    size_t at = kg_str_find(text, label);
    text.len = at == KG_NOT_FOUND ? 0 : at;
    return count_in(kg_str_take_last_digits(&text));
}

static kg_step_work of_requests(uint32_t prefilling, uint32_t decoding, uint32_t tokens) {
    const char *phase = prefilling ? decoding ? "mixed" : "prefill" : decoding ? "decode" : "idle";
    return (kg_step_work){phase, prefilling + decoding, tokens, true};
}

/* execute_context_2(6144)_generation_3(3), or execute_6147_context_2(sq6144sk...)_generation_3(sq3sk...) */
static kg_step_work of_vllm(kg_str name) {
    uint32_t prefilling = take_count_after(&name, "_context_"), tokens = take_tokens(&name);
    uint32_t decoding = take_count_after(&name, "_generation_");
    return of_requests(prefilling, decoding, tokens + take_tokens(&name));
}

static const char *sglang_phase(kg_str mode) {
    static const char *const phases[][2] = {
        {"DECODE", "decode"}, {"EXTEND", "prefill"},       {"SPLIT_PREFILL", "prefill"},
        {"MIXED", "mixed"},   {"TARGET_VERIFY", "verify"}, {"DRAFT", "draft"},
        {"IDLE", "idle"}};
    for (size_t i = 0; i < KG_COUNT(phases); i++)
        if (kg_str_starts(mode, phases[i][0]))
            return phases[i][1];
    return "other";
}

/* What follows "step[" in step[EXTEND bs=15 toks=15360] or step[DECODE bs=32]. */
static kg_step_work of_sglang(kg_str name) {
    kg_step_work work = {sglang_phase(name), .by_framework = true};
    work.batch = take_count_after(&name, " bs=");
    work.tokens = !strcmp(work.phase, "decode") ? work.batch : take_count_after(&name, " toks=");
    return work;
}

/* [Executor] _forward_step 12: 1 ctx reqs, 512 ctx tokens, 31 gen reqs. Older versions count no tokens. */
static kg_step_work of_tensorrt(kg_str name) {
    uint32_t prefilling = count_before(name, " ctx reqs"), decoding = count_before(name, " gen reqs");
    uint32_t tokens = count_before(name, " ctx tokens");
    return of_requests(prefilling, decoding, prefilling && !tokens ? 0 : tokens + decoding);
}

kg_step_work kg_step_work_in(kg_str name) {
    if (kg_str_starts(name, "execute_") && kg_str_has(name, "_context_") && kg_str_has(name, "_generation_"))
        return of_vllm(name);
    if (kg_str_has(name, " bs=") && kg_str_take_prefix(&name, "step["))
        return of_sglang(name);
    if (kg_str_has(name, " ctx reqs, ") && kg_str_has(name, " gen reqs"))
        return of_tensorrt(name);
    kg_str_take_prefix(&name, ":"); /* Nsight Systems' mark of the default domain */
    return (kg_step_work){kg_str_is_any_case(name, "prefill")  ? "prefill"
                          : kg_str_is_any_case(name, "decode") ? "decode"
                                                               : NULL};
}

const char *kg_stage_in_name(kg_str path) {
    kg_str name = kg_file_name(path);
    if (kg_str_has(name, "-EXTEND.") || (kg_str_has(name, "-TP-") && kg_str_has(name, "-prefill.")))
        return "prefill";
    if (kg_str_has(name, "-DECODE.") || (kg_str_has(name, "-TP-") && kg_str_has(name, "-decode.")))
        return "decode";
    return NULL;
}
