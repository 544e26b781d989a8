#include "readers/amd/folders.h"

#include "base/word_lists.h"
#include "io/folder.h"
#include "readers/descriptors.h"

static bool has_file(const kg_strs *files, const char *prefixes) {
    KG_EACH (file, *files)
        if (kg_starts_with_one_of(kg_file_name(*file), prefixes))
            return true;
    return false;
}

static bool is_workload(const kg_strs *files) {
    return has_file(files, "pmc_perf.csv|pmc_perf_0.csv") ||
           (has_file(files, "sysinfo.csv") && has_file(files, "timestamps.csv|pmc_perf_|results_pmc_perf_"));
}

/* pmc_perf.csv has every pass joined. Of the passes' own files, only SQ_LEVEL_WAVES.csv adds anything. */
static void leave_out_passes(kg_strs *files, kg_strs *folders) {
    size_t kept = 0;
    if (!has_file(files, "pmc_perf.csv"))
        return;
    KG_EACH (file, *files)
        if (kg_is_one_of(kg_unpacked_name(*file),
                         "pmc_perf.csv|timestamps.csv|sysinfo.csv|roofline.csv|SQ_LEVEL_WAVES.csv"))
            files->items[kept++] = *file;
    files->count = kept;
    folders->count = 0;
}

/* The SQ_ACCUM_PREV_HIRES of SQ_LEVEL_WAVES.csv counts waves; in other passes that column is something else.
 */
const kg_folder_layout kg_omniperf_folder = {is_workload, leave_out_passes, .one_run = true,
                                             .main_files = "pmc_perf", .first_joined = "SQ_LEVEL_WAVES.csv"};

static bool is_omnitrace_output(const kg_strs *files) {
    return has_file(files, "perfetto-trace|wall_clock|roctracer");
}

const kg_folder_layout kg_omnitrace_folder = {is_omnitrace_output, .process_ends_names = true};
