/* Standard output and standard error. */
#ifndef KG_CLI_CONSOLE_H
#define KG_CLI_CONSOLE_H

#include "base/buffer.h"
#include "base/error.h"
#include "library/listener.h"

/* Writes text that is already escaped to standard output. */
kg_status kg_print(kg_str text, kg_error *err);
/* One line on standard error, after "kerngate: ". It is escaped here. */
void kg_say(const char *format, ...) KG_PRINTF(1, 2);
/* Each as a warning on standard error. */
void kg_say_notes(const kg_notes *notes);
void kg_say_error(const kg_error *err);
extern const kg_listener kg_console_listener;

/* Whether colour suits the stream: it is a terminal, and NO_COLOR is not set. */
bool kg_console_colour(int descriptor);
/* Of standard output: COLUMNS, else the terminal's, else a width that suits a CI log. */
size_t kg_console_width(void);

/* A line on standard error that the next one replaces; nothing unless that is a terminal. Any thread. */
void kg_show_progress(const char *format, ...) KG_PRINTF(1, 2);
void kg_clear_progress(void);

#endif
