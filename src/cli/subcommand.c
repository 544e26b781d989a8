#include "cli/subcommand.h"

#include "cli/options.h"

void kg_words_add(kg_words *words, const char *const *more) {
    for (; *more; more++)
        KG_PUSH(*words, *more);
}

void kg_words_add_all(kg_words *words, const kg_strs *more) {
    KG_EACH (word, *more)
        KG_PUSH(*words, word->data);
}

void kg_words_add_option(kg_words *words, kg_arena *arena, const char *name, const char *value) {
    if (value)
        KG_PUSH(*words, kg_arena_printf(arena, "--%s=%s", name, value));
}

int kg_run_words(kg_words *words, kg_error *err) {
    KG_PUSH(*words, NULL);
    const kg_command *command = kg_find_command(words->items[0]);
    int exit_code = KG_EXIT_ERROR;
    if (command) {
        kg_invocation call;
        if (!kg_parse_options(command, (char *const *)words->items + 1, &call, err))
            exit_code = command->run(call.arguments, &call.operands, err);
        else if (command->refuse)
            command->refuse(call.arguments, &call.operands, err);
        kg_invocation_free(&call);
    } else {
        kg_error_set(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "install a newer kerngate", "unknown command '%s'",
                     words->items[0]);
    }
    KG_FREE(*words);
    return err->code && !exit_code ? KG_EXIT_ERROR : exit_code;
}
