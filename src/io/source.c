#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/quantity.h"
#include "io/folder.h"
#include "io/source_state.h"

/* A chunk fits the second-level cache, so the scanner finds what the kernel has just copied. */
enum { DEFAULT_CHUNK = 128 << 10, MAGIC_BYTES = 16, ENOUGH_TO_SNIFF = 512 };

static kg_status fail_to_read(const char *name, kg_error *err) {
    const char *fix = errno == ENOENT ? "check the path, and that the profiler wrote its output there"
                                      : "check that it is a file, and that this user may read it";
    if (errno == ENOENT && strpbrk(name, "*?"))
        fix = "the shell did not expand this pattern: remove its quotes, or check that it matches a file";
    return kg_fail(err, KG_ERR_UNREADABLE, name, KG_NOWHERE, fix, "cannot read it: %s", strerror(errno));
}

void kg_source_advance(kg_source *in, size_t count) {
    uint64_t done = atomic_fetch_add(&in->stored_done, count) + count;
    if (in->options.progress)
        in->options.progress(in->options.progress_context, in->name,
                             in->stored_size ? KG_MIN(done, in->stored_size) : done, in->stored_size);
}

/* Reads stored bytes. A pipe ignores the offset. */
static kg_status read_stored(kg_source *in, uint64_t offset, char *to, size_t room, size_t *got,
                             kg_error *err) {
    bool sized = in->stored_size || in->descriptor < 0;
    *got = 0;
    room = sized ? (size_t)KG_MIN(room, in->stored_size - offset) : room;
    if (!room)
        return KG_OK;
    ssize_t count = (ssize_t)room;
    if (in->descriptor < 0)
        memcpy(to, in->bytes.data + offset, room);
    else
        do
            count = sized ? pread(in->descriptor, to, room, (off_t)offset) : read(in->descriptor, to, room);
        while (count < 0 && errno == EINTR);
    if (count < 0)
        return fail_to_read(in->name, err);
    if (sized && !count)
        return kg_fail(err, KG_ERR_UNREADABLE, in->name, KG_AT_OFFSET(offset),
                       "wait until the profiler has finished writing it", "it shrank while it was read");
    *got = (size_t)count;
    kg_source_advance(in, *got);
    return KG_OK;
}

kg_status kg_source_read_at(kg_source *in, uint64_t offset, char *to, size_t count, kg_error *err) {
    for (size_t done = 0, got = 1; done < count && got; done += got)
        KG_TRY(read_stored(in, in->bom_bytes + offset + done, to + done, count - done, &got, err));
    return KG_OK;
}

typedef struct {
    kg_stream stream;
    kg_source *source;
    uint64_t offset;
} stored_stream;

static kg_status read_in_order(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err) {
    stored_stream *self = (stored_stream *)stream;
    kg_status status = read_stored(self->source, self->offset, to, room, got, err);
    self->offset += *got;
    return status;
}

static kg_status add_stage(kg_source *in, kg_stream *(*stage)(kg_stream *, kg_str), kg_error *err) {
    kg_str magic;
    KG_TRY(kg_stream_peek(&in->stream, MAGIC_BYTES, &magic, err));
    kg_stream *below = in->stream;
    in->stream = stage(below, magic);
    in->decoded |= in->stream != below;
    return KG_OK;
}

static kg_status start_stream(kg_source *in, kg_error *err) {
    stored_stream *stored = KG_NEW(stored_stream, 1);
    *stored = (stored_stream){{.read = read_in_order, .name = in->name}, in};
    in->stream = &stored->stream;
    KG_TRY(add_stage(in, kg_stream_unpacked, err));
    KG_TRY(add_stage(in, kg_stream_from_utf16, err));
    kg_status status = kg_stream_peek(&in->stream, KG_HEAD_BYTES, &in->head, err);
    if (kg_str_take_prefix(&in->head, "\xEF\xBB\xBF"))
        kg_stream_drop(in->stream, in->bom_bytes = 3);
    /* The reader meets the cut itself, so that a policy can allow it. */
    return status == KG_ERR_TRUNCATED && in->head.len >= ENOUGH_TO_SNIFF ? KG_OK : status;
}

static kg_source *new_source(const char *name, const kg_source_options *options) {
    kg_source *in = KG_NEW(kg_source, 1);
    in->name = kg_arena_copy(&in->arena, kg_str_of(name)).data;
    in->descriptor = -1;
    if (options)
        in->options = *options;
    in->options.threads = KG_MAX(in->options.threads, 1);
    if (!in->options.chunk_bytes)
        in->options.chunk_bytes = DEFAULT_CHUNK;
    return in;
}

static kg_status hand_over(kg_source *in, kg_status status, kg_source **out) {
    if (status)
        kg_source_close(in);
    *out = status ? NULL : in;
    return status;
}

kg_status kg_source_open(const char *path, const kg_source_options *options, kg_source **out, kg_error *err) {
    bool is_stdin = strcmp(path, "-") == 0;
    kg_source *in = new_source(is_stdin ? "standard input" : path, options);
    in->descriptor = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (in->descriptor < 0 || fstat(in->descriptor, &info) != 0)
        return hand_over(in, fail_to_read(in->name, err), out);
    if (S_ISREG(info.st_mode) && !is_stdin)
        in->stored_size = (uint64_t)info.st_size;
    return hand_over(in, start_stream(in, err), out);
}

kg_status kg_source_open_bytes(const char *name, kg_str bytes, const kg_source_options *options,
                               kg_source **out, kg_error *err) {
    kg_source *in = new_source(name, options);
    in->bytes = bytes;
    in->stored_size = bytes.len;
    return hand_over(in, start_stream(in, err), out);
}

void kg_source_close(kg_source *in) {
    if (!in)
        return;
    kg_readahead_stop(in->ahead);
    kg_stream_close(in->stream);
    if (in->descriptor >= 0)
        close(in->descriptor);
    kg_remove_folder(in->temporary_folder);
    kg_buf_free(&in->spare_block);
    kg_arena_free(&in->arena);
    free(in);
}

const char *kg_source_name(const kg_source *in) {
    return in->name;
}

unsigned kg_source_threads(const kg_source *in) {
    return in->options.threads;
}

size_t kg_source_chunk_bytes(const kg_source *in) {
    return in->options.chunk_bytes;
}

kg_str kg_source_head(const kg_source *in) {
    return in->head;
}

uint64_t kg_source_seekable_size(const kg_source *in) {
    return in->decoded || !in->stored_size ? 0 : in->stored_size - in->bom_bytes;
}

static void advance_place(kg_place *place, kg_str text) {
    for (const char *end; (end = memchr(text.data, '\n', text.len));) {
        text = kg_str_between(end + 1, text.data + text.len);
        place->line++;
        place->column = 1;
    }
    place->column += text.len;
}

kg_place kg_source_place(kg_source *in, uint64_t offset) {
    kg_place place = {1, 1, offset + 1};
    if (offset <= in->head.len) {
        advance_place(&place, kg_str_slice(in->head, 0, (size_t)offset));
        return place;
    }
    if (!in->stored_size)
        return KG_AT_OFFSET(offset);
    kg_error ignored;
    kg_source *again = NULL;
    kg_status status = in->descriptor < 0 ? kg_source_open_bytes(in->name, in->bytes, NULL, &again, &ignored)
                                          : kg_source_open(in->name, NULL, &again, &ignored);
    kg_buf chunk = {0};
    uint64_t left = offset;
    for (bool more = !status; more && left; left -= chunk.len) {
        chunk.len = 0;
        more = !kg_stream_fill(again->stream, &chunk, (size_t)KG_MIN(left, DEFAULT_CHUNK), &ignored) &&
               chunk.len;
        advance_place(&place, kg_buf_str(&chunk));
    }
    kg_buf_free(&chunk);
    kg_source_close(again);
    return left ? KG_AT_OFFSET(offset) : place;
}

kg_status kg_source_read_all(kg_source *in, size_t most_bytes, kg_buf *out, kg_error *err) {
    size_t start = out->len;
    for (size_t before = SIZE_MAX; out->len != before;) {
        if (KG_MAX(out->len - start, kg_source_seekable_size(in)) > most_bytes)
            return kg_fail(err, KG_ERR_LIMIT, in->name, KG_NOWHERE, "check that this is the right file",
                           "past a limit: a file of this kind may hold %s",
                           kg_show_bytes((double)most_bytes).text);
        before = out->len;
        KG_TRY(kg_stream_fill(in->stream, out, DEFAULT_CHUNK, err));
    }
    return KG_OK;
}

static kg_status spool(kg_source *in, const char *path, kg_error *err) {
    FILE *file = fopen(path, "wbxe");
    bool written = file;
    kg_status status = KG_OK;
    kg_buf chunk = {0};
    for (bool more = true; more && written && !status; more = chunk.len) {
        chunk.len = 0;
        status = kg_stream_fill(in->stream, &chunk, DEFAULT_CHUNK, err);
        written = fwrite(chunk.data, 1, chunk.len, file) == chunk.len;
    }
    kg_buf_free(&chunk);
    if ((file && fclose(file) != 0) || !written)
        return kg_fail(err, KG_ERR_UNREADABLE, in->name, KG_NOWHERE,
                       "free some space in TMPDIR, or unpack it first", "cannot write its temporary copy: %s",
                       strerror(errno));
    return status;
}

kg_status kg_source_real_path(kg_source *in, const char **path, kg_error *err) {
    *path = in->name;
    if (in->descriptor >= 0 && kg_source_seekable_size(in) && !in->bom_bytes)
        return KG_OK;
    bool spooled = in->temporary_folder;
    if (!spooled)
        KG_TRY(kg_make_temporary_folder(&in->arena, &in->temporary_folder, err));
    *path = kg_arena_printf(&in->arena, "%s/input", in->temporary_folder);
    return spooled ? KG_OK : spool(in, *path, err);
}
