/* Times the pairing of two runs, and the shortening of their names, in processor seconds. */
#include <stdio.h>
#include <time.h>

#include "match/names.h"
#include "match/pairing.h"
#include "support/sketch.h"

enum { LAUNCHES = 1000000 };

/* A quarter each: Triton kernels, one XLA family, long templates, and plain names. In a changed program
 * every counter and ordinal has moved, and every plain name is another. */
static const char *name_of(kg_arena *arena, size_t i, size_t shift) {
    switch (i % 4) {
    case 0:
        return kg_arena_printf(arena, "triton_poi_fused_add_op%zu_%zu", i % 400, i + 4 * shift);
    case 1:
        return kg_arena_printf(arena, "loop_fusion_%zu", i + 4 * shift);
    case 2:
        return kg_arena_printf(
            arena,
            "void lib::native::map_kernel<4, lib::native::op%zu(lib::Iterator&)::{lambda()#%zu}::"
            "operator()() const::{lambda(float)#1}, std::array<char*, 2ul> >(int, "
            "lib::native::Functor<float>, std::array<char*, 2ul>)",
            i, 2 + shift);
    default:
        return kg_arena_printf(arena, "%s%zu", shift ? "other" : "solver", i);
    }
}

static double seconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void measure(size_t count, size_t shift, const char *label) {
    kg_arena arena = {0};
    kg_runs runs[KG_SIDES] = {0};
    sketched *step = KG_ARENA_NEW(&arena, sketched, count + 1);
    for (int side = 0; side < KG_SIDES; side++) {
        for (size_t i = 0; i < count; i++)
            step[i] = (sketched){name_of(&arena, i, side ? shift : 0), (int64_t)(1000 + i * 7919 % 90000),
                                 kg_arena_printf(&arena, "op%zu", i % 300), (uint32_t)(1 + i % 50)};
        sketch_steps(&runs[side], step, (unsigned)(LAUNCHES / count));
    }
    kg_pairs pairs = {0};
    clock_t start = clock();
    kg_pair_kernels(&runs[KG_BASELINE], &runs[KG_CANDIDATE], NULL, &arena, &pairs);
    double pairing = seconds_since(start);

    size_t matches[KG_MATCH_REMOVED + 1] = {0};
    kg_str *names = KG_ARENA_NEW(&arena, kg_str, 2 * pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        matches[pairs.items[i].match]++;
        names[i] = pairs.items[i].name;
    }
    start = clock();
    kg_shorten_names(&arena, names, pairs.count, 60, names + pairs.count);
    printf("%6zu names, %-9s  pair %.3f s  shorten %.3f s ", count, label, pairing, seconds_since(start));
    for (kg_match match = 0; match <= KG_MATCH_REMOVED; match++)
        printf(" %s %zu", kg_match_name(match), matches[match]);
    putchar('\n');
    kg_pairs_free(&pairs);
    kg_runs_free(&runs[KG_BASELINE]);
    kg_runs_free(&runs[KG_CANDIDATE]);
    kg_arena_free(&arena);
}

int main(void) {
    printf("%d launches a side\n", LAUNCHES);
    for (size_t count = 10000; count <= 100000; count *= 10) {
        measure(count, 0, "unchanged");
        measure(count, 1, "changed");
    }
    return 0;
}
