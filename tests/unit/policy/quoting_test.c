#include "policy/quoting.h"

#include <fnmatch.h>

#include "base/glob.h"
#include "policy/dates.h"
#include "policy/policy.h"
#include "support/unit.h"

static void dates_in_any_clear_spelling(void **state) {
    (void)state;
    static const char *const march[] = {"2027-03-01",
                                        "2027/03/01",
                                        "2027.3.1",
                                        "20270301",
                                        "1 March 2027",
                                        "1-MAR-2027",
                                        "March 1st, 2027",
                                        "Mon, 1 Mar 2027",
                                        "the 1st of march 2027",
                                        "2027-03-01T23:59:59Z",
                                        "2027-03-01 08:00"};
    for (size_t i = 0; i < KG_COUNT(march); i++) {
        kg_dates meant = kg_dates_meant_by(kg_str_of(march[i]));
        if (meant.count != 1 || meant.days[0] != 20270301)
            fail_msg("%s", march[i]);
    }
    static const struct {
        const char *text;
        size_t count;
        int first;
    } others[] = {{"31/03/2027", 1, 20270331},
                  {"3/31/2027", 1, 20270331},
                  {"03.03.2027", 1, 20270303},
                  {"Sept 2 2027", 1, 20270902},
                  {"01/03/2027", 2, 20270301},
                  {"1/3/27"},
                  {"2027-11"},
                  {"March 2027"},
                  {"31 April 2027"},
                  {"2027-13-01"},
                  {"soon"},
                  {"-"}};
    for (size_t i = 0; i < KG_COUNT(others); i++) {
        kg_dates meant = kg_dates_meant_by(kg_str_of(others[i].text));
        if (meant.count != others[i].count || meant.days[0] != others[i].first)
            fail_msg("%s", others[i].text);
    }
}

static uint32_t draw(uint32_t *seed, uint32_t below) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % below;
}

/* Long pieces with a `?` take another path than short ones. */
static void globs_agree_with_fnmatch(void **state) {
    (void)state;
    uint32_t seed = 1, matched = 0;
    for (int round = 0; round < 3000; round++) {
        kg_buf text = {0}, glob = {0};
        uint32_t rarity = round % 2 ? 4 : 120, len = 1 + draw(&seed, 4 * rarity);
        while (text.len < len)
            kg_buf_char(&text, "aaaab*\\?"[draw(&seed, 8)]);
        for (size_t at = 0; at < len; at++) {
            if (!draw(&seed, rarity)) {
                kg_buf_char(&glob, '*');
                at += draw(&seed, rarity);
            } else if (!draw(&seed, 4 * rarity)) {
                kg_buf_char(&glob, 'b');
            } else if (!draw(&seed, 8)) {
                kg_buf_char(&glob, '?');
            } else {
                kg_buf_printf(&glob, kg_is_alpha(text.data[at]) ? "%c" : "\\%c", text.data[at]);
            }
        }
        bool matches = kg_glob_match(kg_buf_str(&glob), kg_buf_str(&text));
        if (matches != !fnmatch(glob.data, text.data, 0))
            fail_msg("%s on %s", glob.data, text.data);
        matched += matches;
        kg_buf_free(&text);
        kg_buf_free(&glob);
    }
    assert_in_range(matched, 1000, 2900);
}

static void a_written_glob_matches_its_name_alone(void **state) {
    (void)state;
    kg_arena arena = {0};
    kg_strs names = {0};
    static const char *const odd[] = {
        "k(Foo*)", "k(Foo&)", "k(Foo const*)", "\u5377\u79ef", "\u6c60\u5316", "a?",      "ab",        "a\\",
        "a\\*",    "\"#`'",   "two\nlines",    "\xff broken",  " edge ",       "\u201cq", "\U0001F600"};
    for (size_t i = 0; i < KG_COUNT(odd); i++)
        KG_PUSH(names, kg_str_of(odd[i]));
    KG_PUSH(names, kg_str_of(kg_arena_printf(&arena, "gemm<%0900d, half*>", 1)));
    KG_PUSH(names, kg_str_of(kg_arena_printf(&arena, "gemm<%0900d, half&>", 1)));
    KG_PUSH(names, kg_str_of(kg_arena_printf(&arena, "gemm<%0900d, float>", 1)));
    KG_EACH (name, names) {
        kg_buf yaml = {0};
        kg_buf_lit(&yaml, "rules: [{limit: 1%, match: ");
        kg_add_yaml_glob(&yaml, *name, &names);
        kg_buf_lit(&yaml, "}]");
        kg_policy *policy;
        kg_error err;
        if (kg_policy_parse("p.yml", kg_buf_str(&yaml), &policy, &err))
            fail_msg("%s", err.cause);
        KG_EACH (other, names)
            if (kg_pattern_matches(&policy->settings.rules.items[0].pattern, *other, *other) !=
                (other == name))
                fail_msg("%s on %s", yaml.data, other->data);
        if (name == &KG_LAST(names))
            assert_contains(yaml.data, "\"gemm<*float*\"");
        kg_policy_free(policy);
        kg_buf_free(&yaml);
    }
    KG_FREE(names);
    kg_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_in_any_clear_spelling),
        cmocka_unit_test(globs_agree_with_fnmatch),
        cmocka_unit_test(a_written_glob_matches_its_name_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
