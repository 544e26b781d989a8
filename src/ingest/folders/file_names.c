#include "ingest/folders/file_names.h"

#include "base/number.h"
#include "base/word_lists.h"
#include "io/folder.h"

enum { MOST_ID_DIGITS = 7 /* Linux process ids end at 4194304 */ };

static bool is_separator(char c) {
    return c == '_' || c == '.' || c == '-';
}

static bool is_all_digits(kg_str text) {
    return kg_str_take_digits(&text).len && !text.len;
}

static int64_t leading_id(kg_str text) {
    uint64_t id = 0;
    kg_str digits = kg_str_take_digits(&text);
    return digits.len <= MOST_ID_DIGITS && kg_parse_unsigned(digits, &id) ? (int64_t)id : KG_UNKNOWN;
}

kg_str kg_folder_of(kg_str path) {
    size_t len = path.len - kg_file_name(path).len;
    return kg_str_slice(path, 0, len ? len - 1 : 0);
}

void kg_add_stem(kg_buf *stem, kg_str path) {
    for (kg_str rest = kg_file_stem(path); rest.len;) {
        size_t len = 0;
        while (len < rest.len && !is_separator(rest.data[len]))
            len++;
        if (!kg_names_a_table(kg_str_slice(rest, 0, len)))
            kg_buf_printf(stem, "%.*s_", (int)len, rest.data);
        rest = kg_str_slice(rest, len + 1, rest.len);
    }
}

void kg_add_name_pattern(kg_buf *pattern, kg_str path) {
    kg_str name = kg_unpacked_name(path);
    for (size_t i = 0; i < name.len; i++)
        if (!kg_is_digit(name.data[i]))
            kg_buf_char(pattern, name.data[i]);
}

int64_t kg_rank_in_name(kg_str name) {
    static const size_t word = sizeof "rank" - 1;
    for (size_t at = 0; at + word < name.len; at++) {
        if ((at && kg_is_alpha(name.data[at - 1])) ||
            !kg_str_is_any_case(kg_str_slice(name, at, at + word), "rank"))
            continue;
        int64_t rank =
            leading_id(kg_str_slice(name, at + word + is_separator(name.data[at + word]), name.len));
        if (rank != KG_UNKNOWN)
            return rank;
    }
    /* SGLang's tensor-parallel rank is the job's, unless a pipeline divides it further. */
    size_t tensor_rank = kg_str_has(name, "-PP-") ? KG_NOT_FOUND : kg_str_find(name, "-TP-");
    return tensor_rank == KG_NOT_FOUND
               ? KG_UNKNOWN
               : leading_id(kg_str_slice(name, tensor_rank + strlen("-TP-"), name.len));
}

int64_t kg_process_in_name(const kg_origin *origin) {
    const kg_input_format *format = kg_format_named(origin->format);
    kg_str name = kg_file_name(origin->path);
    if (!format->per_process)
        return KG_UNKNOWN;
    if (format->process_ends_name)
        return kg_last_number_in_name(origin->path);
    bool after_prefix = format->process_prefix && kg_str_take_prefix(&name, format->process_prefix);
    kg_str rest = name;
    kg_str_take_digits(&rest);
    return kg_str_starts(rest, "_") || after_prefix ? leading_id(name) : KG_UNKNOWN;
}

int64_t kg_last_number_in_name(kg_str path) {
    kg_str name = kg_file_stem(path), digits = kg_str_take_last_digits(&name);
    return kg_str_ends(name, "-") || kg_str_ends(name, ".") ? leading_id(digits) : KG_UNKNOWN;
}

bool kg_names_a_counter_pass(kg_str name) {
    return (kg_str_take_prefix(&name, "pmc_") || kg_str_take_prefix(&name, "pass_")) && is_all_digits(name);
}

bool kg_names_a_repeat(kg_str name) {
    static const char words[] =
        "attempt|base|baseline|candidate|exp|first|iter|iteration|new|old|out|output|"
        "pass|pmc|prof|profile|rep|repeat|run|sample|second|test|third|trace|trial|try";
    char word[16];
    size_t len = 0;
    for (; len < KG_MIN(name.len, sizeof word) && kg_is_alpha(name.data[len]); len++)
        word[len] = kg_lower(name.data[len]);
    kg_str rest = kg_str_slice(name, len, name.len);
    if (!len || (len == 1 && (!rest.len || (word[0] == 'r' && is_all_digits(rest)))))
        return true;
    return kg_is_one_of((kg_str){word, len}, words);
}

bool kg_is_one_recording(const char *folder) {
    kg_arena arena = {0};
    kg_strs entries = {0};
    kg_error unlisted;
    const kg_folder_layout *layout =
        kg_list_folder(folder, &arena, &entries, &unlisted) ? NULL : kg_layout_of_folder(&entries);
    KG_FREE(entries);
    kg_arena_free(&arena);
    return layout && layout->one_run;
}
