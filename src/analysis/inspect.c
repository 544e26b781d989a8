#include "analysis/inspect.h"

#include <math.h>

#include "io/folder.h"
#include "match/names.h"

static int by_name_and_arch(const void *left, const void *right) {
    const kg_inspected *a = left, *b = right;
    int order = a->name.data == b->name.data ? 0 : kg_str_compare(a->name, b->name);
    order = order ? order : kg_by_name_and_number(&a->kernel->arch, &b->kernel->arch);
    return order ? order : KG_ORDER(a->kernel, b->kernel);
}

void kg_inspect(kg_inspection *inspection) {
    kg_intern symbols = {0};
    kg_str *names = KG_NEW(kg_str, inspection->build.kernels.count);
    KG_EACH (kernel, inspection->build.kernels) {
        uint32_t id = kg_intern_add(&symbols, KG_BYTES_OF(kernel->name.data)); /* the build keeps each once */
        if (!names[id].data)
            names[id] = kg_clean_name(&inspection->arena, kernel->name);
        KG_PUSH(inspection->rows,
                (kg_inspected){names[id], kernel, kg_occupancy_of(kernel->arch, &kernel->uses)});
    }
    KG_SORT(inspection->rows, by_name_and_arch);
    KG_EACH (row, inspection->rows) {
        size_t known = inspection->archs.keys.count;
        if (kg_intern_add(&inspection->archs, row->kernel->arch) == known && isnan(row->occupancy.percent))
            kg_note_unknown_arch(&inspection->warnings, row->kernel->arch);
        if (row->kernel->compiler.len)
            kg_intern_add(&inspection->compilers, row->kernel->compiler);
    }
    inspection->name_count = symbols.keys.count;
    kg_intern_free(&symbols);
    free(names);
}

void kg_inspection_free(kg_inspection *inspection) {
    kg_device_code_free(&inspection->build);
    kg_notes_free(&inspection->warnings);
    KG_FREE(inspection->rows);
    kg_intern_free(&inspection->archs);
    kg_intern_free(&inspection->compilers);
    kg_arena_free(&inspection->arena);
}
