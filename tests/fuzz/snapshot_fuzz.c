/* The input is a snapshot's unpacked content, since a checksum would stop every mutation at the door.
 * Seed it with `tail -c +25 FILE.kgs | zstd -d`. */
#include "ingest/digest.h"
#include "ingest/snapshot.h"
#include "ingest/snapshot_content.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_file(kg_str bytes) {
    kg_source *in = NULL;
    kg_runs runs = {0};
    kg_error err;
    if (kg_is_snapshot(bytes) && !kg_source_open_bytes("fuzz.kgs", bytes, NULL, &in, &err))
        kg_read_snapshot(in, &(kg_load_options){0}, &runs, &err);
    kg_source_close(in);
    kg_runs_free(&runs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kg_str bytes = {(const char *)data, size};
    kg_runs runs = {0}, again = {0};
    kg_buf content = {0};
    size_t fault = 0;
    read_as_file(bytes);
    if (kg_decode_profiles(bytes, KG_STR("fuzz.kgs"), &runs, &fault)) {
        if (!kg_encode_profiles(&runs, &content) ||
            !kg_decode_profiles(kg_buf_str(&content), KG_STR("again.kgs"), &again, &fault))
            abort();
        kg_profile_merge(again.profiles.items[0], KG_LAST(runs.profiles));
    }
    kg_buf_free(&content);
    kg_runs_free(&again);
    kg_runs_free(&runs);
    return 0;
}
