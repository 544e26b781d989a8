#include "model/listing.h"

#include "base/vec.h"

kg_mix kg_listing_mix(kg_listing listing) {
    kg_mix mix = {{0}};
    KG_EACH (instruction, listing)
        for (unsigned i = 0; i < KG_MIX_COUNT; i++) {
            bool is_one = i == KG_MIX_ALL || instruction->classes >> i & 1;
            bool follows_one = instruction > listing.items && instruction[-1].classes >> i & 1;
            mix.written[i] += is_one;
            mix.percent[i] += is_one ? instruction->percent : 0;
            mix.percent_with_next[i] += is_one || follows_one ? instruction->percent : 0;
        }
    return mix;
}
