#include "io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/memory.h"
#include "io/folder.h"
#include "io/interrupt.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc's headers declare it */

enum { OUTPUT, MESSAGES, PIPES };
enum { POLL_MS = 20, CHUNK = 64 << 10, SIGNAL_EXIT = 128 };

typedef struct {
    const kg_process *process;
    kg_process_end *end;
    pid_t pid;
    struct pollfd pipes[PIPES];
    FILE *log;
} child;

bool kg_program_exists(const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0;
    kg_arena arena = {0};
    bool found = false;
    for (kg_str rest = kg_str_of(getenv("PATH")); rest.len && !found;) {
        kg_str folder = kg_str_split(&rest, ':');
        const char *path = kg_arena_printf(&arena, "%.*s/%s", KG_FMT(folder), name);
        found = access(path, X_OK) == 0 && !kg_is_folder(path);
    }
    kg_arena_free(&arena);
    return found;
}

double kg_steady_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A program without one can still ask the terminal for a password. */
static bool has_own_group(const kg_process *process) {
    return process->own_group || process->timeout_seconds > 0;
}

static pid_t target_of(const child *self) {
    return has_own_group(self->process) ? -self->pid : self->pid;
}

static bool is_replaced(const char *variable, const char *const *added) {
    for (; added && *added; added++)
        if (strncmp(variable, *added, strcspn(*added, "=") + 1) == 0)
            return true;
    return false;
}

/* Release it with free(). */
static const char **environment_with(const char *const *added) {
    KG_VEC(const char *) all = {0};
    for (char **variable = environ; variable && *variable; variable++)
        if (!is_replaced(*variable, added))
            KG_PUSH(all, *variable);
    for (; added && *added; added++)
        KG_PUSH(all, *added);
    KG_PUSH(all, NULL);
    return all.items;
}

static int spawn(child *self, const int writing_ends[PIPES]) {
    const kg_process *process = self->process;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes))
        kg_out_of_memory();
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (process->output_path)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process->output_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0666);
    else
        posix_spawn_file_actions_adddup2(&actions, writing_ends[process->output ? OUTPUT : MESSAGES],
                                         STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, writing_ends[MESSAGES], STDERR_FILENO);
    sigset_t none, ignored_here;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                  (has_own_group(process) ? POSIX_SPAWN_SETPGROUP : 0)));
    const char **environment = environment_with(process->environment);
    kg_hold_interrupts();
    int cause = posix_spawnp(&self->pid, process->argv[0], &actions, &attributes,
                             (char *const *)process->argv, (char *const *)environment);
    if (!cause)
        kg_stop_on_interrupt(target_of(self));
    kg_allow_interrupts();
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int start(child *self) {
    int writing_ends[PIPES] = {-1, -1};
    int cause = 0;
    for (int i = 0; i < PIPES; i++) {
        int ends[2] = {-1, -1};
        if (pipe(ends) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0 ||
            fcntl(ends[1], F_SETFD, FD_CLOEXEC) != 0)
            cause = errno;
        self->pipes[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        writing_ends[i] = ends[1];
    }
    cause = cause ? cause : spawn(self, writing_ends);
    for (int i = 0; i < PIPES; i++)
        if (writing_ends[i] >= 0)
            close(writing_ends[i]);
    return cause;
}

static void add_to_tail(kg_process_end *end, kg_str text) {
    size_t room = sizeof end->tail - 1, had = strlen(end->tail);
    text = kg_str_slice(text, text.len - KG_MIN(text.len, room), text.len);
    size_t kept = KG_MIN(had, room - text.len);
    memmove(end->tail, end->tail + had - kept, kept);
    for (size_t i = 0; i < text.len; i++)
        end->tail[kept++] = (char)(text.data[i] ? text.data[i] : ' ');
    end->tail[kept] = '\0';
}

static void take_messages(child *self, kg_str text) {
    add_to_tail(self->end, text);
    if (self->log && fwrite(text.data, 1, text.len, self->log))
        fflush(self->log);
}

static void close_pipe(struct pollfd *end) {
    if (end->fd >= 0)
        close(end->fd);
    end->fd = -1;
}

/* Returns whether anything happened. */
static bool drain(child *self, int wait_ms) {
    bool all_closed = self->pipes[OUTPUT].fd < 0 && self->pipes[MESSAGES].fd < 0;
    if (poll(self->pipes, PIPES, all_closed ? KG_MIN(wait_ms, 1) : wait_ms) <= 0)
        return false;
    for (int i = 0; i < PIPES; i++) {
        if (!self->pipes[i].revents)
            continue;
        char bytes[CHUNK];
        ssize_t count = read(self->pipes[i].fd, bytes, sizeof bytes);
        if (count > 0 && i == OUTPUT && self->process->output)
            kg_buf_add(self->process->output, (kg_str){bytes, (size_t)count});
        else if (count > 0)
            take_messages(self, (kg_str){bytes, (size_t)count});
        else if (count == 0 || errno != EINTR)
            close_pipe(&self->pipes[i]);
    }
    return true;
}

static pid_t reap(const child *self, int *status) {
    kg_hold_interrupts();
    pid_t ended = waitpid(self->pid, status, WNOHANG);
    if (ended)
        kg_forget_child(target_of(self));
    kg_allow_interrupts();
    return ended;
}

static void watch(child *self) {
    const kg_process *process = self->process;
    kg_process_end *end = self->end;
    double started = kg_steady_seconds(), asked = 0;
    int status = 0;
    pid_t ended;
    while ((ended = reap(self, &status)) == 0) {
        drain(self, POLL_MS);
        if (asked == 0 && process->timeout_seconds > 0 &&
            kg_steady_seconds() - started > process->timeout_seconds) {
            end->timed_out = true;
            asked = kg_steady_seconds();
            kill(-self->pid, SIGTERM);
        } else if (asked != 0 && kg_steady_seconds() - asked > KG_GRACE_SECONDS) {
            kill(-self->pid, SIGKILL);
        }
    }
    if (asked != 0)
        kill(-self->pid, SIGKILL);
    /* A child that it left behind may hold the pipes for ever, so take only what is there. */
    for (double exited = kg_steady_seconds();
         drain(self, 0) && kg_steady_seconds() - exited < KG_GRACE_SECONDS;)
        continue;
    end->exit_code = ended < 0           ? -1
                     : WIFEXITED(status) ? WEXITSTATUS(status)
                                         : SIGNAL_EXIT + WTERMSIG(status);
}

kg_status kg_process_run(const kg_process *process, kg_process_end *end, kg_error *err) {
    *end = (kg_process_end){0};
    child self = {process, end, .log = process->log_path ? fopen(process->log_path, "we") : NULL};
    int cause = start(&self);
    if (!cause)
        watch(&self);
    for (int i = 0; i < PIPES; i++)
        close_pipe(&self.pipes[i]);
    if (self.log)
        fclose(self.log);
    if (cause)
        return kg_fail(err, KG_ERR_COMMAND, NULL, KG_NOWHERE, "install it, or add its folder to PATH",
                       "cannot start %s: %s", process->argv[0], strerror(cause));
    return KG_OK;
}
