#include <inttypes.h>
#include <math.h>

#include "report/annotate.h"
#include "report/inputs.h"
#include "report/view.h"

static const struct {
    const char *title, *key;
} kinds[KG_MIX_COUNT] = {
    [KG_MIX_ALL] = {"all", "all"},
    [KG_MIX_VECTOR] = {"vector", "vector"},
    [KG_MIX_VECTOR_128] = {"vector, 128-bit", "vector_128"},
    [KG_MIX_VECTOR_256] = {"vector, 256-bit", "vector_256"},
    [KG_MIX_VECTOR_512] = {"vector, 512-bit", "vector_512"},
    [KG_MIX_FMA] = {"FMA", "fma"},
    [KG_MIX_SCALAR_FLOAT] = {"scalar float", "scalar_float"},
    [KG_MIX_DATA_MOVEMENT] = {"data movement", "data_movement"},
    [KG_MIX_ALIGNED_MOVE] = {"aligned moves", "aligned_moves"},
    [KG_MIX_UNALIGNED_MOVE] = {"unaligned moves", "unaligned_moves"},
    [KG_MIX_PREFETCH] = {"prefetch", "prefetch"},
    [KG_MIX_BRANCH] = {"branch", "branch"},
};

/* A line of a listing: an instruction, or the source that precedes it. */
typedef struct {
    const kg_instruction *instruction;
    bool is_source;
} line;

typedef KG_VEC(line) lines;

static const char *path_of(const kg_coded_profile *profile) {
    return profile->runs.paths.items[0].data;
}

static const char *address_of(kg_arena *arena, const kg_instruction *instruction) {
    return kg_arena_printf(arena, "%" PRIx64, instruction->address);
}

static void add_mix(kg_document *document, const kg_coded_function *sides, size_t count) {
    kg_table *table =
        kg_add_table(document, "Mix", KG_FIELD_COUNT, (const kg_column[]){{"Instructions"}, {0}});
    for (size_t side = 0; side < count; side++) {
        const char *written = count == 1 ? "Written" : side ? "After" : "Before";
        kg_table_add_columns(table, (const kg_column[]){{written}, {"Samples"}, {0}});
    }
    for (int kind = 0; kind < KG_MIX_COUNT; kind++) {
        bool is_headline = kind == KG_MIX_VECTOR || kind == KG_MIX_FMA;
        if (!is_headline && !sides[0].mix.written[kind] && !sides[count - 1].mix.written[kind])
            continue;
        kg_put_text(table, kinds[kind].title);
        for (const kg_coded_function *side = sides; side < sides + count; side++) {
            kg_put_number(table, KG_FIELD_COUNT, side->listing.count ? (double)side->mix.written[kind] : NAN);
            kg_put_number(table, KG_FIELD_PERCENT, side->mix.written[kind] ? side->mix.percent[kind] : NAN);
        }
    }
}

static void put_line(kg_document *document, kg_table *table, line shown, bool with_address) {
    const kg_instruction *code = shown.is_source ? NULL : shown.instruction;
    double percent = code ? code->percent : 0;
    kg_tone tone = percent > KG_HOT_PERCENT    ? KG_TONE_BAD
                   : percent > KG_WARM_PERCENT ? KG_TONE_DOUBT
                                               : KG_TONE_PLAIN;
    kg_put_text(table, percent > KG_HOT_PERCENT ? "!!" : percent > KG_WARM_PERCENT ? "!" : "");
    kg_set_tone(table, tone);
    kg_put_number(table, KG_FIELD_PERCENT, percent > 0 ? percent : NAN);
    kg_set_tone(table, tone);
    if (with_address)
        kg_put_text(table, code ? address_of(&document->arena, code) : "");
    if (shown.is_source)
        kg_put_code(table, kg_str_of(kg_arena_printf(&document->arena, "// %.*s",
                                                     KG_FMT(shown.instruction->source))));
    else
        kg_put_code(table, code ? code->text : KG_STR(""));
}

static void add_code(kg_document *document, const kg_coded_function *sides, size_t count) {
    kg_table *table = kg_add_table(document, "Assembly", KG_FIELD_COUNT, (const kg_column[]){{0}});
    lines listed[2] = {0};
    for (size_t side = 0; side < count; side++) {
        kg_table_add_columns(table,
                             (const kg_column[]){{"Hot"}, {"Share"}, {count == 1 ? "Address" : NULL}, {0}});
        const char *title = count == 1 ? "Instruction" : side ? "After" : "Before";
        kg_table_add_columns(table, (const kg_column[]){{title}, {0}});
        KG_EACH (instruction, sides[side].listing) {
            if (instruction->source.len)
                KG_PUSH(listed[side], (line){instruction, true});
            KG_PUSH(listed[side], (line){instruction, false});
        }
    }
    for (size_t i = 0; i < KG_MAX(listed[0].count, listed[1].count); i++)
        for (size_t side = 0; side < count; side++)
            put_line(document, table, i < listed[side].count ? listed[side].items[i] : (line){0}, count == 1);
    KG_FREE(listed[0]);
    KG_FREE(listed[1]);
}

static const char *describe(kg_arena *arena, const kg_coded_profile *profile, const kg_hotspot *row) {
    if (!row)
        return "no samples";
    kg_field_type unit = kg_unit_of_runs(&profile->runs);
    bool timed = unit == KG_FIELD_TIME;
    return kg_arena_printf(arena, "%.*s: %s%s%s%s%s", KG_FMT(row->name),
                           kg_show_number(KG_FIELD_PERCENT, row->share_percent, false).text,
                           unit == KG_FIELD_MILLIONTHS ? "" : ", ",
                           unit == KG_FIELD_MILLIONTHS ? "" : kg_counted(arena, row->calls, "sample"),
                           timed ? ", " : "", timed ? kg_show_time((double)row->total).text : "");
}

static void add_function(kg_document *document, const kg_coded_function *sides, size_t count) {
    if (!sides[0].listing.count && !sides[count - 1].listing.count) {
        kg_add_block(document, KG_BLOCK_TEXT, "No assembly.");
        return;
    }
    add_mix(document, sides, count);
    add_code(document, sides, count);
}

static void add_profile(kg_document *document, const kg_coded_profile *profile) {
    kg_block_type type = document->blocks.count ? KG_BLOCK_SECTION : KG_BLOCK_HEADLINE;
    kg_add_block(document, type, "%s of %s",
                 kg_counted(&document->arena, profile->functions.count, "function"), path_of(profile))
        ->label = "Assembly";
    KG_EACH (function, profile->functions) {
        kg_add_block(document, KG_BLOCK_SECTION, "%s", describe(&document->arena, profile, function->row));
        add_function(document, function, 1);
    }
}

static void add_versions(kg_document *document, const kg_annotations *all) {
    const kg_coded_profile *before = all->profiles.items[0], *after = all->profiles.items[1];
    kg_add_block(document, KG_BLOCK_HEADLINE, "%s (before) beside %s (after)", path_of(before),
                 path_of(after))
        ->label = "Assembly";
    KG_EACH (pair, all->pairs) {
        kg_add_block(document, KG_BLOCK_SECTION, "%s -> %s",
                     describe(&document->arena, before, pair->sides[0].row),
                     describe(&document->arena, after, pair->sides[1].row));
        add_function(document, pair->sides, 2);
    }
}

static void summarise(const void *subject, kg_document *document) {
    const kg_annotations *all = subject;
    if (all->pairs.count)
        add_versions(document, all);
    for (size_t i = 0; i < all->profiles.count && !all->pairs.count; i++)
        add_profile(document, all->profiles.items[i]);
    kg_add_block(
        document, KG_BLOCK_TEXT,
        "!! is above %g%% of a function's samples, and ! above %g%%. A sample often lands just after "
        "the instruction that took the time.",
        KG_HOT_PERCENT, KG_WARM_PERCENT);
    kg_add_warnings(document, &all->warnings);
}

static void tabulate(const void *subject, kg_document *document) {
    static const kg_column columns[] = {{"Input", "input"},
                                        {"Function", "function"},
                                        {"Address", "address"},
                                        {"Share", "percent"},
                                        {"Instruction", "text"},
                                        {"Source", "source"},
                                        {0}};
    const kg_annotations *all = subject;
    kg_table *table = kg_add_table(document, "Instructions", KG_FIELD_COUNT, columns);
    KG_EACH (profile, all->profiles)
        KG_EACH (function, (*profile)->functions)
            KG_EACH (instruction, function->listing) {
                kg_put_code(table, kg_str_of(path_of(*profile)));
                kg_put_name(table, function->row->name);
                kg_put_text(table, kg_arena_printf(&document->arena, "0x%" PRIx64, instruction->address));
                kg_put_number(table, KG_FIELD_PERCENT, instruction->percent);
                kg_put_code(table, instruction->text);
                kg_put_code(table, instruction->source);
            }
}

static json_object *new_function(kg_arena *arena, const kg_coded_function *function, kg_field_type unit) {
    json_object *object = kg_new_object();
    kg_set_text(object, "name", function->row->name);
    kg_set_number(object, "share_percent", function->row->share_percent);
    kg_set_totals(object, unit, function->row->calls, function->row->total);
    json_object *written = kg_set(object, "mix", kg_new_object());
    json_object *weighted = kg_set(object, "mix_percent", kg_new_object());
    for (int kind = 0; kind < KG_MIX_COUNT; kind++) {
        kg_set_number(written, kinds[kind].key, function->mix.written[kind]);
        kg_set_number(weighted, kinds[kind].key, function->mix.percent[kind]);
    }
    json_object *instructions = kg_set(object, "instructions", kg_new_array());
    KG_EACH (instruction, function->listing) {
        json_object *entry = kg_append(instructions, kg_new_object());
        kg_set_word(entry, "address", kg_arena_printf(arena, "0x%s", address_of(arena, instruction)));
        kg_set_text(entry, "text", instruction->text);
        kg_set_number(entry, "percent", instruction->percent);
        kg_set_text(entry, "source", instruction->source);
    }
    return object;
}

static void write_json(const void *subject, kg_buf *out) {
    const kg_annotations *all = subject;
    kg_arena arena = {0};
    json_object *report = kg_report_object(), *profiles = kg_set(report, "profiles", kg_new_array());
    KG_EACH (each, all->profiles) {
        json_object *profile = kg_append(profiles, kg_new_object());
        kg_set_word(profile, "path", path_of(*each));
        kg_set_text(profile, "event", kg_origin_of(&(*each)->runs)->event);
        json_object *functions = kg_set(profile, "functions", kg_new_array());
        KG_EACH (function, (*each)->functions)
            kg_append(functions, new_function(&arena, function, kg_unit_of_runs(&(*each)->runs)));
    }
    json_object *pairs = kg_set(report, "pairs", kg_new_array());
    KG_EACH (pair, all->pairs) {
        json_object *names = kg_append(pairs, kg_new_object());
        kg_set_text(names, "before", pair->sides[0].row ? pair->sides[0].row->name : KG_STR(""));
        kg_set_text(names, "after", pair->sides[1].row ? pair->sides[1].row->name : KG_STR(""));
    }
    kg_set_warnings(report, &all->warnings);
    kg_finish_report(report, out);
    kg_arena_free(&arena);
}

const kg_report kg_annotate_report = {summarise, tabulate, {[KG_FORMAT_JSON] = write_json}};
