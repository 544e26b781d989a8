/* A sampled function's machine code, both versions side by side. */
#include <math.h>

#include "report/annotate.h"
#include "report/html/sheet.h"

/* A longer listing shows only the lines around its samples. */
enum { WHOLE_LISTING_LINES = 400, CONTEXT_LINES = 4, MOST_LINES = 1200 };

static kg_listing find_listing(const kg_sheet *sheet, const kg_row *row, int side) {
    KG_EACH (profile, sheet->sides[side].runs->profiles)
        KG_EACH (name, row->sides[side].names) {
            const kg_kernel *kernel = kg_kernel_named(*profile, row->kind, *name);
            if (kernel && kernel->listing.count)
                return kernel->listing;
        }
    return (kg_listing){0};
}

static bool is_near_samples(kg_listing listing, size_t line) {
    for (size_t i = line - KG_MIN(line, CONTEXT_LINES); i < KG_MIN(listing.count, line + CONTEXT_LINES + 1);
         i++)
        if (listing.items[i].percent >= 0.5)
            return true;
    return false;
}

static void set_instruction(json_object *line, const kg_instruction *instruction) {
    double percent = instruction->percent;
    kg_set_text(line, "source", instruction->source);
    kg_set_word(line, "heat", percent > KG_HOT_PERCENT ? "hot" : percent > KG_WARM_PERCENT ? "warm" : NULL);
    kg_set_shown(line, "share", KG_FIELD_PERCENT, percent > 0 ? percent : NAN);
    kg_set_format(line, "address", "%llx", (unsigned long long)instruction->address);
    kg_set_text(line, "text", instruction->text);
}

static void set_listing(json_object *figure, kg_listing listing, int side) {
    kg_mix mix = kg_listing_mix(listing);
    kg_set_word(figure, "side", kg_side_titles[side]);
    kg_set_number(figure, "all", mix.written[KG_MIX_ALL]);
    kg_set_number(figure, "vector", mix.written[KG_MIX_VECTOR]);
    kg_set_number(figure, "fma", mix.written[KG_MIX_FMA]);
    kg_set_number(figure, "scalar", mix.written[KG_MIX_SCALAR_FLOAT]);
    bool skipping = false;
    for (size_t i = 0, lines = 0; i < listing.count; i++) {
        bool shown =
            listing.count <= WHOLE_LISTING_LINES || (lines < MOST_LINES && is_near_samples(listing, i));
        if (shown)
            set_instruction(kg_add_entry(figure, "lines"), &listing.items[i]);
        else if (!skipping)
            kg_set_word(kg_add_entry(figure, "lines"), "source", "\u2026");
        lines += shown;
        skipping = !shown;
    }
}

void kg_set_listings(json_object *data, const kg_sheet *sheet, const kg_row *row) {
    for (int side = 0; side < KG_SIDES; side++) {
        kg_listing listing = find_listing(sheet, row, side);
        if (!listing.count)
            continue;
        kg_set_flag(data, "code", true);
        set_listing(kg_add_entry(data, "listings"), listing, side);
    }
}
