/* A row for each kernel and architecture, and for each variant of a name whose figures differ.
 *
 * On AMD, `registers` are vector registers, with the accumulators among them, and the default launch bound
 * of 1,024 counts as none. `shared_bytes` are as the vendor's tool counts them: from sm_90 on, with the
 * driver's 1 KiB. `spills` are instructions that spill or refill on NVIDIA (from CUDA 12.6), and spilled
 * registers on AMD. */
#include "report/inspect/inspect.h"

#include <math.h>

#include "report/json.h"

static const kg_column columns[] = {
    {"Kernel", "name"},
    {NULL, "raw_name"},
    {"Arch", "arch"},
    {"Registers", "registers"},
    {"Accum.", "accumulator_registers", 5},
    {"Scalar", "scalar_registers", 6},
    {"Shared", "shared_bytes"},
    {NULL, "dynamic_shared_bytes"},
    {"Scratch", "scratch_bytes"},
    {"Spills", "spills", 2},
    {NULL, "scalar_spills"},
    {"Code", "code_bytes", 4},
    {"Bound", "launch_bound", 3},
    {NULL, "block_threads"},
    {"Occupancy", "occupancy_percent"},
    {"Limited by", "occupancy_limit", 1},
    {NULL, "compiler"},
    {NULL, "file"},
    {0},
};

static void put_recorded(kg_table *table, uint32_t count) {
    kg_put_number(table, KG_FIELD_COUNT, count == KG_NOT_RECORDED ? NAN : (double)count);
}

static void put_row(kg_table *table, const kg_inspected *row) {
    static const char *const limits[] = {
        [KG_LIMITED_BY_NOTHING] = "",
        [KG_LIMITED_BY_BLOCK_SIZE] = "block size",
        [KG_LIMITED_BY_REGISTERS] = "registers",
        [KG_LIMITED_BY_SCALAR_REGISTERS] = "scalar registers",
        [KG_LIMITED_BY_SHARED_MEMORY] = "shared memory",
    };
    const kg_resources *uses = &row->kernel->uses;
    kg_put_name(table, row->name);
    kg_put_code(table, row->kernel->name);
    kg_put_text(table, row->kernel->arch.data);
    kg_put_count(table, uses->registers);
    put_recorded(table, uses->accumulator_registers);
    put_recorded(table, uses->scalar_registers);
    kg_put_number(table, KG_FIELD_BYTES, uses->shared_bytes);
    kg_put_number(table, KG_FIELD_BYTES, uses->dynamic_shared_bytes);
    kg_put_number(table, KG_FIELD_BYTES, uses->scratch_bytes);
    kg_set_tone(table, uses->scratch_bytes ? KG_TONE_DOUBT : KG_TONE_PLAIN);
    put_recorded(table, uses->spills);
    put_recorded(table, uses->scalar_spills);
    kg_put_number(table, KG_FIELD_BYTES, uses->code_bytes);
    put_recorded(table, uses->launch_bound ? uses->launch_bound : KG_NOT_RECORDED);
    kg_put_count(table, row->occupancy.block_threads);
    kg_put_number(table, KG_FIELD_PERCENT, row->occupancy.percent);
    kg_put_text(table, limits[row->occupancy.limit]);
    kg_put_code(table, row->kernel->compiler);
    kg_put_code(table, row->kernel->file);
}

static void tabulate(const void *subject, kg_document *document) {
    const kg_inspection *inspection = subject;
    kg_table *table = kg_add_table(document, "Kernels", KG_FIELD_BYTES, columns);
    KG_EACH (row, inspection->rows)
        put_row(table, row);
    table->shown = SIZE_MAX;
    table->hint = "--csv has all";
}

static void summarise(const void *subject, kg_document *document) {
    const kg_inspection *inspection = subject;
    kg_arena *arena = &document->arena;
    kg_str compilers = kg_join_texts(arena, &inspection->compilers.keys, ", ");
    kg_add_block(document, KG_BLOCK_HEADLINE, "%s for %s%s%.*s",
                 kg_counted(arena, inspection->name_count, "kernel"),
                 kg_join_texts(arena, &inspection->archs.keys, ", ").data, compilers.len ? ", by " : "",
                 KG_FMT(compilers))
        ->label = "Compiled";
    tabulate(subject, document);
    kg_add_block(document, KG_BLOCK_TEXT,
                 "Occupancy is theoretical, for blocks as large as the launch bound, or else of %d threads.",
                 KG_USUAL_BLOCK_THREADS);
    kg_add_warnings(document, &inspection->warnings);
}

static void write_json(const void *subject, kg_buf *out) {
    const kg_inspection *inspection = subject;
    kg_document document = {0};
    tabulate(subject, &document);
    json_object *report = kg_report_object();
    kg_set_warnings(report, &inspection->warnings);
    kg_set(report, "kernels", kg_new_rows(&document.blocks.items[0]->table));
    kg_document_free(&document);
    kg_finish_report(report, out);
}

const kg_report kg_inspect_report = {summarise, tabulate, {[KG_FORMAT_JSON] = write_json}};
