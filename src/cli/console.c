#include "cli/console.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/number.h"
#include "io/output.h"
#include "report/escape.h"
#include "report/problem.h"
#include "report/wrap.h"

enum { LOG_WIDTH = 120, LEAST_WIDTH = 40, MOST_WIDTH = 1000 };

static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static bool progress_shown;

static bool is_terminal(int descriptor) {
    return isatty(descriptor) && !kg_str_is(kg_str_of(getenv("TERM")), "dumb");
}

bool kg_console_colour(int descriptor) {
    return is_terminal(descriptor) && !kg_str_of(getenv("NO_COLOR")).len;
}

static size_t width_of(int descriptor) {
    uint64_t columns = 0;
    struct winsize size = {0};
    if (!kg_parse_unsigned(kg_str_of(getenv("COLUMNS")), &columns) || !columns)
        columns = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : LOG_WIDTH;
    return KG_MIN(KG_MAX(columns, LEAST_WIDTH), MOST_WIDTH);
}

size_t kg_console_width(void) {
    return width_of(STDOUT_FILENO);
}

void kg_show_progress(const char *format, ...) {
    if (!is_terminal(STDERR_FILENO))
        return;
    kg_buf raw = {0}, safe = {0};
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(&raw, format, args);
    va_end(args);
    kg_escape_terminal(&safe, kg_buf_str(&raw));
    kg_str line = kg_text_start(kg_buf_str(&safe), width_of(STDERR_FILENO) - 1);
    pthread_mutex_lock(&progress_lock);
    fprintf(stderr, "\r%.*s\033[K", KG_FMT(line));
    progress_shown = true;
    pthread_mutex_unlock(&progress_lock);
    kg_buf_free(&raw);
    kg_buf_free(&safe);
}

void kg_clear_progress(void) {
    pthread_mutex_lock(&progress_lock);
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
    pthread_mutex_unlock(&progress_lock);
}

kg_status kg_print(kg_str text, kg_error *err) {
    kg_clear_progress();
    return kg_write_file("-", text, err);
}

static void say(const char *lead, kg_str text) {
    kg_buf line = {0};
    kg_buf_add(&line, kg_str_of(lead));
    kg_escape_terminal(&line, text);
    kg_clear_progress();
    fprintf(stderr, "%s\n", line.data);
    kg_buf_free(&line);
}

void kg_say(const char *format, ...) {
    kg_buf text = {0};
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(&text, format, args);
    va_end(args);
    say("kerngate: ", kg_buf_str(&text));
    kg_buf_free(&text);
}

void kg_say_notes(const kg_notes *notes) {
    KG_EACH (note, *notes)
        kg_say("warning: %s", note->message);
}

void kg_say_error(const kg_error *err) {
    kg_buf text = {0};
    kg_describe_error(&text, err);
    say(kg_console_colour(STDERR_FILENO) ? "kerngate: \033[1;31merror:\033[0m " : "kerngate: error: ",
        kg_buf_str(&text));
    if (err->fix[0])
        say("  fix: ", kg_str_of(err->fix));
    kg_buf_free(&text);
}

const kg_listener kg_console_listener = {kg_say, kg_say_notes};
