#include "match/names.h"

#include "base/buffer.h"
#include "base/memory.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): its header, cxxabi.h, is C++ */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

kg_str kg_clean_name(kg_arena *arena, kg_str raw) {
    kg_str name = kg_str_trim(raw);
    (void)(kg_str_take_suffix(&name, " [clone .kd]") || kg_str_take_suffix(&name, " (.kd)") ||
           kg_str_take_suffix(&name, ".kd"));
    name = kg_arena_copy(arena, name);
    char *text = kg_str_starts(name, "_Z") ? __cxa_demangle(name.data, NULL, NULL, NULL) : NULL;
    if (text)
        name = kg_arena_copy(arena, kg_str_of(text));
    free(text);
    return name;
}

void kg_shorten_names(kg_arena *arena, const kg_str *names, size_t count, size_t width, kg_str *shortened) {
    for (size_t i = 0; i < count; i++)
        shortened[i] = kg_arena_copy(arena, kg_str_slice(names[i], 0, width));
}
