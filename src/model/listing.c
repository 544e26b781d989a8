#include "model/listing.h"

#include "base/vec.h"

kg_mix kg_listing_mix(kg_listing listing) {
    kg_mix mix = {{0}, {0}};
    KG_EACH (instruction, listing)
        for (unsigned i = 0; i < KG_MIX_COUNT; i++)
            if (i == KG_MIX_ALL || instruction->classes >> i & 1) {
                mix.written[i]++;
                mix.percent[i] += instruction->percent;
            }
    return mix;
}
