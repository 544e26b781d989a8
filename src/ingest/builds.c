#include "ingest/builds.h"

#include <math.h>

#include "io/folder.h"
#include "model/occupancy.h"
#include "readers/compiled/compiled.h"

static kg_metric exact_metric(const char *name, const char *unit, kg_better better, bool on_request) {
    return (kg_metric){kg_str_of(name), kg_str_of(unit), better, KG_VARIES_NEVER, .on_request = on_request};
}

/* Of a name's variants, each figure is the worst. */
typedef struct {
    double registers, shared_bytes, scratch_bytes, occupancy;
} worst_figures;

static void add_figures(kg_profile *run, const worst_figures *worst) {
    kg_catalog *catalog = &run->catalog;
    const kg_metric metrics[] = {
        exact_metric("registers", "registers", KG_LOWER_IS_BETTER, true),
        exact_metric("shared_memory", "bytes", KG_LOWER_IS_BETTER, true),
        exact_metric("scratch", "bytes", KG_LOWER_IS_BETTER, false),
        exact_metric("occupancy", "%", KG_HIGHER_IS_BETTER, false),
    };
    uint32_t ids[KG_COUNT(metrics)];
    for (size_t i = 0; i < KG_COUNT(metrics); i++)
        ids[i] = kg_catalog_metric(catalog, &metrics[i]);
    for (uint32_t id = 0; id < catalog->kernels.count; id++) {
        const kg_kernel *kernel = &catalog->kernels.items[id];
        const double values[] = {worst[id].registers, worst[id].shared_bytes, worst[id].scratch_bytes,
                                 worst[id].occupancy};
        for (size_t i = 0; i < KG_COUNT(values); i++)
            if (!isnan(values[i]))
                kg_catalog_add_figure(catalog, (kg_figure){id, ids[i], 1, values[i]});
        kg_shape shape = {.registers = (uint32_t)values[0],
                          .shared_bytes = (uint32_t)values[1],
                          .scratch_bytes = (uint32_t)values[2],
                          .known = KG_HAS_REGISTERS | KG_HAS_SHARED | KG_HAS_SCRATCH};
        KG_PUSH(run->series, (kg_series){id, kg_catalog_shape(catalog, &shape), .calls = kernel->calls,
                                         .total = (double)kernel->total});
    }
}

static void fill_catalog(kg_profile *run) {
    worst_figures *worst = KG_NEW(worst_figures, run->build.kernels.count);
    kg_buf name = {0};
    KG_EACH (kernel, run->build.kernels) {
        kg_tag_name(&name, kernel->name, kernel->arch);
        uint32_t id = kg_catalog_kernel(&run->catalog, KG_KIND_KERNEL, kg_buf_str(&name));
        double occupancy = kg_occupancy_of(kernel->arch, &kernel->uses).percent;
        worst[id] = (worst_figures){
            fmax(worst[id].registers, kernel->uses.registers),
            fmax(worst[id].shared_bytes, kernel->uses.shared_bytes),
            fmax(worst[id].scratch_bytes, kernel->uses.scratch_bytes),
            run->catalog.kernels.items[id].calls ? fmin(worst[id].occupancy, occupancy) : occupancy};
        kg_kernel_add(&run->catalog.kernels.items[id], 1, kernel->uses.code_bytes);
        if (isnan(occupancy))
            kg_note_unknown_arch(&run->notes, kernel->arch);
    }
    add_figures(run, worst);
    kg_buf_free(&name);
    free(worst);
}

bool kg_has_compiled_file(const kg_str *paths, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (kg_is_compiled_file(paths[i].data))
            return true;
    return false;
}

/* Sets *has_device_code also when it fails. */
static kg_status load(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                      bool *has_device_code, kg_error *err) {
    kg_profile *run =
        kg_profile_new(&(kg_origin){.path = paths[0],
                                    .format = KG_STR("compiled"),
                                    .metric = exact_metric("code_size", "bytes", KG_BETTER_UNKNOWN, true),
                                    .rank = KG_UNKNOWN,
                                    .world_size = KG_UNKNOWN,
                                    .process = KG_UNKNOWN});
    const kg_compiled_options reading = {options->source.threads, .with_code = !options->read.totals_only};
    kg_status status = KG_OK;
    for (size_t i = 0; !status && i < count; i++)
        status = kg_read_compiled(paths[i].data, &reading, &run->build, &run->notes, err);
    *has_device_code = kg_is_compiled(run) || run->build.uncompiled ||
                       (status != KG_ERR_NO_KERNELS && status != KG_ERR_LIMIT);
    if (status) {
        kg_profile_free(run);
        return status;
    }
    fill_catalog(run);
    run->origin.producer = run->build.kernels.items[0].compiler;
    run->whole.count = 1;
    KG_PUSH(run->ranks, (kg_rank){KG_UNKNOWN});
    KG_PUSH(runs->profiles, run);
    runs->reading = "one build";
    return KG_OK;
}

kg_status kg_load_build(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                        kg_error *err) {
    bool has_device_code;
    return load(paths, count, options, runs, &has_device_code, err);
}

/* Then what looked like a broken trace was something else, such as a listing. */
static bool is_of_a_build_tool(kg_str folder) {
    static const char *const signs[] = {"CMakeCache.txt", "build.ninja", "__grp__*.json", "*/__grp__*.json",
                                        "triton/*/*/__grp__*.json"};
    kg_arena arena = {0};
    kg_strs matches = {0};
    kg_str prefix = kg_str_of(kg_arena_printf(&arena, "%.*s/", KG_FMT(folder)));
    bool found = false;
    for (size_t i = 0; !found && i < KG_COUNT(signs); i++)
        found = kg_find_files(prefix, kg_str_of(signs[i]), &arena, &matches);
    KG_FREE(matches);
    kg_arena_free(&arena);
    return found;
}

kg_status kg_load_build_folders(const kg_str *paths, size_t count, const kg_load_options *options,
                                kg_runs *runs, kg_error *err) {
    bool has_no_trace = err->code == KG_ERR_UNKNOWN_FORMAT || err->code == KG_ERR_LIMIT;
    for (size_t i = 0; i < count; i++)
        if (!kg_is_folder(paths[i].data) || !(has_no_trace || is_of_a_build_tool(paths[i])))
            return err->code;
    size_t each = options->over_time ? 1 : count;
    for (size_t first = 0; first < count; first += each) {
        kg_error as_build;
        bool has_device_code = false;
        if (load(paths + first, each, options, runs, &has_device_code, &as_build)) {
            *err = has_device_code ? as_build : *err;
            return err->code;
        }
    }
    kg_notes_free(&runs->notes);
    err->code = KG_OK;
    return KG_OK;
}
