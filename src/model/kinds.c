/* What a name says about the kind of work. */
#include "model/catalog.h"

#include "base/word_lists.h"

const char *kg_kind_name(kg_kind kind) {
    static const char *const names[] = {"kernel", "graph", "copy", "api", "host"};
    return names[kind];
}

kg_direction kg_copy_direction(kg_str name) {
    static const struct {
        const char *mark;
        kg_direction direction;
    } marks[] = {
        {"memset", KG_COPY_FILL},          {"fill", KG_COPY_FILL},
        {"htod", KG_COPY_TO_DEVICE},       {"htoa", KG_COPY_TO_DEVICE},
        {"h2d", KG_COPY_TO_DEVICE},        {"m2d", KG_COPY_TO_DEVICE},
        {"hosttodev", KG_COPY_TO_DEVICE},  {"writebuffer", KG_COPY_TO_DEVICE},
        {"dtoh", KG_COPY_TO_HOST},         {"atoh", KG_COPY_TO_HOST},
        {"d2h", KG_COPY_TO_HOST},          {"d2m", KG_COPY_TO_HOST},
        {"devicetohost", KG_COPY_TO_HOST}, {"readbuffer", KG_COPY_TO_HOST},
        {"dtod", KG_COPY_ON_DEVICE},       {"d2d", KG_COPY_ON_DEVICE},
        {"ptop", KG_COPY_ON_DEVICE},       {"devicetodev", KG_COPY_ON_DEVICE},
        {"peertopeer", KG_COPY_ON_DEVICE},
    };
    char squeezed[96];
    size_t len = 0;
    for (size_t i = 0; i < name.len && len < sizeof squeezed; i++)
        if (!strchr(" -_", name.data[i]))
            squeezed[len++] = kg_lower(name.data[i]);
    for (size_t i = 0; i < KG_COUNT(marks); i++)
        if (kg_str_has((kg_str){squeezed, len}, marks[i].mark))
            return marks[i].direction;
    return KG_COPY_OTHER;
}

/* Compute that is fused with a collective waits for other ranks just the same. */
bool kg_is_communication(kg_str name) {
    static const char libraries[] =
        "ncclKernel|ncclDevKernel|ncclSymDevKernel|ncclSymkDevKernel|rccl_main_kernel|rcclGenericKernel|"
        "mscclKernel|oneccl_|mscclpp|nvshmem|rocshmem|quickreduce|userbuffers_|deep_ep::intra|deep_ep::inter|"
        "7deep_ep9in|7deep_ep12in|EpDispatchIn|EpCombineIn";
    static const char custom[] =
        "cross_device_reduce|ShotAllReduce|shotAllreduce|shot_all_reduce|allreduce_fusion_kernel|"
        "multimem_all_reduce|multimem_all_gather";
    /* A parameter's type says nothing of the kernel. */
    const char *parameters = kg_str_ends(name, ")") ? kg_str_last(name, '(') : NULL;
    name = parameters ? kg_str_between(name.data, parameters) : name;
    kg_str_take_prefix(&name, "void ");
    return kg_has_one_of(name, libraries) || kg_has_one_of(name, custom) ||
           kg_starts_with_one_of(name, "nccl|rccl");
}
