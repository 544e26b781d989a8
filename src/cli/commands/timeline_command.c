#include <stddef.h>

#include "base/limits.h"
#include "base/number.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/outputs.h"
#include "io/output.h"
#include "report/timeline/timeline.h"

typedef struct {
    const char *output, *format, *from, *to;
    kg_input_arguments input;
} arguments;

static const kg_option options[] = {
    {"output", "FILE", KG_OPTION_PATH, offsetof(arguments, output), NULL,
     "Write the timeline here: a picture (.svg) or a page that zooms (.html)."},
    {"format", "svg|html", KG_OPTION_TEXT, offsetof(arguments, format), NULL,
     "The format, where the output's name does not say. Standard output (-) gets SVG."},
    {"from", "TIME", KG_OPTION_TEXT, offsetof(arguments, from), NULL,
     "Start this long after the first launch, such as 20ms."},
    {"to", "TIME", KG_OPTION_TEXT, offsetof(arguments, to), NULL, "End this long after the first launch."},
    {0},
};

static kg_status choose_format(const arguments *args, bool *is_html, kg_error *err) {
    if (!args->output)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "add --output timeline.svg or --output timeline.html",
                       "timeline needs a file to write");
    const char *dot = strrchr(args->output, '.');
    kg_str format = kg_str_of(args->format                ? args->format
                              : dot                       ? dot + 1
                              : strcmp(args->output, "-") ? ""
                                                          : "svg");
    *is_html = kg_str_is_any_case(format, "html") || kg_str_is_any_case(format, "htm");
    if (*is_html || kg_str_is_any_case(format, "svg"))
        return KG_OK;
    return kg_fail(err, KG_ERR_USAGE, args->output, KG_NOWHERE,
                   "end the name in .svg or .html, or add --format",
                   "a timeline is written as SVG or as HTML");
}

static kg_status parse_bound(const char *flag, const char *text, int64_t *ns, kg_error *err) {
    if (!text || !strcmp(text, "0") ||
        (kg_parse_duration(kg_str_of(text), ns) && *ns >= 0 && *ns <= KG_MAX_TIME_NS))
        return KG_OK;
    return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give a number and its unit, such as 20ms",
                   "--%s takes a time, not '%s'", flag, text);
}

static bool has_timestamps(const kg_runs *runs) {
    KG_EACH (trace, runs->traces)
        KG_EACH (launch, (*trace)->launches)
            if (launch->start != KG_NO_TIME)
                return true;
    return false;
}

static kg_status explain_empty_panel(const kg_timeline *timeline, const char *path, const kg_runs *runs,
                                     kg_error *err) {
    if ((timeline->from || timeline->to) && has_timestamps(runs))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "widen --from and --to, which count from the first launch",
                       "no launch falls in that window");
    if (kg_is_compiled(runs->profiles.items[0]))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "give a trace, or see it with inspect",
                       "it holds compiled kernels, and no launches");
    if (!runs->traces.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "give the trace that it was made from",
                       "a snapshot keeps no timestamps, so it has no timeline");
    if (kg_is_sampled(&runs->traces.items[0]->origin.metric))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "see it with hotspots or annotate",
                       "it holds samples and no launches, so there are no timestamps to draw");
    return kg_fail(
        err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
        "give a trace of single launches, such as from nvprof --print-gpu-trace --csv, nsys export, "
        "rocprofv3 --kernel-trace or the PyTorch profiler",
        "this %.*s file is a summary with no timestamps, so it has no timeline",
        KG_FMT(runs->traces.items[0]->origin.format));
}

static kg_status add_input(kg_timeline *timeline, const arguments *args, kg_str path, kg_error *err) {
    kg_load_options load = kg_input_load_options(&args->input);
    load.keep_traces = load.allow_no_kernels = true;
    kg_runs runs = {0};
    kg_status status = kg_load_runs(&path, 1, &load, &runs, err);
    kg_clear_progress();
    if (!status && !kg_timeline_add(timeline, path.data, &runs))
        status = explain_empty_panel(timeline, path.data, &runs, err);
    if (!status)
        kg_say_notes(&runs.notes);
    kg_runs_free(&runs);
    return status;
}

static kg_status draw(const arguments *args, const kg_strs *paths, kg_timeline *timeline, kg_buf *text,
                      kg_error *err) {
    bool is_html = false;
    if (!paths->count)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "run kerngate timeline TRACE --output timeline.html", "timeline needs a trace");
    KG_TRY(choose_format(args, &is_html, err));
    KG_TRY(parse_bound("from", args->from, &timeline->from, err));
    KG_TRY(parse_bound("to", args->to, &timeline->to, err));
    if (args->to && timeline->to <= timeline->from)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give --to a later time than --from",
                       "the window is empty");
    KG_TRY(kg_check_output(args->output, paths, err));
    KG_EACH (path, *paths)
        KG_TRY(add_input(timeline, args, *path, err));
    (is_html ? kg_write_timeline_html : kg_write_timeline_svg)(timeline, text);
    return kg_write_file(args->output, kg_buf_str(text), err);
}

static int run(const void *args, const kg_strs *paths, kg_error *err) {
    kg_timeline timeline = {0};
    kg_buf text = {0};
    kg_status status = draw(args, paths, &timeline, &text, err);
    kg_buf_free(&text);
    kg_timeline_free(&timeline);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_timeline = {
    .name = "timeline",
    .summary = "draw kernels and copies over time, as SVG or a page that zooms",
    .usage = "timeline PATH... --output FILE",
    .details = "Each device and stream is a lane, and each path a panel. It needs timestamps, so no summary "
               "or snapshot.",
    .examples = "kerngate timeline trace.csv --output timeline.svg\n"
                "# Two builds, one above the other\n"
                "kerngate timeline base.json.gz new.json.gz --output timeline.html",
    .order = 40,
    .groups = {{options, 0}, {kg_input_options, offsetof(arguments, input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
};
