#include "readers/compiled/reread.h"

#include "base/platform.h"
#include "readers/compiled/compiled.h"

/* "libk.a" of "libk.a(k.o)"; empty when there is no such file. */
static kg_str file_on_disk(kg_arena *arena, kg_str name) {
    for (const char *end = name.data + name.len; name.len && end; end = kg_str_last(name, '(')) {
        name = kg_arena_copy(arena, kg_str_between(name.data, end));
        if (kg_is_compiled_file(name.data))
            return name;
    }
    return KG_STR("");
}

static void take_code(const kg_device_code *found, kg_listing_order *order, kg_arena *arena) {
    KG_EACH (kernel, found->kernels)
        if (!order->kernel->code.len && kernel->fingerprint == order->kernel->fingerprint &&
            kg_str_equal(kernel->arch, order->kernel->arch)) {
            kg_compiled_kernel *copy = KG_ARENA_NEW(arena, kg_compiled_kernel, 1);
            *copy = *order->kernel;
            copy->code = kg_arena_copy(arena, kernel->code);
            order->kernel = copy;
        }
}

void kg_reread_code(kg_listing_order *orders, size_t count, kg_arena *arena) {
    kg_intern files = {0}, wanted = {0};
    for (size_t i = 0; i < count; i++)
        if (!orders[i].kernel->code.len) {
            kg_intern_add(&files, file_on_disk(arena, orders[i].kernel->file));
            kg_intern_add(&wanted, KG_BYTES_OF(orders[i].kernel->fingerprint));
        }
    const kg_compiled_options options = {kg_usable_cores(), .with_code = true, .fingerprints = &wanted};
    kg_device_code found = {0};
    kg_notes notes = {0};
    kg_error ignored;
    KG_EACH (file, files.keys)
        if (file->len)
            kg_read_compiled(file->data, &options, &found, &notes, &ignored);
    for (size_t i = 0; i < count; i++)
        take_code(&found, &orders[i], arena);
    kg_device_code_free(&found);
    kg_notes_free(&notes);
    kg_intern_free(&files);
    kg_intern_free(&wanted);
}
