/* A mangled name refers back to its own parts, so 300 bytes can stand for a terabyte, and __cxa_demangle
 * cannot be stopped. A name with many references is therefore tried with only the first few in place, then
 * with more, for as long as the result is sure to stay small. */
#include "match/demangle.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): its header, cxxabi.h, is C++ */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

enum {
    LONGEST_MANGLED = 4096,
    LARGEST_TRIAL = 64 * KG_MAX_NAME_BYTES,
    LARGEST_PACK = 64,
    MOST_PARAMETER_GROWTH = 1 << 16
};

/* The length of a reference such as S_, S4_ or T0_ at the start of the text, or 0. */
static size_t reference_length(const char *text, char letter) {
    if (*text != letter)
        return 0;
    size_t digits = strspn(text + 1, letter == 'S' ? "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" : "0123456789");
    return text[1 + digits] == '_' ? digits + 2 : 0;
}

/* Template parameters multiply only from one enclosing function (Z) to the next. */
static double parameter_growth(const char *name) {
    double parameters = 0, functions = 0;
    for (const char *at = name; *at; at++) {
        parameters += reference_length(at, 'T') > 0;
        functions += *at == 'Z';
    }
    functions = fmin(functions, parameters);
    return parameters > 0 ? pow(1 + parameters / functions, functions) : 1;
}

/* The most that the construct at `text` can multiply the result by. Sets *length to its own. */
static double growth_at(const char *text, size_t *length) {
    *length = reference_length(text, 'S');
    if (*length > 2)
        return 2;
    bool expands_pack = (text[0] == 'D' || text[0] == 's') && text[1] == 'p';
    *length = expands_pack ? 2 : 1;
    return expands_pack ? LARGEST_PACK : 1;
}

/* Swaps each construct that multiplies for one of the same length and grammar that does not. */
static void disarm(char *name) {
    for (size_t length = 0; *name; name += length) {
        if (growth_at(name, &length) == 1)
            continue;
        if (*name == 'S')
            memset(name + 1, '0', length - 2);
        else
            memcpy(name, *name == 'D' ? "VK" : "ng", length);
    }
}

static char *demangle_in_steps(const char *name, size_t name_length, char *trial) {
    double size = (double)name_length * parameter_growth(name);
    for (size_t armed = 0, length = 0;;) {
        for (; name[armed]; armed += length) {
            double growth = growth_at(name + armed, &length);
            if (growth > 1 && size * growth > LARGEST_TRIAL)
                break;
            size *= growth;
        }
        memcpy(trial, name, name_length + 1);
        disarm(trial + armed);
        char *text = __cxa_demangle(trial, NULL, NULL, NULL);
        size = text ? (double)strlen(text) : INFINITY;
        if (size <= KG_MAX_NAME_BYTES && !name[armed])
            return text;
        free(text);
        if (size > KG_MAX_NAME_BYTES)
            return NULL;
    }
}

static bool demangle(kg_str mangled, kg_buf *out) {
    if (!kg_str_starts(mangled, "_Z") || mangled.len >= LONGEST_MANGLED ||
        memchr(mangled.data, 0, mangled.len))
        return false;
    char name[LONGEST_MANGLED], trial[LONGEST_MANGLED];
    memcpy(name, mangled.data, mangled.len);
    name[mangled.len] = '\0';
    if (parameter_growth(name) > MOST_PARAMETER_GROWTH)
        return false;
    char *text = demangle_in_steps(name, mangled.len, trial);
    if (!text)
        return false;
    kg_buf_add(out, kg_str_of(text));
    free(text);
    return true;
}

static void replace(kg_buf *text, const char *word, const char *by) {
    kg_buf changed = {0};
    kg_str rest = kg_buf_str(text);
    for (size_t at; (at = kg_str_find(rest, word)) != KG_NOT_FOUND;) {
        kg_buf_printf(&changed, "%.*s%s", (int)at, rest.data, by);
        rest = kg_str_slice(rest, at + strlen(word), rest.len);
    }
    kg_buf_add(&changed, rest);
    kg_buf_free(text);
    *text = changed;
}

/* Clang declares a parameter, as Tn and its type, before some arguments. Without the Tn that type is one more
 * argument. Parameters are then misnumbered, so each later one becomes a type named T. */
static void drop_declarations(kg_buf *name) {
    kg_buf changed = {0};
    bool declared = false;
    for (const char *at = name->data; *at;) {
        size_t parameter = declared ? reference_length(at, 'T') : 0;
        if (at[0] == 'T' && at[1] == 'n') {
            declared = true;
            at += 2;
        } else {
            kg_buf_add(&changed, parameter ? KG_STR("u1T") : (kg_str){at, 1});
            at += KG_MAX(parameter, 1);
        }
    }
    kg_buf_free(name);
    *name = changed;
}

/* Recent compilers write what the C++ library's demangler may not know. Half-precision types go through it as
 * decimal types, which no kernel uses. */
bool kg_demangle(kg_str mangled, kg_buf *out) {
    static const char *const types[][4] = {{"DF16b", "Df", "decimal32", "__bf16"},
                                           {"DF16_", "Dd", "decimal64", "_Float16"}};
    if (!kg_str_starts(mangled, "_Z") || mangled.len >= LONGEST_MANGLED ||
        memchr(mangled.data, 0, mangled.len))
        return false;
    kg_buf name = {0}, text = {0};
    kg_buf_add(&name, mangled);
    for (size_t i = 0; i < KG_COUNT(types); i++)
        replace(&name, types[i][0], types[i][1]);
    bool done = demangle(kg_buf_str(&name), &text);
    if (!done && kg_str_has(mangled, "Tn")) {
        drop_declarations(&name);
        done = demangle(kg_buf_str(&name), &text);
    }
    for (size_t i = 0; done && i < KG_COUNT(types); i++)
        if (kg_str_has(mangled, types[i][0]))
            replace(&text, types[i][2], types[i][3]);
    kg_buf_add(out, kg_buf_str(&text));
    kg_buf_free(&name);
    kg_buf_free(&text);
    return done;
}
