#include "ingest/snapshot/snapshot.h"

#include <zstd.h>

#include "base/hash.h"
#include "ingest/launches/ties.h"
#include "ingest/snapshot/content.h"

#define MAGIC "\x89KGSNAP\n"
#define MAKE_AGAIN "fetch the file again as binary data, or make the snapshot again"

enum { VERSION_AT = 8, LENGTH_AT = 12, CHECKSUM_AT = 16, HEADER_BYTES = 24, ZSTD_LEVEL = 9 };

static uint64_t number_at(kg_str file, size_t from, size_t to) {
    uint64_t value = 0;
    while (to-- > from)
        value = value << 8 | (unsigned char)file.data[to];
    return value;
}

static void put_number(char *file, size_t from, size_t to, uint64_t value) {
    for (; from < to; from++, value >>= 8)
        file[from] = (char)(value & 0xFF);
}

/* Only its start, so that a file whose line ends were converted is known as a damaged snapshot. */
bool kg_is_snapshot(kg_str head) {
    return kg_str_starts(head, "\x89KGSNAP");
}

/* What is written has to open again. */
static bool is_within_bounds(kg_str content) {
    kg_runs again = {0};
    bool fits = content.len <= KG_MAX_SNAPSHOT_BYTES && kg_decode_profiles(content, KG_STR(""), &again);
    kg_runs_free(&again);
    return fits;
}

kg_status kg_write_snapshot(const kg_runs *runs, const char *name, kg_buf *out, kg_error *err) {
    kg_buf content = {0};
    kg_encode_profiles(runs, &content);
    bool fits = is_within_bounds(kg_buf_str(&content));
    if (fits) {
        size_t room = ZSTD_compressBound(content.len);
        char *file = kg_buf_reserve(out, HEADER_BYTES + room);
        size_t packed = ZSTD_compress(file + HEADER_BYTES, room, content.data, content.len, ZSTD_LEVEL);
        if (ZSTD_isError(packed))
            kg_out_of_memory();
        memcpy(file, MAGIC, sizeof MAGIC - 1);
        put_number(file, VERSION_AT, LENGTH_AT, KG_SNAPSHOT_VERSION);
        put_number(file, LENGTH_AT, CHECKSUM_AT, packed);
        put_number(file, CHECKSUM_AT, HEADER_BYTES, kg_hash((kg_str){file + HEADER_BYTES, packed}));
        kg_buf_set_len(out, out->len + HEADER_BYTES + packed);
    }
    kg_buf_free(&content);
    if (!fits)
        return kg_fail(err, KG_ERR_LIMIT, name, KG_NOWHERE, "put fewer runs into one snapshot",
                       "past a limit: a snapshot holds %u MiB unpacked, %d runs, and times of up to 73 years",
                       KG_MAX_SNAPSHOT_BYTES >> 20, KG_MAX_SNAPSHOT_RUNS);
    return KG_OK;
}

static kg_status check_frame(const char *name, kg_str file, kg_error *err) {
    if (file.len < HEADER_BYTES)
        return kg_fail(err, KG_ERR_TRUNCATED, name, KG_AT_OFFSET(file.len), MAKE_AGAIN,
                       "the snapshot is cut off in its header");
    uint64_t version = number_at(file, VERSION_AT, LENGTH_AT),
             length = number_at(file, LENGTH_AT, CHECKSUM_AT);
    if (!kg_str_starts(file, MAGIC) || !version)
        return kg_fail(err, KG_ERR_MALFORMED, name, KG_NOWHERE, MAKE_AGAIN,
                       "the snapshot's header is damaged");
    if (version > KG_SNAPSHOT_VERSION)
        return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, name, KG_NOWHERE,
                       "update kerngate, or make the snapshot again with this one",
                       "it is a snapshot of format version %llu, and this kerngate reads up to version %d",
                       (unsigned long long)version, KG_SNAPSHOT_VERSION);
    kg_str packed = kg_str_slice(file, HEADER_BYTES, file.len);
    if (packed.len < length)
        return kg_fail(err, KG_ERR_TRUNCATED, name, KG_AT_OFFSET(file.len), MAKE_AGAIN,
                       "the snapshot is cut off after %zu of %llu bytes", file.len,
                       (unsigned long long)length + HEADER_BYTES);
    if (packed.len > length || kg_hash(packed) != number_at(file, CHECKSUM_AT, HEADER_BYTES))
        return kg_fail(err, KG_ERR_MALFORMED, name, KG_NOWHERE, MAKE_AGAIN,
                       "the snapshot is damaged: its checksum is wrong");
    return KG_OK;
}

static bool decode(uint64_t version, kg_str content, kg_str path, kg_runs *runs) {
    size_t first = runs->profiles.count;
    bool sound =
        version == 1 ? kg_decode_format_1(content, path, runs) : kg_decode_profiles(content, path, runs);
    while (!sound && runs->profiles.count > first)
        kg_profile_free(runs->profiles.items[--runs->profiles.count]);
    return sound;
}

static kg_status unpack(const char *name, kg_str file, kg_runs *runs, kg_error *err) {
    kg_str packed = kg_str_slice(file, HEADER_BYTES, file.len);
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.len);
    if (size > KG_MAX_SNAPSHOT_BYTES && size < ZSTD_CONTENTSIZE_ERROR)
        return kg_fail(err, KG_ERR_LIMIT, name, KG_NOWHERE, MAKE_AGAIN,
                       "past a limit: a snapshot holds %u MiB unpacked", KG_MAX_SNAPSHOT_BYTES >> 20);
    kg_buf content = {0};
    kg_status status = KG_OK;
    if (size > KG_MAX_SNAPSHOT_BYTES ||
        ZSTD_decompress(kg_buf_reserve(&content, size), size, packed.data, packed.len) != size)
        status = kg_fail(err, KG_ERR_MALFORMED, name, KG_NOWHERE, MAKE_AGAIN,
                         "the snapshot is damaged: it does not unpack");
    if (!status &&
        !decode(number_at(file, VERSION_AT, LENGTH_AT), (kg_str){content.data, size}, kg_str_of(name), runs))
        status = kg_fail(err, KG_ERR_MALFORMED, name, KG_NOWHERE, MAKE_AGAIN,
                         "the snapshot holds a value that kerngate does not write");
    kg_buf_free(&content);
    return status;
}

/* A snapshot of a single rank can still be taken or left; anything else was settled when it was made. */
static kg_status check_scope(kg_profile *profile, const kg_load_options *options, kg_error *err) {
    kg_arena *arena = &profile->catalog.arena;
    kg_scope any_rank = options->scope;
    any_rank.has_rank = false;
    const char *wanted = kg_scope_words(&options->scope, arena), *path = profile->origin.path.data;
    if (kg_str_is(profile->scope, wanted) ||
        (profile->ranks.count == 1 && kg_str_is(profile->scope, kg_scope_words(&any_rank, arena)))) {
        profile->scope = kg_str_of(wanted);
        return KG_OK;
    }
    if (options->read.totals_only && !*wanted) {
        kg_notes_add(&profile->notes, "snapshot-scope", "%s was made under a scope: %s", path,
                     profile->scope.data);
        return KG_OK;
    }
    return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path, KG_NOWHERE,
                   "make the snapshot again under this policy, or use the policy that it was made with",
                   "the snapshot's scope (%s) is not the policy's (%s)",
                   profile->scope.len ? profile->scope.data : "everything", *wanted ? wanted : "everything");
}

kg_status kg_read_snapshot(kg_source *in, const kg_load_options *options, kg_runs *runs, kg_error *err) {
    const char *name = kg_source_name(in);
    kg_buf file = {0};
    kg_status status = kg_source_read_all(in, KG_MAX_SNAPSHOT_BYTES, &file, err);
    status = status ? status : check_frame(name, kg_buf_str(&file), err);
    status = status ? status : unpack(name, kg_buf_str(&file), runs, err);
    kg_buf_free(&file);
    KG_TRY(status);
    KG_EACH (profile, runs->profiles) {
        KG_TRY(check_scope(*profile, options, err));
        if ((*profile)->origin.truncated && !options->read.allow_truncated)
            return kg_fail(err, KG_ERR_TRUNCATED, name, KG_NOWHERE,
                           "record it again, or put `allow: [truncated]` in the policy",
                           "the snapshot was made from a trace that is cut off");
    }
    return KG_OK;
}
