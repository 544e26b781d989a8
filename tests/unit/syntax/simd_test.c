#include "support/unit.h"

#include "syntax/simd.h"

typedef struct {
    uint64_t found;
    uint32_t found_half, differing, digits;
} masks;

KG_KERNEL masks masks_of_kernel(kg_simd simd, const char *block, const char *other, char byte) {
    return (masks){simd.find(block, byte), simd.find_half(block, byte), simd.differ_half(block, other),
                   simd.digits_half(block)};
}

KG_SIMD_VARIANTS(masks, masks_of, (const char *block, const char *other, char byte), block, other, byte)

static void every_variant_agrees_with_a_byte_loop(void **state) {
    (void)state;
    uint64_t random = 0;
    for (unsigned round = 0; round < 4000; round++) {
        char block[KG_BLOCK], other[KG_BLOCK], byte = (char)(round / 2);
        masks expected = {0};
        for (unsigned i = 0; i < KG_BLOCK; i++) {
            block[i] = (char)(test_random(&random, 2) ? test_random(&random, 256)
                                                      : (unsigned char)byte + test_random(&random, 2));
            other[i] = (char)(block[i] ^ (test_random(&random, 2) << test_random(&random, 8)));
            expected.found |= (uint64_t)(block[i] == byte) << i;
            expected.differing |= (uint32_t)((uint64_t)(block[i] != other[i]) << i);
            expected.digits |= (uint32_t)((uint64_t)kg_is_digit(block[i]) << i);
        }
        kg_simd_choose(round % 2 ? KG_ISA_BEST : KG_ISA_SCALAR);
        masks actual = masks_of(block, other, byte);
        assert_int_equal(actual.found, expected.found);
        assert_int_equal(actual.found_half, (uint32_t)expected.found);
        assert_int_equal(actual.differing, expected.differing);
        assert_int_equal(actual.digits, expected.digits);
    }
}

static void parity_marks_what_is_inside_quotes(void **state) {
    (void)state;
    assert_int_equal(kg_prefix_parity(0x12), 0x0E);
    assert_int_equal(kg_prefix_parity(1), UINT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_agrees_with_a_byte_loop),
        cmocka_unit_test(parity_marks_what_is_inside_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
