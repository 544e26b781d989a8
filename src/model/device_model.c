#include "model/device_model.h"

#include "base/buffer.h"

/* The letters and digits that tell models apart. Releases of one driver differ in spaces, in case, in
 * trademark signs and in the brands that they put in front, and some tools add the device's number. */
static kg_str key_of(kg_str model, kg_buf *key) {
    static const char *const brands[] = {"nvidia", "tesla", "geforce", "amd", "instinct", "intel"};
    kg_str unnumbered = model = kg_str_trim(model);
    if (kg_str_take_suffix(&unnumbered, ")") && kg_str_take_last_digits(&unnumbered).len &&
        kg_str_take_suffix(&unnumbered, "("))
        model = unnumbered;
    for (; model.len; model = kg_str_slice(model, 1, model.len))
        if (kg_str_starts_any_case(model, "(r)") || kg_str_starts_any_case(model, "(tm)"))
            model = kg_str_slice(model, kg_str_find(model, ")"), model.len);
        else if (kg_is_alpha(model.data[0]) || kg_is_digit(model.data[0]))
            kg_buf_char(key, kg_lower(model.data[0]));
    kg_str rest = kg_buf_str(key);
    for (size_t i = 0; i < KG_COUNT(brands); i++)
        kg_str_take_prefix(&rest, brands[i]);
    return rest;
}

static bool is_cut_from(const kg_device *device, kg_str key, kg_str whole) {
    return kg_str_ends(device->model, KG_CUT_MODEL) && kg_str_equal(key, kg_str_slice(whole, 0, key.len));
}

/* ROCm gives this one name to many cards. */
static bool is_vague_for(kg_str key, const kg_device *other) {
    return kg_str_is(key, "radeongraphics") &&
           (kg_str_starts_any_case(other->model, "AMD") || kg_str_starts(other->architecture, "gfx"));
}

/* Without its target features, as in "gfx90a:sramecc+:xnack-". */
static kg_str processor_of(const kg_device *device) {
    kg_str rest = device->architecture;
    return kg_str_split(&rest, ':');
}

static bool may_be_same_architecture(const kg_device *a, const kg_device *b) {
    kg_buf keys[2] = {{0}};
    kg_str one = key_of(processor_of(a), &keys[0]), other = key_of(processor_of(b), &keys[1]);
    bool same = !one.len || !other.len || kg_str_equal(one, other);
    kg_buf_free(&keys[0]);
    kg_buf_free(&keys[1]);
    return same;
}

bool kg_may_be_same_model(const kg_device *a, const kg_device *b) {
    kg_buf keys[2] = {{0}};
    kg_str one = key_of(a->model, &keys[0]), other = key_of(b->model, &keys[1]);
    bool same;
    if (is_vague_for(one, b) || is_vague_for(other, a))
        same = (!a->compute_units || !b->compute_units || a->compute_units == b->compute_units) &&
               may_be_same_architecture(a, b);
    else if (a->model.len && b->model.len)
        same = kg_str_equal(one, other) || is_cut_from(a, one, other) || is_cut_from(b, other, one);
    else
        same = may_be_same_architecture(a, b);
    kg_buf_free(&keys[0]);
    kg_buf_free(&keys[1]);
    return same;
}
