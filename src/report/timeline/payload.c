#include "report/timeline/payload.h"

#include <zlib.h>

#include "report/escape.h"
#include "report/wrap.h"

/* More marks than this would make the page slow to open, however well they pack. */
enum { MOST_MARKS = 2200000, NAME_LETTERS = 20000 };

typedef struct {
    const kg_timeline *timeline;
    kg_coarseness coarseness;
    kg_buf names;
    kg_ids name_ids;      /* of those names */
    uint32_t *name_ranks; /* a name that did not fit has the rank after the last */
    size_t mark_count;
} packer;

typedef struct {
    double total;
    uint32_t id;
} ranked_name;

static int hottest_first(const void *left, const void *right) {
    const ranked_name *a = left, *b = right;
    return a->total != b->total ? KG_ORDER(b->total, a->total) : KG_ORDER(a->id, b->id);
}

static void rank_names(packer *p, size_t most_bytes) {
    size_t count = p->timeline->name_totals.count;
    ranked_name *order = KG_NEW(ranked_name, count);
    for (uint32_t id = 0; id < count; id++)
        order[id] = (ranked_name){p->timeline->name_totals.items[id], id};
    kg_sort(order, count, sizeof *order, hottest_first);
    p->name_ranks = KG_NEW(uint32_t, count);
    for (uint32_t i = 0, kept = 0; i < count; i++) {
        p->name_ranks[order[i].id] = kept;
        if (p->names.len > most_bytes)
            continue;
        kg_str name = kg_str_slice(p->timeline->names.keys.items[order[i].id], 0, 4 * NAME_LETTERS);
        kg_escape_plain(&p->names, kg_text_start(name, NAME_LETTERS));
        kg_buf_char(&p->names, '\n');
        KG_PUSH(p->name_ids, order[i].id);
        kept++;
    }
    free(order);
}

static void add_number(kg_buf *out, uint64_t value) {
    char *at = kg_buf_reserve(out, 10);
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    kg_buf_set_len(out, (size_t)(at - out->data));
}

static void add_track(packer *p, const kg_marks *marks, kg_buf *out) {
    int64_t quantum = p->coarseness.quantum, previous_end = 0;
    p->mark_count += marks->count;
    add_number(out, marks->count);
    KG_EACH (mark, *marks) {
        int64_t start = mark->start / quantum, gap = start - previous_end;
        add_number(out, gap < 0 ? 2 * (uint64_t)-gap - 1 : 2 * (uint64_t)gap);
        previous_end = start + (mark->end - mark->start + quantum / 2) / quantum;
    }
    KG_EACH (mark, *marks)
        add_number(out, (mark->end - mark->start + quantum / 2) / quantum);
    KG_EACH (mark, *marks)
        add_number(out, p->name_ranks[mark->name]);
    if (!p->coarseness.resolution)
        return;
    KG_EACH (mark, *marks)
        add_number(out, mark->count);
    KG_EACH (mark, *marks)
        add_number(out, (mark->busy + quantum / 2) / quantum);
}

static void serialise(packer *p, kg_buf *out) {
    kg_marks joined = {0};
    p->mark_count = 0;
    kg_buf_set_len(out, 0);
    add_number(out, p->coarseness.quantum);
    add_number(out, p->coarseness.resolution > 0);
    add_number(out, p->names.len);
    kg_buf_add(out, kg_buf_str(&p->names));
    KG_EACH (panel, p->timeline->panels)
        KG_EACH (lane, panel->lanes)
            for (int work = 0; work < KG_WORK_COUNT; work++) {
                kg_join_marks(&lane->tracks[work], p->coarseness.resolution, &joined);
                add_track(p, &joined, out);
            }
    KG_EACH (id, p->name_ids)
        add_number(out, *id);
    KG_FREE(joined);
}

static void deflate_into(kg_str plain, kg_buf *packed) {
    uLongf len = compressBound(plain.len);
    kg_buf_set_len(packed, 0);
    if (compress2((Bytef *)kg_buf_reserve(packed, len), &len, (const Bytef *)plain.data, plain.len, 4) !=
        Z_OK)
        kg_out_of_memory();
    kg_buf_set_len(packed, len);
}

static void add_base64(kg_buf *out, kg_str bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        bits = (bits & 0xFF) << 8 | (unsigned char)bytes.data[i];
        for (count += 8; count >= 6; count -= 6)
            kg_buf_char(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        kg_buf_char(out, digits[bits << (6 - count) & 63]);
}

/* The power of two that half of the launches are shorter than. */
static int64_t typical_length(const kg_timeline *timeline) {
    size_t by_bits[64] = {0}, count = 0;
    KG_EACH (panel, timeline->panels)
        KG_EACH (lane, panel->lanes)
            for (int work = 0; work < KG_WORK_COUNT; work++)
                KG_EACH (mark, lane->tracks[work]) {
                    by_bits[64 - __builtin_clzll((uint64_t)mark->busy | 1)]++;
                    count++;
                }
    int bits = 0;
    for (size_t seen = 0; bits < 60 && 2 * (seen += by_bits[bits]) < count;)
        bits++;
    return (int64_t)1 << bits;
}

/* Rounds times first, which keeps every launch; joins launches only when that is not enough. */
static kg_coarseness coarser(kg_coarseness now, int64_t typical) {
    if (!now.resolution && now.quantum * 10 <= typical / 8)
        return (kg_coarseness){now.quantum * 10, 0};
    kg_coarseness next = {now.quantum, now.resolution ? now.resolution * 2 : typical * 2};
    while (next.quantum * 10 <= next.resolution / 32)
        next.quantum *= 10;
    return next;
}

kg_coarseness kg_write_timeline_payload(const kg_timeline *timeline, size_t most_bytes, kg_buf *out) {
    packer p = {.timeline = timeline, .coarseness = {1, 0}};
    rank_names(&p, most_bytes / 2);
    int64_t typical = typical_length(timeline);
    kg_buf plain = {0}, packed = {0};
    for (;; p.coarseness = coarser(p.coarseness, typical)) {
        bool is_coarsest = p.coarseness.resolution > timeline->end / 2;
        serialise(&p, &plain);
        if (p.mark_count > MOST_MARKS && !is_coarsest)
            continue;
        deflate_into(kg_buf_str(&plain), &packed);
        if (packed.len / 3 * 4 <= most_bytes || is_coarsest)
            break;
    }
    add_base64(out, kg_buf_str(&packed));
    kg_buf_free(&plain);
    kg_buf_free(&packed);
    kg_buf_free(&p.names);
    KG_FREE(p.name_ids);
    free(p.name_ranks);
    return p.coarseness;
}
