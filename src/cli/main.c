#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "base/spelling.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/options.h"
#include "io/folder.h"
#include "io/interrupt.h"

typedef struct {
    char **argv;
    int exit_code;
    const kg_invocation *running; /* changed only while interrupts are held */
} program;

/* The overview when `command` is NULL. */
static kg_status print_help(const kg_command *command, kg_error *err) {
    kg_buf text = {0};
    if (command)
        kg_write_help(&text, command, kg_console_width());
    else
        kg_write_overview(&text, kg_console_width());
    kg_status status = kg_print(kg_buf_str(&text), err);
    kg_buf_free(&text);
    return status;
}

static kg_status find_command(const char *name, const kg_command **command, kg_error *err) {
    *command = kg_find_command(name);
    if (*command)
        return KG_OK;
    kg_spelling nearest = {.word = kg_str_of(name)};
    for (const kg_command *const *each = kg_commands(); *each; each++)
        kg_spelling_offer(&nearest, (*each)->name);
    kg_spelling_offer(&nearest, "--help");
    kg_spelling_offer(&nearest, "--version");
    char fix[128] = "'kerngate --help' lists the commands";
    if (nearest.best)
        snprintf(fix, sizeof fix, "did you mean '%s'?", nearest.best);
    return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, fix, "unknown command '%s'", name);
}

static kg_status refuse_running(void *context, kg_error *err) {
    const kg_invocation *call = context;
    call->command->refuse(call->arguments, &call->operands, err);
    return KG_OK;
}

/* On the interrupt's own thread, while the command is stuck or held. */
static int report_interrupt(void *context, int signal_number) {
    const kg_invocation *call = ((const program *)context)->running;
    const char *name = signal_number == SIGINT    ? "SIGINT"
                       : signal_number == SIGTERM ? "SIGTERM"
                       : signal_number == SIGHUP  ? "SIGHUP"
                                                  : "SIGQUIT";
    kg_error err;
    if (kg_lost_file())
        kg_error_set(&err, KG_ERR_UNREADABLE, kg_lost_file(), KG_NOWHERE,
                     "wait until the profiler has finished writing it",
                     "it shrank, or its disk failed, while it was read");
    else
        kg_error_set(&err, KG_ERR_COMMAND, NULL, KG_NOWHERE, "run it again, and let it finish",
                     "interrupted by %s", name);
    kg_say_error(&err);
    if (call && call->command->refuse)
        kg_guarded(refuse_running, (void *)call, &err);
    fflush(stdout);
    return KG_EXIT_ERROR;
}

static kg_status run_command(program *self, const kg_command *command, char **words, kg_error *err) {
    kg_invocation call;
    kg_parse_options(command, words, &call, err);
    kg_hold_interrupts();
    self->running = &call;
    kg_allow_interrupts();
    if (call.wants_help)
        err->code = print_help(command, err);
    else
        self->exit_code = kg_invoke(&call, err);
    kg_hold_interrupts(); /* for good: the reports are written, and the exit code must agree with them */
    self->running = NULL;
    kg_invocation_free(&call);
    return err->code;
}

static kg_status dispatch(void *context, kg_error *err) {
    program *self = context;
    const kg_command *command = kg_find_command("popcorn");
    if (kg_str_is(kg_file_name(kg_str_of(self->argv[0])), command->name))
        return run_command(self, command, self->argv + 1, err);
    if (!self->argv[0] || !self->argv[1])
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "try 'kerngate check BASELINE CANDIDATE'; 'kerngate --help' lists the commands",
                       "no command given");
    kg_str first = kg_str_of(self->argv[1]);
    if (kg_str_is(first, "--version") || kg_str_is(first, "-V") || kg_str_is(first, "version"))
        return kg_print(KG_STR("kerngate " KG_VERSION "\n"), err);
    if (kg_str_is(first, "--help") || kg_str_is(first, "-h") || kg_str_is(first, "help")) {
        command = NULL;
        if (self->argv[2])
            KG_TRY(find_command(self->argv[2], &command, err));
        return print_help(command, err);
    }
    KG_TRY(find_command(self->argv[1], &command, err));
    return run_command(self, command, self->argv + 2, err);
}

/* The locale is never set, so numbers have a decimal point wherever the program runs. */
int main(int argc, char **argv) {
    (void)argc;
    /* A closed pipe or a file size limit then shows as a failed write, which is exit 2. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    static program self;
    self.argv = argv;
    kg_catch_interrupts(report_interrupt, &self);
    kg_error err = {0};
    kg_status status = kg_guarded(dispatch, &self, &err);
    kg_clear_progress();
    if (!status && (fflush(stdout) || ferror(stdout)))
        status = kg_fail(&err, KG_ERR_OUTPUT, "standard output", KG_NOWHERE,
                         "check the pipe or the disk that takes it", "cannot write: %s", strerror(errno));
    if (!status)
        return self.exit_code;
    kg_say_error(&err);
    return self.exit_code ? self.exit_code : KG_EXIT_ERROR;
}
