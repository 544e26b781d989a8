#include "support/unit.h"

#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "io/folder.h"
#include "io/output.h"
#include "io/process.h"
#include "io/window.h"

static void add_gzip_member(kg_buf *packed, kg_str plain) {
    z_stream deflater = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.len};
    assert_int_equal(deflateInit2(&deflater, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    deflater.avail_out = (uInt)deflateBound(&deflater, plain.len);
    deflater.next_out = (Bytef *)kg_buf_reserve(packed, deflater.avail_out);
    assert_int_equal(deflate(&deflater, Z_FINISH), Z_STREAM_END);
    kg_buf_set_len(packed, packed->len + deflater.total_out);
    deflateEnd(&deflater);
}

/* Leaves a little unread at each refill, as a scanner does. */
static kg_status drain(kg_source *in, kg_buf *out, kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_status status = KG_OK;
    while (!window.last && !(status = kg_window_refill(&window, err))) {
        const char *end = window.last ? window.end : window.at + (window.end - window.at) / 2;
        assert_int_equal(kg_window_offset(&window, window.at), out->len);
        assert_int_equal(window.end[KG_WINDOW_PADDING - 1], 0);
        kg_buf_add(out, kg_str_between(window.at, end));
        window.at = end;
    }
    kg_window_close(&window);
    return status;
}

static void expect_read(kg_str stored, kg_str plain, kg_status expected) {
    static const kg_source_options ways[] = {{1, 0}, {2, 0}, {2, 1000}};
    for (size_t i = 0; i < KG_COUNT(ways); i++) {
        kg_source *in = NULL;
        kg_error err;
        kg_buf out = {0};
        kg_status status = kg_source_open_bytes("input", stored, &ways[i], &in, &err);
        assert_int_equal(status ? status : drain(in, &out, &err), expected);
        assert_true(expected || kg_str_equal(kg_buf_str(&out), plain));
        kg_source_close(in);
        kg_buf_free(&out);
    }
}

static void gzip_is_read_whole_or_refused(void **state) {
    (void)state;
    for (size_t lines = 10; lines <= 100000; lines *= 100) {
        kg_buf plain = {0}, packed = {0};
        for (size_t line = 0; line < lines; line++)
            kg_buf_printf(&plain, "%zu\n", line * line);
        kg_str text = kg_buf_str(&plain);
        add_gzip_member(&packed, kg_str_slice(text, 0, 7));
        add_gzip_member(&packed, kg_str_slice(text, 7, text.len));
        expect_read(kg_buf_str(&packed), text, KG_OK);
        expect_read((kg_str){packed.data, packed.len - 1}, text, KG_ERR_TRUNCATED);
        expect_read((kg_str){packed.data, packed.len * 3 / 4}, text, KG_ERR_TRUNCATED);
        kg_buf_repeat(&packed, '\0', 20);
        expect_read(kg_buf_str(&packed), text, KG_OK);
        packed.data[packed.len - 26] ^= 1; /* in the checksum */
        expect_read(kg_buf_str(&packed), text, KG_ERR_MALFORMED);
        kg_buf_free(&plain);
        kg_buf_free(&packed);
    }
}

static void byte_order_marks_and_utf16_read_as_utf8(void **state) {
    (void)state;
    expect_read(KG_STR("\xEF\xBB\xBFname"), KG_STR("name"), KG_OK);
    expect_read(KG_STR("\xFF\xFEk\0\xE9\0\x3D\xD8\x00\xDE"), KG_STR("k\u00e9\U0001F600"), KG_OK);
    expect_read(KG_STR("\xFE\xFF\0k"), KG_STR("k"), KG_OK);
    expect_read(KG_STR("\xFF\xFEk\0x"), KG_STR(""), KG_ERR_TRUNCATED);
    expect_read(KG_STR("\xFF\xFE\x3D\xD8k\0"), KG_STR(""), KG_ERR_MALFORMED);
    /* After the mark, every chunk ends between the halves of a character. */
    kg_buf wide = {0}, narrow = {0};
    kg_buf_lit(&wide, "\xFF\xFE");
    for (int i = 0; i < 40000; i++) {
        kg_buf_lit(&wide, "\x3D\xD8\x00\xDE");
        kg_buf_lit(&narrow, "\U0001F600");
    }
    expect_read(kg_buf_str(&wide), kg_buf_str(&narrow), KG_OK);
    kg_buf_free(&wide);
    kg_buf_free(&narrow);
}

typedef struct {
    kg_arena arena;
    const char *path;
} scratch;

static int make_scratch(void **state) {
    scratch *folder = *state = KG_NEW(scratch, 1);
    kg_error err;
    return kg_make_temporary_folder(&folder->arena, &folder->path, &err) != KG_OK;
}

static int remove_scratch(void **state) {
    scratch *folder = *state;
    kg_remove_folder(folder->path);
    kg_arena_free(&folder->arena);
    free(folder);
    return 0;
}

static const char *write_in(scratch *folder, const char *name, kg_str content) {
    kg_error err;
    const char *path = kg_arena_printf(&folder->arena, "%s/%s", folder->path, name);
    assert_int_equal(kg_write_file(path, content, &err), KG_OK);
    return path;
}

static void a_file_that_shrinks_is_refused(void **state) {
    kg_buf text = {0};
    kg_buf_repeat(&text, 'x', 1 << 20);
    const char *path = write_in(*state, "trace", kg_buf_str(&text));
    kg_source *in = NULL;
    kg_error err;
    assert_int_equal(kg_source_open(path, NULL, &in, &err), KG_OK);
    assert_int_equal(truncate(path, 500000), 0);
    text.len = 0;
    assert_int_equal(drain(in, &text, &err), KG_ERR_UNREADABLE);
    assert_contains(err.cause, "shrank");
    kg_source_close(in);
    kg_buf_free(&text);
}

static void a_mapped_file_reads_as_a_copied_one(void **state) {
    kg_buf text = {0};
    kg_buf_lit(&text, "\xEF\xBB\xBF");
    for (size_t line = 0; text.len < 7 << 20; line++)
        kg_buf_printf(&text, "%zu\n", line * line);
    for (size_t bom = 0; bom <= 3; bom += 3) {
        kg_str stored = kg_str_slice(kg_buf_str(&text), 3 - bom, (6 << 20) + 3 + 999 * bom);
        const char *path = write_in(*state, "trace", stored);
        kg_source *in = NULL;
        kg_error err;
        kg_window window;
        size_t mapped = 0;
        assert_int_equal(kg_source_open(path, &(kg_source_options){.may_map = true}, &in, &err), KG_OK);
        for (kg_window_open(&window, in, 0); !window.last; window.at = window.end - 77) {
            assert_int_equal(kg_window_refill(&window, &err), KG_OK);
            assert_memory_equal(window.at, stored.data + bom + kg_window_offset(&window, window.at),
                                (size_t)(window.end - window.at));
            assert_int_equal(window.end[0] | window.end[KG_WINDOW_PADDING - 1], 0);
            mapped += window.mapping.len != 0;
        }
        assert_int_equal(window.end_offset, stored.len - bom);
        assert_int_equal(mapped, bom ? 3 : 2);
        kg_window_close(&window);
        kg_source_close(in);
    }
    kg_buf_free(&text);
}

static void folders_list_in_counting_order(void **state) {
    scratch *folder = *state;
    static const char *const names[] = {"run", "run1.json", "run2", "run10", "run19", "run100", "runs"};
    for (size_t i = KG_COUNT(names); i--;)
        write_in(folder, names[i], KG_STR("x"));
    kg_strs paths = {0};
    kg_error err;
    assert_int_equal(kg_list_folder(folder->path, &folder->arena, &paths, &err), KG_OK);
    assert_int_equal(paths.count, KG_COUNT(names));
    KG_EACH (path, paths)
        assert_str_is(kg_file_name(*path), names[path - paths.items]);
    KG_FREE(paths);
}

static void a_program_gives_its_output_its_end_and_its_code(void **state) {
    (void)state;
    kg_buf output = {0};
    kg_process_end end;
    kg_error err;
    kg_process process = {
        (const char *const[]){"sh", "-c", "echo \"$0\"; seq 1000 >&2; exit 3", "a; b", NULL}, &output};
    assert_int_equal(kg_process_run(&process, &end, &err), KG_OK);
    assert_str_is(kg_buf_str(&output), "a; b\n");
    assert_true(kg_str_ends(kg_str_of(end.tail), "999\n1000\n"));
    assert_int_equal(end.exit_code, 3);
    process = (kg_process){(const char *const[]){"sleep", "600", NULL}, .timeout_seconds = 0.05};
    assert_int_equal(kg_process_run(&process, &end, &err), KG_OK);
    assert_true(end.timed_out);
    assert_false(kg_program_exists("no such program"));
    kg_buf_free(&output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_is_read_whole_or_refused),
        cmocka_unit_test(byte_order_marks_and_utf16_read_as_utf8),
        cmocka_unit_test_setup_teardown(a_file_that_shrinks_is_refused, make_scratch, remove_scratch),
        cmocka_unit_test_setup_teardown(a_mapped_file_reads_as_a_copied_one, make_scratch, remove_scratch),
        cmocka_unit_test_setup_teardown(folders_list_in_counting_order, make_scratch, remove_scratch),
        cmocka_unit_test(a_program_gives_its_output_its_end_and_its_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
