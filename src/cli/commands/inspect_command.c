#include "base/platform.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "readers/compiled/compiled.h"
#include "report/inspect/inspect.h"

typedef struct {
    kg_strs archs;
    size_t threads;
    kg_output_arguments outputs;
} arguments;

static const kg_option options[] = {
    {"arch", "ARCH", KG_OPTION_TEXTS, offsetof(arguments, archs), NULL,
     "List only this architecture, such as sm_90 or gfx942. May be repeated."},
    {"threads", "N", KG_OPTION_COUNT, offsetof(arguments, threads), NULL,
     "Read with this many threads. Default: the usable cores."},
    {0},
};

static kg_status show_kernels(const arguments *given, const kg_strs *paths, kg_error *err) {
    kg_output_arguments outputs = given->outputs;
    if (!paths->count)
        return kg_fail_usage(err, "inspect", "no file or folder given");
    KG_TRY(kg_check_outputs(&outputs, paths, err));
    kg_compiled_options reading = {
        given->threads ? (unsigned)KG_MIN(given->threads, UINT16_MAX) : kg_usable_cores(), given->archs};
    kg_inspection found = {0};
    kg_status status = KG_OK;
    for (size_t i = 0; !status && i < paths->count; i++)
        status = kg_read_compiled(paths->items[i].data, &reading, &found.build, &found.warnings, err);
    if (!status) {
        kg_inspect(&found);
        status = kg_write_outputs(&outputs, &kg_inspect_report, &found, err);
    }
    kg_inspection_free(&found);
    return status;
}

static void refuse(const void *given, const kg_strs *operands, const kg_error *err) {
    kg_write_error_outputs(&((const arguments *)given)->outputs, operands, NULL, err);
}

static int run(const void *given, const kg_strs *operands, kg_error *err) {
    err->code = show_kernels(given, operands, err);
    if (err->code)
        refuse(given, operands, err);
    return err->code ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_inspect = {
    .name = "inspect",
    .summary = "list compiled GPU kernels: registers, spills, occupancy",
    .usage = "inspect PATH... [options]",
    .details =
        "Reads CUDA and HIP objects, libraries, programs, wheels, build folders and Triton's cache. It needs "
        "neither a GPU nor a vendor's tool.",
    .examples = "kerngate inspect examples/compiled/spills.fatbin\n"
                "kerngate inspect examples/compiled --arch sm_90 --csv kernels.csv",
    .order = 35,
    .groups = {{options, 0}, {kg_output_options, offsetof(arguments, outputs)}},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = refuse,
};
