#include "report/document.h"

#include "base/quantity.h"

static kg_block *add_empty(kg_document *document, kg_block_type type) {
    kg_block *block = KG_ARENA_NEW(&document->arena, kg_block, 1);
    block->type = type;
    KG_PUSH(document->blocks, block);
    return block;
}

kg_block *kg_add_block(kg_document *document, kg_block_type type, const char *format, ...) {
    kg_block *block = add_empty(document, type);
    va_list args;
    va_start(args, format);
    block->text = kg_str_of(kg_arena_vprintf(&document->arena, format, args));
    va_end(args);
    return block;
}

kg_block *kg_add_list(kg_document *document) {
    return add_empty(document, KG_BLOCK_LIST);
}

void kg_add_item(kg_document *document, kg_block *list, const char *format, ...) {
    va_list args;
    va_start(args, format);
    KG_PUSH(list->items, kg_str_of(kg_arena_vprintf(&document->arena, format, args)));
    va_end(args);
}

kg_table *kg_add_table(kg_document *document, const char *name, kg_field_type unit,
                       const kg_column *columns) {
    kg_table *table = &add_empty(document, KG_BLOCK_TABLE)->table;
    *table = (kg_table){.name = name, .unit = unit, .shown = SIZE_MAX};
    kg_table_add_columns(table, columns);
    return table;
}

bool kg_is_user_note(const kg_note *note) {
    return strcmp(note->code, KG_USER_NOTE) == 0;
}

void kg_add_warnings(kg_document *document, const kg_notes *warnings) {
    kg_block *list = NULL;
    KG_EACH (warning, *warnings) {
        if (kg_is_user_note(warning))
            continue;
        if (!list) {
            kg_add_block(document, KG_BLOCK_SECTION, "Warnings")->tone = KG_TONE_DOUBT;
            list = kg_add_list(document);
        }
        kg_add_item(document, list, "%s", warning->message);
    }
}

void kg_document_free(kg_document *document) {
    KG_EACH (block, document->blocks) {
        KG_FREE((*block)->items);
        kg_table_free(&(*block)->table);
    }
    KG_FREE(document->blocks);
    kg_arena_free(&document->arena);
}

const char *kg_counted(kg_arena *arena, uint64_t count, const char *noun) {
    kg_str stem = kg_str_of(noun);
    if (count != 1 && kg_str_take_suffix(&stem, "y"))
        return kg_arena_printf(arena, "%s %.*sies", kg_show_count(count).text, KG_FMT(stem));
    bool takes_es = kg_str_ends(stem, "ch");
    return kg_arena_printf(arena, "%s %s%s", kg_show_count(count).text, noun,
                           count == 1 ? ""
                           : takes_es ? "es"
                                      : "s");
}

const char *kg_capitalised(kg_arena *arena, const char *text) {
    bool is_lower = text[0] >= 'a' && text[0] <= 'z';
    return is_lower ? kg_arena_printf(arena, "%c%s", text[0] - 'a' + 'A', text + 1) : text;
}
