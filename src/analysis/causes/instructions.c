/* A function is not vectorised when it has no vector instruction, or when those have under 1% of its
 * samples while scalar floating point has 10% or more. Both count the samples of the next instruction too,
 * since the processor often reports a sample after the costly one. */
#include "analysis/causes/facts.h"
#include "base/buffer.h"

/* Percent of a function's samples. */
#define COLD 1.0
#define HOT 10.0
/* Compilers move a few instructions at any edit. */
#define SMALLEST_RATIO 1.25
enum { FEWEST_INSTRUCTIONS = 2, MOST_CLASSES = 3 };

static const char *const class_names[KG_MIX_COUNT] = {
    [KG_MIX_ALL] = "instructions",
    [KG_MIX_VECTOR] = "vector instructions",
    [KG_MIX_VECTOR_128] = "128-bit instructions",
    [KG_MIX_VECTOR_256] = "256-bit instructions",
    [KG_MIX_VECTOR_512] = "512-bit instructions",
    [KG_MIX_FMA] = "FMA",
    [KG_MIX_SCALAR_FLOAT] = "scalar float",
    [KG_MIX_DATA_MOVEMENT] = "data movement",
    [KG_MIX_ALIGNED_MOVE] = "aligned moves",
    [KG_MIX_UNALIGNED_MOVE] = "unaligned moves",
    [KG_MIX_PREFETCH] = "prefetches",
    [KG_MIX_BRANCH] = "branches",
};

/* A vector loop that never runs, beside a scalar one that does, is not vectorised. */
bool kg_is_vectorised(const kg_mix *mix) {
    return mix->written[KG_MIX_VECTOR] && !(mix->percent_with_next[KG_MIX_VECTOR] < COLD &&
                                            mix->percent_with_next[KG_MIX_SCALAR_FLOAT] >= HOT);
}

/* KG_MIX_VECTOR for widths that only the processor knows, such as SVE's. */
static kg_mix_class widest_class(const kg_mix *mix) {
    kg_mix_class widest = KG_MIX_VECTOR_512;
    while (widest > KG_MIX_VECTOR && !mix->written[widest])
        widest--;
    return widest;
}

static void add_class(kg_buf *text, kg_mix_class class, const kg_mix *before, const kg_mix *after) {
    if (before->written[class] != after->written[class])
        kg_buf_printf(text, "%s%s %u -> %u", text->len ? ", " : "", class_names[class],
                      before->written[class], after->written[class]);
}

/* Returns the heading, or NULL when the vectors are as they were. */
static const char *describe_vectors(kg_buf *text, const kg_mix *before, const kg_mix *after) {
    bool was = kg_is_vectorised(before), is = kg_is_vectorised(after);
    kg_mix_class old = widest_class(before), new = widest_class(after);
    if (was == is && (!was || old == new))
        return NULL;
    if (was != is && before->written[KG_MIX_VECTOR] && after->written[KG_MIX_VECTOR])
        kg_buf_printf(text, "samples in vector instructions %.0f%% -> %.0f%%", before->percent[KG_MIX_VECTOR],
                      after->percent[KG_MIX_VECTOR]);
    if (was)
        add_class(text, old, before, after);
    if (is)
        add_class(text, new, before, after);
    add_class(text, KG_MIX_FMA, before, after);
    return !is         ? "no longer vectorised"
           : !was      ? "now vectorised"
           : new < old ? "narrower vectors"
                       : "wider vectors";
}

static void describe_mix(kg_buf *text, const kg_mix *before, const kg_mix *after) {
    static const kg_mix_class weightiest_first[] = {
        KG_MIX_FMA,          KG_MIX_VECTOR,   KG_MIX_ALL,           KG_MIX_UNALIGNED_MOVE,
        KG_MIX_ALIGNED_MOVE, KG_MIX_PREFETCH, KG_MIX_DATA_MOVEMENT, KG_MIX_SCALAR_FLOAT,
        KG_MIX_BRANCH};
    size_t named = 0;
    for (size_t i = 0; i < KG_COUNT(weightiest_first) && named < MOST_CLASSES; i++) {
        kg_mix_class class = weightiest_first[i];
        uint32_t fewer = KG_MIN(before->written[class], after->written[class]);
        uint32_t more = KG_MAX(before->written[class], after->written[class]);
        bool came_or_went = more && !fewer && (class == KG_MIX_FMA || class == KG_MIX_PREFETCH);
        if (came_or_went || (more - fewer >= FEWEST_INSTRUCTIONS && more >= SMALLEST_RATIO * fewer)) {
            add_class(text, class, before, after);
            named++;
        }
    }
}

void kg_explain_instructions(kg_cause_list *list, const kg_facts *facts) {
    if (!facts->sides[KG_BASELINE].has_listing || !facts->sides[KG_CANDIDATE].has_listing)
        return;
    const kg_mix *before = &facts->sides[KG_BASELINE].mix, *after = &facts->sides[KG_CANDIDATE].mix;
    kg_buf text = {0};
    const char *heading = describe_vectors(&text, before, after);
    if (!heading)
        describe_mix(&text, before, after);
    if (text.len)
        kg_add_cause(list, "instructions", "%s: %s", heading ? heading : "other code", text.data);
    kg_buf_free(&text);
}
