#include "support/pair_text.h"

#include "base/buffer.h"
#include "support/unit.h"

static void add_pair(kg_buf *text, const kg_pair *pair) {
    if (text->len)
        kg_buf_lit(text, " | ");
    for (int side = 0; side < KG_SIDES; side++) {
        if (side)
            kg_buf_char(text, pair->match == KG_MATCH_RENAMED ? '=' : '>');
        KG_EACH (member, pair->members[side])
            kg_buf_printf(text, "%s%.*s", member == pair->members[side].items ? "" : "+",
                          KG_FMT(member->raw));
    }
}

void assert_pairs_of_runs(kg_runs runs[KG_SIDES], const kg_pairing_rules *rules, const char *expected,
                          const char *reason) {
    kg_arena arena = {0};
    kg_pairs pairs = {0};
    kg_buf text = {0};
    const char *first_reason = "";
    kg_pair_kernels(&runs[KG_BASELINE], &runs[KG_CANDIDATE], rules, &arena, &pairs);
    KG_EACH (pair, pairs) {
        if (pair->match == KG_MATCH_EXACT)
            continue;
        first_reason = text.len ? first_reason : pair->reason;
        add_pair(&text, pair);
    }
    assert_str_is(kg_buf_str(&text), expected);
    if (reason)
        assert_contains(first_reason, reason);
    kg_buf_free(&text);
    kg_pairs_free(&pairs);
    kg_arena_free(&arena);
    kg_runs_free(&runs[KG_BASELINE]);
    kg_runs_free(&runs[KG_CANDIDATE]);
}

void assert_pairs(const sketched *baseline, const sketched *candidate, const char *expected,
                  const char *reason) {
    kg_runs runs[KG_SIDES] = {0};
    sketch_steps(&runs[KG_BASELINE], baseline, 4);
    sketch_steps(&runs[KG_CANDIDATE], candidate, 4);
    assert_pairs_of_runs(runs, NULL, expected, reason);
}
