#include "base/select.h"

#include "base/hash.h"

/* Leaves no larger value before `place`, and no smaller one after it. Pivots are scattered by a hash, so
 * sorted and periodic input is no slower than any other. */
static void select_place(double *values, ptrdiff_t count, ptrdiff_t place) {
    ptrdiff_t low = 0, high = count - 1;
    for (uint64_t round = 0; low < high; round++) {
        double pivot = values[low + (ptrdiff_t)(kg_hash_number(round) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double kept = values[left];
                values[left++] = values[right];
                values[right--] = kept;
            }
        }
        if (place <= right)
            high = right;
        else if (place >= left)
            low = left;
        else
            return;
    }
}

double kg_quantile(double *values, size_t count, double share) {
    if (!count)
        return 0;
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    select_place(values, (ptrdiff_t)count, (ptrdiff_t)below);
    if (below + 1 >= count || position == (double)below)
        return values[below];
    double next = values[below + 1];
    for (size_t i = below + 2; i < count; i++)
        next = KG_MIN(next, values[i]);
    return values[below] + (next - values[below]) * (position - (double)below);
}

double kg_median(double *values, size_t count) {
    return kg_quantile(values, count, 0.5);
}
