/* Which kernels wait for other ranks. Their time is left out of the gate, so only the profiler's word or a
 * library's own symbol makes one: a user's `nccl_pack` is a kernel like any other. */
#include "base/word_lists.h"
#include "model/catalog.h"

static const char NAMESPACES[] = "mscclpp|quickreduce|rocshmem";
/* DeepEP also has kernels that only compute. */
static const char DEEP_EP_NAMESPACES[] = "intranode|internode|internode_ll";
/* Compute that is fused with a collective waits for other ranks just the same. */
static const char FUNCTIONS[] =
    "ncclKernel|ncclDevKernel|ncclSymDevKernel|ncclSymkDevKernel|rccl_main_kernel|rcclGenericKernel|"
    "mscclKernel|"
    "hcom_|oneccl_|nvshmemi_|rocshmem_barrier|userbuffers_fp|EpDispatchIn|EpCombineIn|cross_device_reduce_|"
    "oneShotAllReduce|twoShotAllReduce|oneshotAllreduce|twoshotAllreduce|one_shot_all_reduce|"
    "two_shot_all_reduce|allreduce_fusion_kernel|multimem_all_reduce|multimem_all_gather|"
    "multimem_one_shot_all_reduce|barrier_on_stream_kernel";
/* NCCL before 2.8, as in ncclAllReduceRingLLKernel_sum_f32. */
static const char OLD_NCCL[] =
    "ncclAllReduce|ncclAllGather|ncclBroadcast|ncclReduce|ncclSendRecv|ncclAllToAll";

static bool is_identifier(char c) {
    return kg_is_alpha(c) || kg_is_digit(c) || c == '_';
}

/* Takes the next namespace, or the function, off a name. Empty at its template arguments or parameters. */
static kg_str take_component(kg_str *rest, bool mangled) {
    size_t len = 0;
    if (mangled) {
        kg_str_take_prefix(rest, "L");
        kg_str digits = kg_str_take_digits(rest);
        for (size_t i = 0; i < digits.len && len <= rest->len; i++)
            len = 10 * len + (size_t)(digits.data[i] - '0');
    } else {
        while (kg_str_take_prefix(rest, "::") || kg_str_take_prefix(rest, "(anonymous namespace)"))
            continue;
        while (len < rest->len && is_identifier(rest->data[len]))
            len++;
    }
    kg_str component = kg_str_slice(*rest, 0, len);
    *rest = kg_str_slice(*rest, len, rest->len);
    return component;
}

bool kg_is_communication(kg_str name) {
    bool nested = kg_str_take_prefix(&name, "_ZN"), mangled = nested || kg_str_take_prefix(&name, "_Z");
    kg_str_take_prefix(&name, "void ");
    kg_str outer = KG_STR(""), function = take_component(&name, mangled);
    for (kg_str inner; (nested || !mangled) && (inner = take_component(&name, mangled)).len;
         function = inner) {
        if (kg_is_one_of(function, NAMESPACES) ||
            (kg_str_is(outer, "deep_ep") && kg_is_one_of(function, DEEP_EP_NAMESPACES)))
            return true;
        outer = function;
    }
    return kg_starts_with_one_of(function, FUNCTIONS) ||
           (kg_starts_with_one_of(function, OLD_NCCL) && kg_str_has(function, "Kernel_"));
}

bool kg_communicates(const kg_kernel *kernel) {
    return kernel->kind == KG_KIND_KERNEL && (kernel->collective || kg_is_communication(kernel->name));
}
