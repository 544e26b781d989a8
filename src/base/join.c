#include "base/join.h"

#include "base/buffer.h"

kg_str kg_join_texts(kg_arena *arena, const kg_strs *texts, const char *separator) {
    kg_buf joined = {0};
    KG_EACH (text, *texts) {
        if (text != texts->items)
            kg_buf_add(&joined, kg_str_of(separator));
        kg_buf_add(&joined, *text);
    }
    kg_str kept = kg_arena_copy(arena, kg_buf_str(&joined));
    kg_buf_free(&joined);
    return kept;
}
