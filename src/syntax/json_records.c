#include "syntax/json_records.h"

#include "base/memory.h"
#include "syntax/json.h"
#include "syntax/json_gap.h"
#include "syntax/json_text.h"
#include "syntax/simd.h"

enum { HALF = KG_BLOCK / 2, MOST_NODES = 2048, MOST_SIBLINGS = 20 };
/* A guess that fails this often, each time within so many bytes of the last, is given up. */
enum { MOST_STRIKES = 8, STRIKE_BYTES = 8192 };
/* The bytes may come from memory or from another core, so they are asked for this far ahead. */
enum { FETCH_AHEAD = 2048 };
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A gap that was seen. Its children are the gaps that followed its value, the oldest first. */
typedef struct node {
    char text[KG_BLOCK];
    uint32_t masks[2]; /* the bytes of each half that count */
    kg_gap gap;
    uint64_t field_bits;
    kg_str *value, *inner_values[KG_GAP_VALUES];
    bool crowded;
    struct node *child, *sibling;
    /* Most values are as long as the one before. Guessing so lets the processor start on the next gap
     * while it still checks the value. `guess_mask` has the bits up to `guess`, or none for no guess. */
    uint32_t guess, guess_mask, strikes;
    uint64_t missed_at;
} node;

typedef enum { DONE, NEEDS_INPUT, FAILED } outcome;

typedef struct {
    kg_window *window;
    kg_record_scan *scan;
    kg_error *err;
    kg_status status;
    outcome outcome;      /* why a slow step returned NULL */
    bool inside_record;   /* under NEEDS_INPUT */
    uint8_t follows[256]; /* for each byte, the KG_THEN bits that it suits */
    kg_record record;
    kg_buf unescaped[KG_RECORD_FIELDS];
    node root, unlisted[2];
    size_t node_count;
    node nodes[MOST_NODES];
} scanner;

static void *stop(scanner *self, outcome why) {
    self->outcome = why;
    self->inside_record = true;
    return NULL;
}

static void *fail(scanner *self, const char *at, const char *problem) {
    const char *name = kg_source_name(self->window->source);
    kg_place place = KG_AT_OFFSET(kg_window_offset(self->window, at));
    self->status = problem ? kg_json_malformed(name, place, problem, self->err)
                           : kg_json_too_deep(name, place, self->err);
    return stop(self, FAILED);
}

/* Reads a string that has escapes or stray quotes, and returns its closing quote. */
static const char *take_hard_string(scanner *self, const char *text, unsigned field) {
    const char *quote = kg_json_string_end(text, self->window->end, '}', false);
    if (!quote)
        return stop(self, NEEDS_INPUT);
    kg_str value = kg_str_between(text, quote);
    if (kg_swallowed_key(self->scan, value))
        return fail(self, text, "a string has lost its closing quote");
    if (field < KG_RECORD_FIELDS && memchr(value.data, '\\', value.len)) {
        kg_buf *clean = &self->unescaped[field];
        clean->len = 0;
        kg_json_unescape(value, clean);
        memset(kg_buf_reserve(clean, KG_WINDOW_PADDING), 0, KG_WINDOW_PADDING);
        value = kg_buf_str(clean);
    }
    self->record.values[field] = value;
    return quote;
}

/* Returns where a new child goes. When there are too many, the values in them were too many to learn. */
static node **make_room(node *parent) {
    size_t count = 0;
    for (const node *child = parent->child; child; child = child->sibling)
        count++;
    if (count == MOST_SIBLINGS) {
        parent->child = NULL;
        parent->crowded = true;
    }
    node **link = &parent->child;
    while (*link)
        link = &(*link)->sibling;
    return link;
}

static node *remember(scanner *self, node *parent, const char *text, kg_gap gap) {
    /* Whatever is not listed is parsed again each time; the list is emptied between records. */
    bool listed = gap.len <= KG_BLOCK && self->node_count < MOST_NODES && parent != &self->unlisted[0] &&
                  parent != &self->unlisted[1];
    node *added = listed ? &self->nodes[self->node_count++] : &self->unlisted[parent == &self->unlisted[0]];
    if (listed && !parent->crowded)
        kg_widen_gap(self->scan, (kg_str){text, KG_MIN((size_t)(self->window->end - text), (size_t)KG_BLOCK)},
                     &gap);
    *added =
        (node){.gap = gap, .field_bits = UINT64_C(1) << gap.field, .value = &self->record.values[gap.field]};
    for (unsigned i = 0; i < KG_GAP_VALUES; i++) {
        unsigned field = i < gap.value_count ? gap.values[i].field : KG_RECORD_FIELDS;
        added->field_bits |= UINT64_C(1) << field;
        added->inner_values[i] = &self->record.values[field];
    }
    if (!listed)
        return added;
    memcpy(added->text, text, gap.len);
    uint64_t mask = gap.len == KG_BLOCK ? UINT64_MAX : (UINT64_C(1) << gap.len) - 1;
    added->masks[0] = (uint32_t)mask;
    added->masks[1] = (uint32_t)(mask >> HALF);
    return *make_room(parent) = added;
}

/* The slow step: parses the gap at *at, after the value at `value`. It moves *at if the value goes on. */
static node *learn(scanner *self, node *parent, const char *value, const char **at) {
    if (parent->gap.then == KG_THEN_STRING && !(*at = take_hard_string(self, value, parent->gap.field)))
        return NULL;
    if (parent->gap.then == KG_THEN_WORD) {
        *at = kg_json_word_end(*at, self->window->end);
        *parent->value = kg_str_between(value, *at);
    }
    kg_gap gap;
    const char *problem = NULL;
    switch (kg_parse_gap(self->scan, &parent->gap, kg_str_between(*at, self->window->end), &gap, &problem)) {
    case KG_GAP_FOUND:
        return remember(self, parent, *at, gap);
    case KG_GAP_BRACKET:
        self->window->at = *at + gap.len;
        self->scan->stop = KG_STOP_AT_BRACKET;
        return stop(self, DONE);
    case KG_GAP_BROKEN:
        return fail(self, *at + gap.len, problem);
    case KG_GAP_NO_RECORD:
        stop(self, NEEDS_INPUT);
        self->inside_record = false;
        return NULL;
    default:
        return stop(self, NEEDS_INPUT);
    }
}

/* The end of an array or object whose content is not wanted. */
KG_KERNEL const char *skip_nested_kernel(kg_simd simd, scanner *self, const char *at) {
    char closers[KG_MAX_NESTING];
    size_t depth = 0;
    for (const char *end = self->window->end; at < end;) {
        uint32_t marks = simd.find_half(at, '"') | simd.find_half(at, '[') | simd.find_half(at, ']') |
                         simd.find_half(at, '{') | simd.find_half(at, '}');
        const char *next = at + HALF;
        for (; marks; marks &= marks - 1) {
            const char *mark = at + __builtin_ctz(marks);
            if (*mark == '"') {
                const char *quote = kg_json_string_end(mark + 1, end, ']', false);
                next = quote ? quote + 1 : end;
                break;
            }
            if (*mark == '[' || *mark == '{') {
                if (depth == KG_MAX_NESTING - KG_RECORD_DEPTH)
                    return fail(self, mark, NULL);
                closers[depth++] = *mark == '[' ? ']' : '}';
            } else if (!depth || *mark != closers[--depth]) {
                return fail(self, mark, "a bracket closes nothing");
            } else if (!depth) {
                return mark + 1;
            }
        }
        at = next;
    }
    return stop(self, NEEDS_INPUT);
}

KG_SIMD_VARIANTS(const char *, skip_nested, (scanner * self, const char *at), self, at)

KG_KERNEL void fetch_ahead(const char *at) {
    __builtin_prefetch((const void *)((uintptr_t)at + FETCH_AHEAD)); /* NOLINT(performance-no-int-to-ptr) */
}

/* The same for the usual array, which holds no object and no escape: only its brackets need counting. */
KG_KERNEL const char *skip_array(kg_simd simd, scanner *self, const char *start) {
    uint64_t in_string = 0;
    int depth = 0;
    for (const char *at = start; at < self->window->end; at += KG_BLOCK) {
        fetch_ahead(at);
        uint64_t quoted = kg_prefix_parity(simd.find(at, '"')) ^ in_string;
        uint64_t opens = simd.find(at, '[') & ~quoted, closes = simd.find(at, ']') & ~quoted;
        uint64_t hard = simd.find(at, '\\') | simd.find(at, '{') | simd.find(at, '}');
        if (UNLIKELY(depth + __builtin_popcountll(opens) > KG_MAX_NESTING - KG_RECORD_DEPTH))
            break;
        for (closes &= ~hard & (hard - 1); closes; closes &= closes - 1)
            if (--depth + __builtin_popcountll(opens & (closes ^ (closes - 1))) == 0)
                return at + __builtin_ctzll(closes) + 1;
        if (hard)
            break;
        depth += __builtin_popcountll(opens);
        in_string = -(quoted >> (KG_BLOCK - 1));
    }
    return skip_nested(self, start);
}

KG_KERNEL bool gap_is_at(kg_simd simd, const scanner *self, const node *known, const char *at) {
    if (simd.differ_half(at, known->text) & known->masks[0])
        return false;
    if (known->masks[1] && simd.differ_half(at + HALF, known->text + HALF) & known->masks[1])
        return false;
    return known->gap.then == KG_THEN_STRING ||
           self->follows[(unsigned char)at[known->gap.len]] & known->gap.then;
}

static void guess_again(const scanner *self, node *known, size_t len) {
    known->strikes = self->record.offset - known->missed_at < STRIKE_BYTES ? known->strikes + 1 : 0;
    known->missed_at = self->record.offset;
    known->guess = (uint32_t)len;
    known->guess_mask = len < HALF - 1 && known->strikes < MOST_STRIKES ? (UINT32_C(2) << len) - 1 : 0;
}

/* Whether the first of these marks is where the guess says. */
KG_KERNEL bool guess_holds(const node *known, uint32_t marks) {
    return (marks ^ (marks - 1)) == known->guess_mask;
}

/* Each of these two stores the value, and returns its end or NULL. */
KG_KERNEL const char *take_string(kg_simd simd, scanner *self, node *known, const char *text) {
    const char *at = text + known->guess;
    uint32_t marks = simd.find_half(text, '"') | simd.find_half(text, '\\');
    if (!guess_holds(known, marks)) {
        for (at = text; UNLIKELY(!marks); marks = simd.find_half(at, '"') | simd.find_half(at, '\\')) {
            if ((at += HALF) >= self->window->end)
                return stop(self, NEEDS_INPUT);
            fetch_ahead(at);
        }
        at += __builtin_ctz(marks);
        if (UNLIKELY(known->strikes < MOST_STRIKES))
            guess_again(self, known, (size_t)(at - text));
    }
    if (UNLIKELY(*at != '"'))
        return take_hard_string(self, text, known->gap.field);
    *known->value = kg_str_between(text, at);
    return at;
}

KG_KERNEL const char *take_word(kg_simd simd, scanner *self, node *known, const char *text) {
    const char *at = text + known->guess;
    uint32_t others = ~(simd.digits_half(text) | simd.find_half(text, '.'));
    if (!guess_holds(known, others)) {
        at = text + __builtin_ctz(others | UINT32_C(1) << (HALF - 1));
        while (UNLIKELY(self->follows[(unsigned char)*at] & KG_THEN_WORD))
            at++; /* the padding ends it at the latest */
        if (UNLIKELY(known->strikes < MOST_STRIKES))
            guess_again(self, known, (size_t)(at - text));
    }
    *known->value = kg_str_between(text, at);
    return at;
}

/* Returns the end of the record that follows `at`, or NULL. */
KG_KERNEL const char *scan_record(kg_simd simd, scanner *self, const char *at) {
    uint64_t present = 0;
    const char *value = at;
    for (node *parent = &self->root;;) {
        node *known = parent->child;
        fetch_ahead(at);
        while (known && UNLIKELY(!gap_is_at(simd, self, known, at)))
            known = known->sibling;
        if (UNLIKELY(!known)) {
            const char *moved = at;
            if (!(known = learn(self, parent, value, &moved)))
                return NULL;
            at = moved;
        }
        value = at + known->gap.len;
        present |= known->field_bits;
        if (known->gap.value_count)
            for (unsigned i = 0; i < KG_GAP_VALUES; i++)
                *known->inner_values[i] =
                    (kg_str){at + known->gap.values[i].offset, known->gap.values[i].len};
        if (known->gap.then == KG_THEN_WORD) {
            at = take_word(simd, self, known, value);
        } else if (known->gap.then == KG_THEN_STRING) {
            if (UNLIKELY(!(at = take_string(simd, self, known, value))))
                return NULL;
        } else if (known->gap.then == KG_THEN_END) {
            self->record.present = present;
            return value;
        } else {
            if (!(at = skip_array(simd, self, value)))
                return NULL;
            *known->value = kg_str_between(value, at);
        }
        parent = known;
    }
}

KG_KERNEL outcome scan_window_kernel(kg_simd simd, scanner *self) {
    kg_window *window = self->window;
    kg_record_scan *scan = self->scan;
    while ((self->record.offset = kg_window_offset(window, window->at)) < scan->limit) {
        if (UNLIKELY(self->node_count == MOST_NODES)) {
            self->node_count = 0;
            self->root.child = NULL;
        }
        const char *end = scan_record(simd, self, window->at);
        if (UNLIKELY(!end))
            return self->outcome;
        if (UNLIKELY(self->status = scan->take(scan->context, &self->record, self->err)))
            return FAILED;
        window->at = end;
    }
    scan->stop = KG_STOP_AT_LIMIT;
    return DONE;
}

KG_SIMD_VARIANTS(outcome, scan_window, (scanner * self), self)

static kg_status scan_all(scanner *self) {
    kg_window *window = self->window;
    outcome last;
    while ((last = scan_window(self)) == NEEDS_INPUT && !window->last)
        KG_TRY(kg_window_refill(window, self->err));
    if (last != NEEDS_INPUT)
        return self->status;
    if (self->inside_record)
        return kg_json_cut_off(kg_source_name(window->source), KG_AT_OFFSET(window->end_offset), self->err);
    self->scan->stop = KG_STOP_AT_END;
    return KG_OK;
}

kg_status kg_scan_records(kg_window *window, kg_record_scan *scan, kg_error *err) {
    scanner *self = KG_NEW(scanner, 1);
    self->window = window;
    self->scan = scan;
    self->err = err;
    self->root.gap.then = KG_THEN_END;
    for (unsigned i = 0; i < KG_COUNT(self->follows); i++) {
        char byte = (char)i;
        self->follows[i] = (uint8_t)(KG_THEN_STRING | KG_THEN_END | (byte == '[' ? KG_THEN_ARRAY : 0) |
                                     (byte == '{' ? KG_THEN_OBJECT : 0) |
                                     (kg_json_word_end(&byte, &byte + 1) != &byte ? KG_THEN_WORD : 0));
    }
    kg_status status = scan_all(self);
    for (size_t i = 0; i < KG_RECORD_FIELDS; i++)
        kg_buf_free(&self->unescaped[i]);
    free(self);
    return status;
}
