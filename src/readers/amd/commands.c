#include "readers/amd/commands.h"

#include "base/word_lists.h"

/* Whole names only: a user's kernel may well be called CopyImageKernel. */
bool kg_is_rocm_copy(kg_str name) {
    static const char directions[] = "HostToDevice|DeviceToHost|DeviceToDevice|HostToHost";
    if (kg_str_take_prefix(&name, "MEMORY_COPY"))
        return !name.len ||
               kg_is_one_of(name, "_NONE|_HOST_TO_DEVICE|_DEVICE_TO_HOST|_DEVICE_TO_DEVICE|_HOST_TO_HOST");
    if (kg_is_one_of(
            name,
            "Memcpy|Memset|FillBuffer|FillImage|CopyBuffer|CopyImage|CopyBufferToImage|CopyImageToBuffer"))
        return true;
    (void)(kg_str_take_suffix(&name, "2D") || kg_str_take_suffix(&name, "3D"));
    return (kg_str_take_prefix(&name, "Copy") || kg_str_take_prefix(&name, "hcMemcpy")) &&
           kg_is_one_of(name, directions);
}

kg_str kg_rocm_copy_filed_as_kernel(kg_str name) {
    static const char *const names[][2] = {
        {"MEMORY_COPY_HOST_TO_DEVICE", "Memcpy HtoD (Host -> Device)"},
        {"MEMORY_COPY_DEVICE_TO_HOST", "Memcpy DtoH (Device -> Host)"},
        {"MEMORY_COPY_DEVICE_TO_DEVICE", "Memcpy DtoD (Device -> Device)"},
        {"MEMORY_COPY_HOST_TO_HOST", "Memcpy HtoH (Host -> Host)"},
        {"__amd_rocclr_copyBuffer", "Memcpy DtoD (Device -> Device)"},
        {"__amd_rocclr_fillBuffer", "Memset (Device)"},
    };
    for (size_t i = 0; name.len && (name.data[0] == 'M' || name.data[0] == '_') && i < KG_COUNT(names); i++)
        if (kg_str_starts(name, names[i][0]))
            return kg_str_of(names[i][1]);
    return KG_STR("");
}

bool kg_is_rocm_barrier(kg_str name) {
    static const char *const names[] = {"<barrier packet>", "Marker", "InternalMarker", "hcCommandMarker",
                                        "Barrier"};
    for (size_t i = 0; i < KG_COUNT(names); i++)
        if (kg_str_is(name, names[i]))
            return true;
    return false;
}
