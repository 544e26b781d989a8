/* The policy lines that accept a failing result. */
#include <math.h>

#include "base/glob.h"
#include "report/check/parts.h"

enum { MOST_WAIVERS = 100, SHORT_NAME = 72, MOST_WORDS = 8, ROUNDING_PERCENT = 5, MARGIN_PERCENT = 2 };

/* What would need escaping in YAML, a log or a glob becomes a wildcard. */
static void add_literal(kg_buf *glob, kg_str text) {
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < 0x80)
            kg_buf_char(glob, (char)(c < ' ' || c == 0x7F || strchr("\"\\*#`", c) ? '?' : c));
        else if (!glob->len || glob->data[glob->len - 1] != '*')
            kg_buf_char(glob, '*');
    }
}

static bool is_word_character(char c) {
    return kg_is_digit(c) || c == '_' || (kg_lower(c) >= 'a' && kg_lower(c) <= 'z');
}

/* The first word of `rest` that the rival lacks; empty when it has them all. */
static kg_str telling_word(kg_str rest, kg_str rival) {
    for (size_t start = 0, end = 0; start < rest.len; start = ++end) {
        while (end < rest.len && is_word_character(rest.data[end]))
            end++;
        if (end > start && !memmem(rival.data, rival.len, rest.data + start, end - start))
            return kg_str_slice(rest, start, end);
    }
    return KG_STR("");
}

static int in_name_order(const void *left, const void *right) {
    return KG_ORDER(((const kg_str *)left)->data, ((const kg_str *)right)->data);
}

/* The name's start, and as few of its words as set it apart from the rivals, which it uses up. */
static bool find_short_glob(kg_buf *glob, kg_str name, kg_strs *rivals) {
    kg_str words[MOST_WORDS],
        start = kg_str_slice(name, 0, KG_MIN(kg_str_find(name, "<"), SHORT_NAME - 1) + 1);
    for (size_t count = 0; count < MOST_WORDS; count++) {
        kg_sort(words, count, sizeof words[0], in_name_order);
        kg_buf_free(glob);
        add_literal(glob, start);
        for (size_t i = 0; i <= count; i++) {
            kg_buf_char(glob, '*');
            add_literal(glob, i < count ? words[i] : KG_STR(""));
        }
        while (rivals->count && !kg_glob_match(kg_buf_str(glob), KG_LAST(*rivals)))
            rivals->count--;
        if (!rivals->count)
            return true;
        words[count] = telling_word(kg_str_slice(name, start.len, name.len), KG_LAST(*rivals));
        if (!words[count].len)
            break;
    }
    return false;
}

/* A glob that matches the row, and no other row of any workload. */
static kg_str glob_for(kg_arena *arena, const kg_result *result, const kg_row *row) {
    kg_buf glob = {0};
    kg_strs rivals = {0};
    bool is_long = row->name.len > SHORT_NAME;
    KG_EACH (workload, result->workloads)
        for (size_t i = 0; is_long && i < workload->rows.count; i++)
            if (!kg_str_equal(workload->rows.items[i].name, row->name))
                KG_PUSH(rivals, workload->rows.items[i].name);
    if (!is_long || !find_short_glob(&glob, row->name, &rivals)) {
        kg_buf_free(&glob);
        add_literal(&glob, row->name);
    }
    kg_str kept = kg_arena_copy(arena, kg_buf_str(&glob));
    KG_FREE(rivals);
    kg_buf_free(&glob);
    return kept;
}

/* The next run will not measure the very same figure. */
static double with_margin(const kg_row *row) {
    double likely = fmax(row->change_percent * 1.1, fmin(row->high_percent, row->change_percent * 1.5));
    return ceil((likely + MARGIN_PERCENT) / ROUNDING_PERCENT) * ROUNDING_PERCENT;
}

void kg_add_waivers(kg_document *document, const kg_result *result) {
    kg_intern globs = {0};
    double up_to[MOST_WAIVERS] = {0};
    size_t tried = 0;
    KG_EACH (workload, result->workloads)
        KG_EACH (row, workload->rows)
            if (row->verdict == KG_FAIL && row->change_percent > 0 && tried++ < MOST_WAIVERS) {
                uint32_t id = kg_intern_add(&globs, glob_for(&document->arena, result, row));
                up_to[id] = fmax(up_to[id], with_margin(row));
            }
    if (globs.keys.count) {
        kg_add_block(document, KG_BLOCK_TEXT, "If it is meant, paste this into %s and give the reason:",
                     result->policy_path.len ? result->policy_path.data : ".kerngate.yml");
        kg_block *yaml = kg_add_block(document, KG_BLOCK_YAML, "waivers:");
        for (size_t id = 0; id < globs.keys.count; id++)
            kg_add_item(document, yaml, "  - {match: \"%s\", up_to: %.0f%%, reason: \"accepted\"}",
                        globs.keys.items[id].data, up_to[id]);
    }
    kg_intern_free(&globs);
}
