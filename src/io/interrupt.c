#include "io/interrupt.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/folder.h"

enum { POLL_MS = 10, REMOVAL_ATTEMPTS = 5, MOST_SECONDS = 30, STACK_BYTES = 1 << 20 };

/* A child or a path. */
typedef struct leftover {
    struct leftover *next;
    pid_t target;
    char path[];
} leftover;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static leftover *leftovers;
static struct {
    sigset_t signals;
    int (*finish)(void *context, int signal_number);
    void *context;
} handler;
static _Thread_local char mapped_file[sizeof((kg_error *)0)->file];
static const char *_Atomic lost_file;

void kg_hold_interrupts(void) {
    pthread_mutex_lock(&lock);
}

void kg_allow_interrupts(void) {
    pthread_mutex_unlock(&lock);
}

/* The caller may hold interrupts, so this cannot unwind. Without memory, only the cleanup is lost. */
static void remember(pid_t target, const char *path) {
    size_t size = strlen(path) + 1;
    leftover *added = malloc(sizeof *added + size);
    if (!added)
        return;
    kg_hold_interrupts();
    *added = (leftover){leftovers, target};
    memcpy(added->path, path, size);
    leftovers = added;
    kg_allow_interrupts();
}

static void forget(pid_t target, const char *path) {
    kg_hold_interrupts();
    leftover **link = &leftovers;
    while (*link && ((*link)->target != target || strcmp((*link)->path, path) != 0))
        link = &(*link)->next;
    leftover *found = *link;
    if (found)
        *link = found->next;
    kg_allow_interrupts();
    free(found);
}

void kg_remove_on_interrupt(const char *path) {
    remember(0, path);
}

void kg_keep_on_interrupt(const char *path) {
    forget(0, path);
}

void kg_stop_on_interrupt(pid_t target) {
    remember(target, "");
}

void kg_forget_child(pid_t target) {
    forget(target, "");
}

static void signal_children(const leftover *all, int signal_number) {
    for (; all; all = all->next)
        if (all->target)
            kill(all->target, signal_number);
}

/* An ended child is left unreaped, so that its id cannot pass to another process. */
static bool any_child_runs(const leftover *all) {
    for (; all; all = all->next) {
        siginfo_t ended = {0};
        if (all->target && !waitid(P_PID, (id_t)abs(all->target), &ended, WEXITED | WNOHANG | WNOWAIT) &&
            !ended.si_pid)
            return true;
    }
    return false;
}

static void clean_up(void) {
    static leftover *all; /* apart, since kg_remove_folder edits the list */
    all = leftovers;
    leftovers = NULL;
    signal_children(all, SIGTERM);
    for (int waited = 0; waited < KG_GRACE_SECONDS * 1000 && any_child_runs(all); waited += POLL_MS)
        poll(NULL, 0, POLL_MS);
    signal_children(all, SIGKILL);
    /* Another thread may add a file to a folder that is being emptied. */
    for (const leftover *each = all; each; each = each->next)
        for (int attempt = 0; !each->target && attempt < REMOVAL_ATTEMPTS; attempt++)
            kg_remove_folder(each->path);
}

void kg_blame_for_lost_pages(const char *file) {
    snprintf(mapped_file, sizeof mapped_file, "%s", file);
}

const char *kg_lost_file(void) {
    return lost_file;
}

/* The thread cannot go on, so it wakes the one that ends the program. */
static void on_lost_page(int signal_number) {
    (void)signal_number;
    lost_file = mapped_file;
    alarm(MOST_SECONDS);
    kill(getpid(), SIGTERM);
    for (;;)
        pause();
}

static void *await_interrupt(void *unused) {
    int signal_number;
    if (sigwait(&handler.signals, &signal_number))
        return unused;
    alarm(MOST_SECONDS); /* a report may go to a pipe that nobody reads */
    kg_hold_interrupts();
    clean_up();
    _exit(handler.finish(handler.context, signal_number));
}

void kg_catch_interrupts(int (*finish)(void *context, int signal_number), void *context) {
    handler.finish = finish;
    handler.context = context;
    sigemptyset(&handler.signals);
    sigaddset(&handler.signals, SIGINT);
    sigaddset(&handler.signals, SIGTERM);
    sigaddset(&handler.signals, SIGQUIT);
    struct sigaction hangup;
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* nohup ignores it on purpose */
        sigaddset(&handler.signals, SIGHUP);

    sigset_t earlier;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &handler.signals, &earlier);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (pthread_create(&thread, &attributes, await_interrupt, NULL))
        pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    else
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_page}, NULL);
    pthread_attr_destroy(&attributes);
}
