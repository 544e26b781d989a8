#include "cli/command.h"

#define KG_ENTRY(name) extern const kg_command kg_command_##name;
#include "commands.inc"
#undef KG_ENTRY

static const kg_command *table[] = {
#define KG_ENTRY(name) &kg_command_##name,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
    NULL};

static int by_order(const void *left, const void *right) {
    const kg_command *a = *(const kg_command *const *)left, *b = *(const kg_command *const *)right;
    return a->order != b->order ? KG_ORDER(a->order, b->order) : strcmp(a->name, b->name);
}

const kg_command *const *kg_commands(void) {
    kg_sort(table, KG_COUNT(table) - 1, sizeof table[0], by_order);
    return table;
}

const kg_command *kg_find_command(const char *name) {
    for (const kg_command *const *each = table; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}
