/* Three small kernels to record with perf. Usage: kernels [ROUNDS]
 * -DEXTRA_PERCENT=15 gives vector_add that much more work, as a known slowdown. */
#include <stdio.h>
#include <stdlib.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

/* Everything fits the cache, so that the time goes to instructions. */
enum { SIDE = 64, LENGTH = SIDE * SIDE, MULTIPLIES = 8, ADDS = 400, SUMS = 300, DEFAULT_ROUNDS = 200 };

#define KERNEL __attribute__((noinline, aligned(64)))

KERNEL static void matrix_multiply(float *restrict c, const float *restrict a, const float *restrict b) {
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                c[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
}

KERNEL static void vector_add(float *restrict sums, const float *restrict terms) {
    for (int i = 0; i < LENGTH; i++)
        sums[i] += terms[i];
}

KERNEL static float reduce(const float *values) {
    float sum = 0;
    for (int i = 0; i < LENGTH; i++)
        sum += values[i];
    return sum;
}

int main(int argc, char **argv) {
    static _Alignas(64) float a[LENGTH], b[LENGTH], c[LENGTH];
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_ROUNDS;
    for (int i = 0; i < LENGTH; i++)
        a[i] = b[i] = (float)(i % 7) / 8;
    double checksum = 0;
    for (long round = 0; round < rounds; round++) {
        for (int i = 0; i < MULTIPLIES; i++)
            matrix_multiply(c, a, b);
        for (int i = 0; i < ADDS + ADDS * EXTRA_PERCENT / 100; i++)
            vector_add(c, a);
        for (int i = 0; i < SUMS; i++) {
            c[i] = 1; /* or the compiler would sum only once */
            checksum += (double)reduce(c);
        }
    }
    printf("%g\n", checksum);
    return 0;
}
