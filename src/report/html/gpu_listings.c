/* A compiled kernel's instructions, both builds side by side. */
#include "report/html/sheet.h"

/* A longer listing shows only the lines around its marks. */
enum { WHOLE_LISTING_LINES = 400, CONTEXT_LINES = 2, MOST_LINES = 600 };

typedef enum { UNMARKED, OTHER_OPERANDS, MORE_OF_ITS_KIND } mark;

/* Line by line two listings hardly ever align, since registers and the schedule shift with any change. */
typedef struct {
    kg_intern lines, mnemonics;
    kg_ids counts; /* by mnemonic */
} census;

static kg_str mnemonic_of(kg_str text) {
    kg_str first = kg_str_split(&text, ' ');
    return kg_str_starts(first, "@") ? kg_str_split(&text, ' ') : first;
}

static census census_of(kg_listing listing) {
    census taken = {0};
    KG_EACH (instruction, listing) {
        uint32_t id = kg_intern_add(&taken.mnemonics, mnemonic_of(instruction->text));
        if (id == taken.counts.count)
            KG_PUSH(taken.counts, 0);
        taken.counts.items[id]++;
        kg_intern_add(&taken.lines, instruction->text);
    }
    return taken;
}

static uint32_t count_in(const census *taken, kg_str mnemonic) {
    uint32_t id = kg_intern_find(&taken->mnemonics, mnemonic);
    return id < taken->counts.count ? taken->counts.items[id] : 0;
}

static mark mark_of(kg_str text, const census *own, const census *other) {
    if (kg_intern_find(&other->lines, text) != KG_NO_ID)
        return UNMARKED;
    return count_in(own, mnemonic_of(text)) > count_in(other, mnemonic_of(text)) ? MORE_OF_ITS_KIND
                                                                                 : OTHER_OPERANDS;
}

static void set_lines(json_object *figure, kg_listing listing, const census *own, const census *other) {
    static const char *const heats[] = {NULL, "warm", "hot"};
    mark *marks = KG_NEW(mark, listing.count), strongest = OTHER_OPERANDS;
    for (size_t i = 0; i < listing.count; i++) {
        marks[i] = mark_of(listing.items[i].text, own, other);
        strongest = KG_MAX(strongest, marks[i]);
    }
    bool skipping = false;
    for (size_t i = 0, lines = 0; i < listing.count; i++) {
        bool shown = listing.count <= WHOLE_LISTING_LINES;
        for (size_t near = i - KG_MIN(i, CONTEXT_LINES); near < KG_MIN(listing.count, i + CONTEXT_LINES + 1);
             near++)
            shown |= marks[near] == strongest && lines < MOST_LINES;
        if (shown) {
            json_object *line = kg_add_entry(figure, "lines");
            kg_set_word(line, "heat", heats[marks[i]]);
            kg_set_format(line, "address", "%04llx", (unsigned long long)listing.items[i].address);
            kg_set_text(line, "text", listing.items[i].text);
        } else if (!skipping) {
            kg_set_word(kg_add_entry(figure, "lines"), "source", "\u2026");
        }
        lines += shown;
        skipping = !shown;
    }
    free(marks);
}

void kg_set_gpu_listings(json_object *data, const kg_row *row) {
    if (!kg_has_listings(&row->code))
        return;
    census both[] = {census_of(row->code.listings[KG_BASELINE]), census_of(row->code.listings[KG_CANDIDATE])};
    kg_set_flag(data, "code", true);
    for (int side = 0; side < KG_SIDES; side++) {
        json_object *figure = kg_add_entry(data, "listings");
        kg_set_word(figure, "side", kg_side_titles[side]);
        kg_set_number(figure, "all", (double)row->code.listings[side].count);
        kg_set_text(figure, "arch", row->code.kernels[side]->arch);
        set_lines(figure, row->code.listings[side], &both[side], &both[!side]);
    }
    for (int side = 0; side < KG_SIDES; side++) {
        kg_intern_free(&both[side].lines);
        kg_intern_free(&both[side].mnemonics);
        KG_FREE(both[side].counts);
    }
}
