#include "cli/input.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/quantity.h"
#include "cli/console.h"
#include "io/folder.h"
#include "io/process.h"

enum { MOST_THREADS = 64, QUIET_MILLISECONDS = 500, REDRAW_MILLISECONDS = 100 };
/* Each unmapping interrupts every other thread, while copying scales with their number. */
enum { MOST_MAPPING_THREADS = 4 };

const kg_option kg_input_options[] = {
    {"threads", "N", KG_OPTION_COUNT, offsetof(kg_input_arguments, threads), NULL,
     "Read with this many threads. Default: the usable cores."},
    {"category", "NAME", KG_OPTION_TEXT, offsetof(kg_input_arguments, category), NULL,
     "In a Chrome trace from any producer, take the spans of this category as the kernels."},
    {0},
};

static int64_t now_milliseconds(void) {
    return (int64_t)(kg_steady_seconds() * 1000);
}

static void show_reading(void *context, const char *name, uint64_t done, uint64_t total) {
    _Atomic int64_t *next_draw = context;
    int64_t due = atomic_load(next_draw), now = now_milliseconds();
    if (now < due || !atomic_compare_exchange_strong(next_draw, &due, now + REDRAW_MILLISECONDS))
        return;
    kg_str file = kg_file_name(kg_str_of(name));
    if (total)
        kg_show_progress("reading %3.0f%% of %s: %.*s", 100.0 * (double)KG_MIN(done, total) / (double)total,
                         kg_show_bytes((double)total).text, KG_FMT(file));
    else
        kg_show_progress("reading %s: %.*s", kg_show_bytes((double)done).text, KG_FMT(file));
}

kg_load_options kg_input_load_options(const kg_input_arguments *input) {
    static _Atomic int64_t next_draw;
    size_t threads = input->threads ? input->threads : kg_usable_cores();
    kg_load_options options = {.source.threads = (unsigned)KG_MIN(threads, MOST_THREADS),
                               .source.may_map = threads <= MOST_MAPPING_THREADS,
                               .read.category = kg_str_of(input->category)};
    if (isatty(STDERR_FILENO)) {
        if (!next_draw)
            next_draw = now_milliseconds() + QUIET_MILLISECONDS;
        options.source.progress = show_reading;
        options.source.progress_context = (void *)&next_draw;
    }
    return options;
}
