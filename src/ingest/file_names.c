#include "ingest/file_names.h"

#include "base/number.h"
#include "io/folder.h"
#include "model/origin.h"

enum { MOST_ID_DIGITS = 7 /* Linux process ids end at 4194304 */ };

static bool is_separator(char c) {
    return c == '_' || c == '.' || c == '-';
}

static bool is_letter(char c) {
    return kg_lower(c) >= 'a' && kg_lower(c) <= 'z';
}

static size_t leading_digits(kg_str text) {
    size_t count = 0;
    while (count < text.len && kg_is_digit(text.data[count]))
        count++;
    return count;
}

static int64_t leading_id(kg_str text) {
    uint64_t id = 0;
    size_t digits = leading_digits(text);
    return digits <= MOST_ID_DIGITS && kg_parse_unsigned(kg_str_slice(text, 0, digits), &id) ? (int64_t)id
                                                                                             : KG_UNKNOWN;
}

static bool take_any_suffix(kg_str *name, const char *const *suffixes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t len = strlen(suffixes[i]);
        if (name->len > len &&
            kg_str_is_any_case(kg_str_slice(*name, name->len - len, name->len), suffixes[i])) {
            name->len -= len;
            return true;
        }
    }
    return false;
}

kg_str kg_folder_of(kg_str path) {
    size_t len = path.len - kg_file_name(path).len;
    return kg_str_slice(path, 0, len ? len - 1 : 0);
}

kg_str kg_unpacked_name(kg_str path) {
    static const char *const packed[] = {".gz", ".zst", ".zstd"};
    kg_str name = kg_file_name(path);
    take_any_suffix(&name, packed, KG_COUNT(packed));
    return name;
}

static kg_str without_extension(kg_str path) {
    static const char *const extensions[] = {
        ".csv",     ".json",    ".txt",   ".db",        ".sqlite", ".sqlite3",
        ".rpd",     ".pftrace", ".proto", ".nsys-rep",  ".qdrep",  ".qdstrm",
        ".ncu-rep", ".nvvp",    ".prof",  ".xplane.pb", ".data",   ".tsv",
    };
    kg_str name = kg_unpacked_name(path);
    take_any_suffix(&name, extensions, KG_COUNT(extensions));
    return name;
}

/* The words by which rocprof and nsys name the kind of table, in any of their versions. */
static bool names_a_table(kg_str word) {
    static const char *const words[] = {
        "agent",         "allocation", "api",        "async",      "collection",
        "copy",          "counter",    "cuda",       "cudaapisum", "cudaapitrace",
        "domain",        "exec",       "gpu",        "gpukernsum", "gpumemsizesum",
        "gpumemtimesum", "gpusum",     "gputrace",   "hcc",        "hip",
        "hsa",           "info",       "kern",       "kernel",     "kernexecsum",
        "kfd",           "marker",     "mem",        "memory",     "nvtx",
        "nvtxppsum",     "nvtxsum",    "ops",        "osrt",       "osrtsum",
        "proj",          "pushpop",    "rccl",       "results",    "rocdecode",
        "rocjpeg",       "roctx",      "scratch",    "size",       "startend",
        "stats",         "sum",        "summary",    "sysinfo",    "time",
        "trace",         "gb",         "openaccsum",
    };
    for (size_t i = 0; i < KG_COUNT(words); i++)
        if (kg_str_is(word, words[i]))
            return true;
    return false;
}

void kg_add_stem(kg_buf *stem, kg_str path) {
    for (kg_str rest = without_extension(path); rest.len;) {
        size_t len = 0;
        while (len < rest.len && !is_separator(rest.data[len]))
            len++;
        if (!names_a_table(kg_str_slice(rest, 0, len)))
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
        if ((at && is_letter(name.data[at - 1])) ||
            !kg_str_is_any_case(kg_str_slice(name, at, at + word), "rank"))
            continue;
        int64_t rank =
            leading_id(kg_str_slice(name, at + word + is_separator(name.data[at + word]), name.len));
        if (rank != KG_UNKNOWN)
            return rank;
    }
    return KG_UNKNOWN;
}

int64_t kg_process_in_name(kg_str path) {
    kg_str name = kg_file_name(path);
    if (kg_str_starts(name, "perfetto-trace-"))
        return kg_last_number_in_name(path);
    kg_str_take_prefix(&name, "results_");
    kg_str rest = kg_str_slice(name, leading_digits(name), name.len);
    return kg_str_starts(rest, "_") || kg_str_starts(kg_file_name(path), "results_") ? leading_id(name)
                                                                                     : KG_UNKNOWN;
}

int64_t kg_last_number_in_name(kg_str path) {
    kg_str name = without_extension(path);
    size_t begin = name.len;
    while (begin && kg_is_digit(name.data[begin - 1]))
        begin--;
    return begin && is_separator(name.data[begin - 1]) && name.data[begin - 1] != '_'
               ? leading_id(kg_str_slice(name, begin, name.len))
               : KG_UNKNOWN;
}

bool kg_names_a_counter_pass(kg_str name) {
    return (kg_str_take_prefix(&name, "pmc_") || kg_str_take_prefix(&name, "pass_")) && name.len &&
           leading_digits(name) == name.len;
}

bool kg_names_a_repeat(kg_str name) {
    static const char *const words[] = {
        "run",  "rep",      "repeat",    "trial", "try",     "iter",  "iteration", "attempt", "pass",
        "pmc",  "out",      "output",    "prof",  "profile", "trace", "sample",    "test",    "exp",
        "base", "baseline", "candidate", "new",   "old",     "first", "second",    "third"};
    size_t letters = 0;
    while (letters < name.len && is_letter(name.data[letters]))
        letters++;
    if (!letters || name.len == 1 ||
        (kg_lower(name.data[0]) == 'r' && leading_digits(kg_str_slice(name, 1, name.len)) == name.len - 1))
        return true;
    for (size_t i = 0; i < KG_COUNT(words); i++)
        if (kg_str_is_any_case(kg_str_slice(name, 0, letters), words[i]))
            return true;
    return false;
}
