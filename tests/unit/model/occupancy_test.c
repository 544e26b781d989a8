#include <math.h>

#include "model/occupancy.h"
#include "support/unit.h"

/* Worked out from the vendors' limits, mostly at the edge of a step. */
static void follows_each_limit(void **state) {
    (void)state;
    const struct {
        const char *arch;
        uint32_t registers, scalars, shared_bytes, threads, warp_size;
        double percent;
        kg_occupancy_limit limit;
    } cases[] = {
        {"sm_70", 32, 0, 33000, 256, 32, 25, KG_LIMITED_BY_SHARED_MEMORY},
        {"sm_75", 64, 0, 0, 0, 32, 100, KG_LIMITED_BY_NOTHING},
        {"sm_75", 65, 0, 0, 0, 32, 75, KG_LIMITED_BY_REGISTERS},
        {"sm_80", 16, 0, 0, 32, 32, 50, KG_LIMITED_BY_BLOCK_SIZE},
        {"sm_80", 16, 0, 19968, 256, 32, 100, KG_LIMITED_BY_NOTHING},
        {"sm_80", 16, 0, 19969, 256, 32, 87.5, KG_LIMITED_BY_SHARED_MEMORY},
        {"sm_86", 16, 0, 0, 1024, 32, 200.0 / 3, KG_LIMITED_BY_BLOCK_SIZE},
        {"sm_90a", 16, 0, 29184, 256, 32, 100, KG_LIMITED_BY_NOTHING}, /* with the driver's reserve */
        {"sm_90a", 16, 0, 29185, 256, 32, 87.5, KG_LIMITED_BY_SHARED_MEMORY},
        {"sm_100", 255, 0, 0, 512, 32, 0, KG_LIMITED_BY_REGISTERS},
        {"sm_120", 16, 0, 0, 32, 32, 50, KG_LIMITED_BY_BLOCK_SIZE},
        {"gfx908", 24, 16, 0, 256, 64, 100, KG_LIMITED_BY_NOTHING},
        {"gfx908", 24, 90, 0, 256, 64, 80, KG_LIMITED_BY_SCALAR_REGISTERS},
        {"gfx90a", 129, 16, 0, 64, 64, 37.5, KG_LIMITED_BY_REGISTERS},
        {"gfx942", 8, 16, 20480, 256, 64, 37.5, KG_LIMITED_BY_SHARED_MEMORY},
        {"gfx950", 8, 16, 20480, 256, 64, 100, KG_LIMITED_BY_NOTHING},
        {"gfx1030", 102, 104, 0, 128, 32, 56.25, KG_LIMITED_BY_REGISTERS},
        {"gfx1100", 96, 16, 0, 128, 32, 100, KG_LIMITED_BY_NOTHING},
        {"gfx1100", 96, 16, 0, 256, 64, 50, KG_LIMITED_BY_REGISTERS},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_occupancy found =
            kg_occupancy_of(kg_str_of(cases[i].arch), &(kg_resources){.registers = cases[i].registers,
                                                                      .scalar_registers = cases[i].scalars,
                                                                      .shared_bytes = cases[i].shared_bytes,
                                                                      .launch_bound = cases[i].threads,
                                                                      .warp_size = cases[i].warp_size});
        if (!(fabs(found.percent - cases[i].percent) < 1e-9) || found.limit != cases[i].limit)
            fail_msg("case %zu, %s: %g%%, limit %d", i, cases[i].arch, found.percent, (int)found.limit);
    }
}

static void knows_only_whole_names(void **state) {
    (void)state;
    const char *const unknown[] = {"sm_8", "sm_61", "gfx90", "gfx9-4-generic", ""};
    for (size_t i = 0; i < KG_COUNT(unknown); i++)
        assert_true(isnan(kg_occupancy_of(kg_str_of(unknown[i]), &(kg_resources){0}).percent));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_each_limit),
        cmocka_unit_test(knows_only_whole_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
