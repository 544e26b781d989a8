#include "match/names.h"

#include "base/number.h"
#include "match/demangle.h"
#include "match/words.h"
#include "model/device_code.h"

/* __cxa_demangle drops all that follows the first, and with it the file. The second gets through. */
#define ANONYMOUS "_GLOBAL__N__"
#define DISGUISED "_GLOBAL__n__"
#define NO_BREAK_SPACE "\xC2\xA0"

/* unitrace's "[SIMD32 {2; 1; 1} {256; 1; 1}]" and "[4096 bytes]" describe one launch. */
static kg_str without_launch_mark(kg_str name) {
    size_t open = kg_last_brackets(name, '[', ']');
    if (!open || open == KG_NOT_FOUND)
        return name;
    kg_str mark = kg_after(name, open + 1);
    bool is_mark =
        kg_str_starts(mark, "SIMD") || (kg_str_take_digits(&mark).len && kg_str_is(mark, " bytes]"));
    return is_mark ? kg_str_trim(kg_str_slice(name, 0, open)) : name;
}

static kg_str without_descriptor_mark(kg_str name) {
    kg_str rest = name;
    bool marked = kg_str_take_suffix(&rest, " [clone .kd]") || kg_str_take_suffix(&rest, " (.kd)") ||
                  kg_str_take_suffix(&rest, ".kd");
    return marked && rest.len ? rest : name;
}

/* For separate compilation, nvcc starts a static function's name with "__nv_static_", a length, and that much
 * of an id that changes with the file's path and content. */
static kg_str without_module_id(kg_str name) {
    kg_str rest = name;
    uint64_t length = 0;
    if (!kg_str_take_prefix(&rest, "__nv_static_") || !kg_parse_unsigned(kg_str_split(&rest, '_'), &length) ||
        length >= rest.len)
        return name;
    rest = kg_after(rest, length);
    return kg_str_take_prefix(&rest, "_") && rest.len ? rest : name;
}

static bool demangle_keeping_files(kg_str name, kg_buf *out) {
    if (!kg_str_starts(name, "_Z"))
        return false;
    kg_buf copy = {0};
    kg_buf_add(&copy, name);
    for (char *at = copy.data; (at = strstr(at, ANONYMOUS));)
        *strchr(at, 'N') = 'n';
    bool demangled = kg_demangle(kg_buf_str(&copy), out);
    kg_buf_free(&copy);
    return demangled;
}

/* The source file in nvcc's "485385bc_7_Sort_cu_71e06f4e" or "9_tmpxft_0694_0000_15_Sort_cpp1_ii_f834". */
static kg_str file_stem(kg_str tag) {
    for (kg_str rest = tag; rest.len; tag = rest) {
        kg_str word = kg_str_split(&rest, '_');
        size_t hex = 0;
        while (hex < word.len && word.data[hex] && strchr("0123456789abcdef", word.data[hex]))
            hex++;
        bool is_id = hex == word.len && (word.len == 8 || (word.len && kg_is_digit(word.data[0])));
        if (!is_id && !kg_str_is(word, "tmpxft"))
            break;
    }
    size_t end = KG_MIN(kg_str_find(tag, "_compute_"), kg_str_find(tag, "_cpp1_ii"));
    size_t extension = kg_str_find(tag, "_cu_");
    return kg_str_slice(tag, 0, extension != KG_NOT_FOUND ? extension : end);
}

/* The hashes in an anonymous namespace change with every build. Only the file tells kernels apart. */
static void add_with_plain_namespaces(kg_buf *out, kg_str name) {
    for (size_t at; (at = kg_str_find(name, "_GLOBAL__")) != KG_NOT_FOUND;) {
        kg_buf_add(out, kg_str_slice(name, 0, at));
        name = kg_after(name, at);
        kg_str tag = kg_take_identifier(&name), word = tag;
        if (kg_str_starts(name, "::") &&
            (kg_str_take_prefix(&tag, ANONYMOUS) || kg_str_take_prefix(&tag, DISGUISED)))
            kg_buf_printf(out, "(anonymous namespace in %.*s)", KG_FMT(file_stem(tag)));
        else
            kg_buf_add(out, word);
    }
    kg_buf_add(out, name);
}

/* Rust writes punctuation as letters between dollar signs. */
static void add_unescaped_rust(kg_buf *out, kg_str name) {
    static const char *const escapes[][2] = {
        {"_$LT$", "<"}, {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},  {"$RF$", "&"},
        {"$BP$", "*"},  {"$C$", ","},   {"..", "::"},   {"$u20$", " "}, {"$u27$", "'"}, {"$u2b$", "+"},
        {"$u3b$", ";"}, {"$u5b$", "["}, {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"},
    };
    while (name.len) {
        size_t i = 0;
        while (i < KG_COUNT(escapes) && !kg_str_take_prefix(&name, escapes[i][0]))
            i++;
        if (i < KG_COUNT(escapes)) {
            kg_buf_add(out, kg_str_of(escapes[i][1]));
        } else {
            kg_buf_char(out, name.data[0]);
            name = kg_after(name, 1);
        }
    }
}

/* A table that went through a web page or a spreadsheet can have no-break spaces. */
static kg_str with_plain_spaces(kg_str name, kg_buf *room) {
    for (size_t at; (at = kg_str_find(name, NO_BREAK_SPACE)) != KG_NOT_FOUND;) {
        kg_buf_add(room, kg_str_slice(name, 0, at));
        kg_buf_char(room, ' ');
        name = kg_after(name, at + strlen(NO_BREAK_SPACE));
    }
    if (!room->len)
        return name;
    kg_buf_add(room, name);
    return kg_buf_str(room);
}

kg_str kg_clean_name(kg_arena *arena, kg_str raw) {
    kg_buf spaced = {0}, demangled = {0}, plain = {0};
    kg_str arch = kg_take_arch_tag(&raw);
    kg_str name = kg_without_place(raw), place = kg_after(raw, name.len);
    name = without_descriptor_mark(without_launch_mark(kg_str_trim(with_plain_spaces(name, &spaced))));
    name = without_module_id(name);
    if (demangle_keeping_files(name, &demangled))
        name = kg_buf_str(&demangled);
    kg_str_take_prefix(&name, "typeinfo name for "); /* SYCL names a kernel by a type */
    kg_str unhashed = name;
    if (kg_take_rust_hash(&unhashed))
        add_unescaped_rust(&plain, name);
    else
        add_with_plain_namespaces(&plain, name);
    if (arch.len)
        kg_buf_printf(&plain, " [%.*s]", KG_FMT(arch));
    kg_buf_add(&plain, place);
    kg_str clean = kg_arena_copy(arena, kg_buf_str(&plain));
    kg_buf_free(&spaced);
    kg_buf_free(&demangled);
    kg_buf_free(&plain);
    return clean;
}
