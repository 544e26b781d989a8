#include "ingest/launches/order.h"

enum { BLOCK = 16 };

typedef KG_VEC(kg_timed) spare_room;

static void insertion_sort(kg_timed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        kg_timed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].time > item.time; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Only the left items that are later than the first right one have to move. */
static void merge(kg_timed *items, size_t middle, size_t end, spare_room *spare) {
    size_t out = middle;
    while (out && items[out - 1].time > items[middle].time)
        out--;
    size_t moved = middle - out;
    if (!moved)
        return;
    KG_RESERVE(*spare, moved);
    memcpy(spare->items, items + out, moved * sizeof *items);
    for (size_t left = 0, right = middle; left < moved;) {
        bool from_right = right < end && items[right].time < spare->items[left].time;
        items[out++] = from_right ? items[right++] : spare->items[left++];
    }
}

void kg_sort_timed(kg_timed *items, size_t count) {
    spare_room spare = {0};
    for (size_t begin = 0; begin < count; begin += BLOCK)
        insertion_sort(items + begin, KG_MIN((size_t)BLOCK, count - begin));
    for (size_t width = BLOCK; width < count; width *= 2)
        for (size_t begin = 0; begin + width < count; begin += 2 * width)
            merge(items + begin, width, KG_MIN(2 * width, count - begin), &spare);
    KG_FREE(spare);
}

size_t kg_seek_timed(const kg_timed *sorted, size_t count, size_t near, int64_t key) {
    size_t low = near, high = near;
    for (size_t stride = 1; low && sorted[low - 1].time >= key; stride *= 2) {
        high = low - 1;
        low -= KG_MIN(stride, low);
    }
    for (size_t stride = 1; high < count && sorted[high].time < key; stride *= 2) {
        low = high + 1;
        high = KG_MIN(high + stride, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted[middle].time < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

kg_timed *kg_launches_by_start(const kg_trace *trace) {
    kg_timed *order = KG_NEW(kg_timed, trace->launches.count);
    for (size_t i = 0; i < trace->launches.count; i++)
        order[i] = (kg_timed){trace->launches.items[i].start, (uint32_t)i};
    kg_sort_timed(order, trace->launches.count);
    return order;
}

void kg_reorder_launches(kg_trace *trace, kg_timed *order) {
    kg_launch *launches = trace->launches.items;
    for (uint32_t first = 0; first < trace->launches.count; first++) {
        if (order[first].index == first)
            continue;
        kg_launch held = launches[first];
        for (uint32_t place = first, from = KG_NO_ID; from != first; place = from) {
            from = order[place].index;
            launches[place] = from == first ? held : launches[from];
            order[place].index = place;
        }
    }
}
