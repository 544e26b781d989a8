#include "model/flops.h"

#include "base/number.h"
#include "base/word_lists.h"

#define MAIN_KERNEL_SHARE 0.8
#define BACKWARD_ATTENTION 2.5 /* five products against the forward pass's two */

enum { MOST_TENSORS = 4, MOST_SIZES = 4 };

typedef struct {
    double sizes[MOST_SIZES];
    size_t count;
} tensor;

static size_t parse_tensors(kg_str inputs, tensor *tensors) {
    size_t count = 0;
    for (; inputs.len && count < MOST_TENSORS; count++) {
        kg_str_split(&inputs, '[');
        kg_str sizes = kg_str_split(&inputs, ']');
        for (tensor *own = &tensors[count]; sizes.len; own->count++) {
            uint64_t size = 0;
            if (own->count == MOST_SIZES || !kg_parse_unsigned(kg_str_trim(kg_str_split(&sizes, ',')), &size))
                return 0;
            own->sizes[own->count] = (double)size;
        }
    }
    return count;
}

static double elements(const tensor *of) {
    double product = 1;
    for (size_t i = 0; i < of->count; i++)
        product *= of->sizes[i];
    return product;
}

/* [..., M, K] by [..., K, N], or by a weight that is stored as [N, K]. */
static double product_flops(const tensor *a, const tensor *b, bool transposed) {
    if (a->count < 2 || b->count < 2 || a->sizes[a->count - 1] != b->sizes[b->count - 2 + transposed])
        return 0;
    return 2 * elements(a) * b->sizes[b->count - 1 - transposed];
}

/* Two products for each element of the query and each position of the key. */
static double attention_flops(const tensor *query, const tensor *key, size_t position_axis) {
    return query->count == 4 && key->count == 4 ? 4 * elements(query) * key->sizes[position_axis] : 0;
}

double kg_operator_flops(kg_str op, kg_str inputs) {
    tensor in[MOST_TENSORS] = {0};
    size_t count = parse_tensors(inputs, in);
    if (count < 2)
        return 0;
    if (kg_is_one_of(op, "aten::mm|aten::bmm|aten::_scaled_mm|aten::_int_mm"))
        return product_flops(&in[0], &in[1], false);
    if (kg_is_one_of(op, "aten::addmm|aten::baddbmm|aten::_addmm_activation"))
        return product_flops(&in[count - 2], &in[count - 1], false);
    if (kg_has_one_of(op, "::gemm_a16w16|::gemm_a8w8|unquantized_gemm"))
        return product_flops(&in[0], &in[1], true);
    /* A backward operator takes the gradient first. */
    bool backward = kg_has_one_of(op, "backward|_bwd");
    double passes = backward ? BACKWARD_ATTENTION : 1;
    if (kg_starts_with_one_of(op, "aten::_scaled_dot_product_|aten::_cudnn_attention_") &&
        !kg_str_has(op, "_math"))
        return passes * attention_flops(&in[backward], &in[1 + backward], 2);
    if (kg_starts_with_one_of(
            op,
            "aten::_flash_attention_|aten::_efficient_attention_|flash_attn::_flash_attn_|aiter::fmha_v3_"))
        return passes * attention_flops(&in[backward], &in[1 + backward], 1);
    return 0;
}

double *kg_series_flops(const kg_profile *profile) {
    const kg_catalog *catalog = &profile->catalog;
    double *flops = KG_NEW(double, profile->series.count), *times = KG_NEW(double, profile->series.count);
    uint32_t *calls = KG_NEW(uint32_t, profile->series.count);
    kg_intern known = {0};
    for (size_t id = 0; id < profile->series.count; id++) {
        const kg_series *series = &profile->series.items[id];
        if (!series->inputs)
            continue;
        const kg_kernel *kernel = &catalog->kernels.items[series->kernel];
        bool on_host = kernel->kind == KG_KIND_HOST; /* it is the operator itself */
        uint32_t key[] = {on_host ? series->kernel : KG_NO_ID,
                          series->op,
                          series->inputs,
                          series->module,
                          series->phase,
                          series->site};
        calls[id] = kg_intern_add(&known, KG_BYTES_OF(key));
        times[calls[id]] += series->total;
        flops[id] = kg_operator_flops(on_host ? kernel->name : kg_text_at(catalog, series->op),
                                      kg_text_at(catalog, series->inputs));
    }
    for (size_t id = 0; id < profile->series.count; id++)
        if (profile->series.items[id].total < MAIN_KERNEL_SHARE * times[calls[id]])
            flops[id] = 0;
    kg_intern_free(&known);
    free(calls);
    free(times);
    return flops;
}
