#include "cli/user_commands.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/shell_word.h"
#include "io/folder.h"
#include "io/output.h"
#include "io/process.h"

enum { MOST_DEPTH = 16 };

static kg_status fail_command(const kg_user_command *command, const char *how, const char *fix,
                              const kg_process_end *end, kg_error *err) {
    kg_str said = kg_str_trim(kg_str_of(end->tail));
    return kg_fail(err, KG_ERR_COMMAND, NULL, KG_NOWHERE, fix, "%s %s %s%s%.*s", command->name, how,
                   command->when, said.len ? "; its output ends: " : "", KG_FMT(said));
}

static kg_status run_line(const kg_user_command *command, const char *out, kg_process_end *end,
                          kg_error *err) {
    kg_buf line = {0};
    if (command->directory) {
        kg_buf_lit(&line, "cd ");
        kg_add_shell_word(&line, kg_str_of(command->directory));
        kg_buf_lit(&line, " || exit; ");
    }
    if (out)
        kg_fill_in_path(&line, kg_str_of(command->line), kg_str_of(out));
    else
        kg_buf_printf(&line, "%s", command->line);
    const char *argv[] = {"/bin/sh", "-c", line.data, NULL};
    kg_process process = {argv, .timeout_seconds = command->timeout_seconds, .own_group = true,
                          .environment = command->environment, .log_path = command->log};
    kg_status status = kg_process_run(&process, end, err);
    kg_buf_free(&line);
    KG_TRY(status);
    char how[64];
    if (end->timed_out) {
        snprintf(how, sizeof how, "timed out after %g s", command->timeout_seconds);
        return fail_command(command, how, "shorten the benchmark, or raise --timeout", end, err);
    }
    snprintf(how, sizeof how, "failed with exit code %d", end->exit_code);
    char fix[sizeof err->fix] = "make the command work by itself first";
    if (command->log)
        snprintf(fix, sizeof fix, "read its whole output, in %s", command->log);
    return end->exit_code ? fail_command(command, how, fix, end, err) : KG_OK;
}

kg_status kg_run_user_command(const kg_user_command *command, kg_error *err) {
    kg_process_end end;
    return run_line(command, NULL, &end, err);
}

/* The command has ended, so reading a pipe or a device would wait for ever. */
static bool holds_only_files(const kg_strs *paths, kg_arena *arena, int depth) {
    bool only_files = true;
    KG_EACH (path, *paths) {
        struct stat info;
        if (!only_files || stat(path->data, &info) != 0 || S_ISREG(info.st_mode))
            continue;
        kg_strs inner = {0};
        kg_error unlisted; /* the reader says so */
        only_files = S_ISDIR(info.st_mode) &&
                     (depth == MOST_DEPTH || kg_list_folder(path->data, arena, &inner, &unlisted) ||
                      holds_only_files(&inner, arena, depth + 1));
        KG_FREE(inner);
    }
    return only_files;
}

kg_status kg_record_to(const kg_user_command *command, const char *folder, kg_arena *arena, kg_str *recording,
                       kg_error *err) {
    KG_TRY(kg_make_folder(folder, err));
    KG_TRY(kg_absolute_path(folder, arena, &folder, err)); /* a command may change its directory */
    kg_process_end end;
    KG_TRY(run_line(command, kg_arena_printf(arena, "%s/recording", folder), &end, err));
    kg_strs written = {0};
    kg_status status = kg_list_folder(folder, arena, &written, err);
    if (!status && !written.count)
        status = fail_command(command, "wrote nothing", "have the profiler write to " KG_OUT_MARK, &end, err);
    if (!status && !holds_only_files(&written, arena, 0))
        status = fail_command(command, "left a pipe or a device at " KG_OUT_MARK,
                              "have the profiler write an ordinary file there", &end, err);
    *recording = written.count == 1 ? written.items[0] : kg_str_of(folder);
    KG_FREE(written);
    return status;
}
