/* The stage that undoes gzip or zstd. */
#include <zstd.h>

#include "base/limits.h"
#include "base/memory.h"
#include "io/gzip.h"
#include "io/stream.h"

enum { PACKED_CHUNK = 128 << 10, LARGEST_STEP = 1 << 30, SUSPECT_BYTES = 2 << 20 };
/* The first chunk holds all that a bomb needs to pass the limit. */
enum { FIRST_CHUNK = KG_EXPANSION_FREE_BYTES / KG_MAX_EXPANSION + 1 };

typedef struct {
    const char *name, *magic;
    void *(*create)(void);
    bool (*step)(void *state, kg_unpack_step *step);
    void (*destroy)(void *state);
} packing;

static void *zstd_new(void) {
    void *context = ZSTD_createDCtx();
    if (!context)
        kg_out_of_memory();
    return context;
}

static bool zstd_step(void *state, kg_unpack_step *step) {
    ZSTD_inBuffer in = {step->packed.data, step->packed.len, 0};
    ZSTD_outBuffer out = {step->to, step->room, 0};
    size_t outcome = ZSTD_decompressStream(state, &out, &in);
    step->packed = kg_str_slice(step->packed, in.pos, step->packed.len);
    step->made = out.pos;
    step->member_ended = outcome == 0;
    return !ZSTD_isError(outcome);
}

static void zstd_free(void *state) {
    ZSTD_freeDCtx(state);
}

static const packing packings[] = {
    {"gzip", "\x1f\x8b", kg_gzip_new, kg_gzip_step, kg_gzip_free},
    {"zstd", "\x28\xb5\x2f\xfd", zstd_new, zstd_step, zstd_free},
    {"zstd", "\x50\x2a\x4d\x18", zstd_new, zstd_step, zstd_free}, /* pzstd starts with a skippable frame */
};

typedef struct {
    kg_stream stream;
    const packing *packing;
    void *state;
    kg_buf input;
    kg_str unused;
    uint64_t packed_bytes, plain_bytes;
    bool between_members, input_ended, looked_ahead;
} unpacking_stream;

static kg_status take_input(unpacking_stream *self, kg_error *err) {
    size_t wanted = self->packed_bytes ? PACKED_CHUNK : FIRST_CHUNK;
    kg_buf_set_len(&self->input, 0);
    KG_TRY(kg_stream_fill(self->stream.below, &self->input, wanted, err));
    self->unused = kg_buf_str(&self->input);
    self->packed_bytes += self->input.len;
    self->input_ended = self->input.len < wanted;
    return KG_OK;
}

/* Unpacks the first chunk aside and keeps nothing, since a reader that stores what it is given would hold
 * gigabytes by the time that the limit is reached. */
static bool passes_limit_ahead(const unpacking_stream *self) {
    void *state = self->packing->create();
    char *scratch = KG_NEW(char, PACKED_CHUNK);
    kg_unpack_step step = {kg_buf_str(&self->input)};
    uint64_t plain = 0;
    for (bool moving = true; moving && plain <= KG_EXPANSION_FREE_BYTES; plain += step.made) {
        size_t left = step.packed.len;
        step = (kg_unpack_step){step.packed, scratch, PACKED_CHUNK};
        moving = self->packing->step(state, &step) && (step.made || step.packed.len < left);
    }
    free(scratch);
    self->packing->destroy(state);
    return plain > KG_EXPANSION_FREE_BYTES;
}

static bool is_bomb(unpacking_stream *self) {
    if (self->plain_bytes < SUSPECT_BYTES ||
        self->plain_bytes / KG_MAX_EXPANSION <= self->packed_bytes - self->unused.len)
        return false;
    bool look_ahead = !self->looked_ahead && self->packed_bytes <= FIRST_CHUNK;
    self->looked_ahead = true;
    return self->plain_bytes > KG_EXPANSION_FREE_BYTES || (look_ahead && passes_limit_ahead(self));
}

static kg_status unpack_once(unpacking_stream *self, kg_unpack_step *step, kg_error *err) {
    const char *file = self->stream.name, *name = self->packing->name;
    bool intact = self->packing->step(self->state, step);
    bool stuck = !step->made && !step->member_ended && step->packed.len == self->unused.len;
    if (!intact || (stuck && step->packed.len))
        return kg_fail(err, KG_ERR_MALFORMED, file, KG_AT_OFFSET(self->plain_bytes),
                       "copy or compress the file again", "its %s data is damaged", name);
    if (stuck && self->input_ended)
        return kg_fail(err, KG_ERR_TRUNCATED, file, KG_AT_OFFSET(self->plain_bytes),
                       "copy the file again, or let the profiler finish writing it", "its %s data is cut off",
                       name);
    self->unused = step->packed;
    self->between_members = step->member_ended;
    self->plain_bytes += step->made;
    if (is_bomb(self))
        return kg_fail(err, KG_ERR_LIMIT, file, KG_AT_OFFSET(self->plain_bytes),
                       "if it is a real trace, unpack it first",
                       "past a limit: it unpacks to more than %d times its size", KG_MAX_EXPANSION);
    return KG_OK;
}

static kg_status read_unpacked(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err) {
    unpacking_stream *self = (unpacking_stream *)stream;
    for (*got = 0; !*got;) {
        if (!self->unused.len && !self->input_ended)
            KG_TRY(take_input(self, err));
        /* Tape-style tools pad the last member with zeros. */
        while (self->between_members && self->unused.len && !self->unused.data[0])
            self->unused.data++, self->unused.len--;
        if (self->between_members && !self->unused.len) {
            if (self->input_ended)
                break;
            continue;
        }
        kg_unpack_step step = {self->unused, to, KG_MIN(room, (size_t)LARGEST_STEP)};
        KG_TRY(unpack_once(self, &step, err));
        *got = step.made;
    }
    return KG_OK;
}

static void release_unpacked(kg_stream *stream) {
    unpacking_stream *self = (unpacking_stream *)stream;
    self->packing->destroy(self->state);
    kg_buf_free(&self->input);
}

kg_stream *kg_stream_unpacked(kg_stream *below, kg_str head) {
    for (size_t i = 0; i < KG_COUNT(packings); i++)
        if (kg_str_starts(head, packings[i].magic)) {
            unpacking_stream *self = KG_NEW(unpacking_stream, 1);
            self->stream = (kg_stream){read_unpacked, release_unpacked, below, below->name};
            self->packing = &packings[i];
            self->state = packings[i].create();
            return &self->stream;
        }
    return below;
}
