#include "base/select.h"

#include "base/vec.h"
#include "support/unit.h"

static int ascending(const void *a, const void *b) {
    return KG_ORDER(*(const double *)a, *(const double *)b);
}

static void quantiles_agree_with_a_sort(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 1; count < 200; count++) {
        double values[200], sorted[200];
        for (size_t i = 0; i < count; i++)
            values[i] = sorted[i] = (double)test_random(&seed, count % 2 ? 4 : 1000);
        kg_sort(sorted, count, sizeof *sorted, ascending);
        assert_true(kg_median(values, count) == (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
        assert_true(kg_quantile(values, count, 0) == sorted[0]);
        assert_true(kg_quantile(values, count, 1) == sorted[count - 1]);
    }
    assert_true(kg_median(NULL, 0) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(quantiles_agree_with_a_sort)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
