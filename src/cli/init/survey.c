#include "cli/init/survey.h"

#include <sys/stat.h>

#include "base/glob.h"
#include "base/word_lists.h"
#include "io/folder.h"
#include "io/whole_file.h"

enum { MOST_DEPTH = 6, MOST_ENTRIES = 50000, MOST_FILES_READ = 500, MOST_BYTES = 1 << 20 };

#define BUILD_FILES "CMakeLists.txt|*.cmake|Makefile|*.mk|meson.build|BUILD|BUILD.bazel"
#define PYTHON_FILES "pyproject.toml|setup.py|setup.cfg|requirements*.txt|environment.y*ml"

static const char others_folders[] =
    "build*|third?party|thirdparty|3rdparty|extern*|vendor|deps|_deps|node_modules|venv|site-packages";

static const struct {
    kg_sign sign;
    const char *names, *words; /* with no words, the name is enough */
} clues[] = {
    {KG_SIGN_CUDA, "*.cu|*.cuh"},
    {KG_SIGN_HIP, "*.hip|*.hip.cpp"},
    {KG_SIGN_HIP, BUILD_FILES,
     "hipcc|find_package(hip|enable_language(HIP|find_package(HIP|LANGUAGES HIP|hip::device"},
    {KG_SIGN_SYCL, BUILD_FILES, "-fsycl|IntelSYCL|AdaptiveCpp"},
    {KG_SIGN_TORCH, PYTHON_FILES, "torch|triton|vllm|sglang|cupy"},
    {KG_SIGN_TORCH, "*.py", "import torch|from torch|import triton|import vllm|from vllm"},
    {KG_SIGN_HOST_CODE, "*.c|*.cc|*.cpp|*.cxx|*.rs|*.f90|*.F90"},
    {KG_SIGN_NVBENCH, BUILD_FILES, "nvbench"},
    {KG_SIGN_GOOGLE_BENCHMARK, BUILD_FILES,
     "benchmark::benchmark|find_package(benchmark|-lbenchmark|google/benchmark|google_benchmark"},
    {KG_SIGN_PYTEST_BENCHMARK, PYTHON_FILES, "pytest-benchmark|pytest_benchmark"},
};

static bool fits_one_of(kg_str name, const char *globs) {
    for (kg_str rest = kg_str_of(globs); rest.len;)
        if (kg_glob_match(kg_str_split(&rest, '|'), name))
            return true;
    return false;
}

static void look_at(kg_survey *survey, const char *path, size_t *files_read) {
    kg_buf text = {0};
    kg_error unreadable;
    for (size_t i = 0; i < KG_COUNT(clues); i++) {
        if (survey->signs[clues[i].sign] || !fits_one_of(kg_file_name(kg_str_of(path)), clues[i].names))
            continue;
        if (clues[i].words && !text.len && ++*files_read <= MOST_FILES_READ)
            kg_read_file(path, MOST_BYTES, &text, &unreadable);
        if (!clues[i].words || kg_has_one_of(kg_buf_str(&text), clues[i].words))
            survey->signs[clues[i].sign] = path + strlen("./");
    }
    kg_buf_free(&text);
}

/* Level by level, so that the limits cut off what lies deepest. */
kg_survey kg_survey_project(kg_arena *arena) {
    kg_survey survey = {0};
    kg_strs paths = {0};
    kg_error unlisted;
    kg_list_folder(".", arena, &paths, &unlisted);
    size_t files_read = 0, depth = 1, level_end = paths.count;
    for (size_t i = 0; i < KG_MIN(paths.count, MOST_ENTRIES); i++) {
        depth += i == level_end;
        level_end = i == level_end ? paths.count : level_end;
        kg_str path = paths.items[i];
        struct stat about;
        if (lstat(path.data, &about) != 0)
            continue;
        if (S_ISREG(about.st_mode))
            look_at(&survey, path.data, &files_read);
        else if (S_ISDIR(about.st_mode) && depth < MOST_DEPTH &&
                 !fits_one_of(kg_file_name(path), others_folders))
            kg_list_folder(path.data, arena, &paths, &unlisted);
    }
    KG_FREE(paths);
    return survey;
}
