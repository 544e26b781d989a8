/* What the program does on SIGTERM, SIGINT, SIGHUP or SIGQUIT. A thread of its own stops the child programs
 * and removes the temporary files, so it does not matter what the other threads are blocked on. */
#ifndef KG_IO_INTERRUPT_H
#define KG_IO_INTERRUPT_H

#include <sys/types.h>

/* How long a program has between SIGTERM and SIGKILL. */
enum { KG_GRACE_SECONDS = 2 };

/* Call it once, before any other thread starts. After the cleanup, that thread calls `finish`, and exits with
 * the code that it returns. Meanwhile no other thread can write a file or start a program. */
void kg_catch_interrupts(int (*finish)(void *context, int signal_number), void *context);

/* Reading a mapped file that has shrunk is an interrupt too. This names the file that the thread reads. */
void kg_blame_for_lost_pages(const char *file);
/* For `finish`: that name, which may be empty; NULL after any other interrupt. */
const char *kg_lost_file(void);

/* An interrupt waits for the steps between these two, and once it has begun they never start. They nest.
 * Allocate nothing between them: running out of memory would skip the second. */
void kg_hold_interrupts(void);
void kg_allow_interrupts(void);

/* A file or a folder that must not outlive the program. kg_remove_folder ends that. */
void kg_remove_on_interrupt(const char *path);
void kg_keep_on_interrupt(const char *path);
/* A child that has not been waited for, or with a minus sign its process group. */
void kg_stop_on_interrupt(pid_t target);
void kg_forget_child(pid_t target);

#endif
