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

bool kg_demangle(kg_str mangled, kg_buf *out) {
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
