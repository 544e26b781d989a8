#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/memory.h"
#include "io/folder.h"
#include "io/interrupt.h"

enum { NAME_ATTEMPTS = 1000 };

static kg_status fail_to_write(const char *path, kg_error *err) {
    const char *fix = errno == ENOENT   ? "create its folder first"
                      : errno == ENOSPC ? "free some disk space"
                      : errno == EPIPE  ? "let the program that reads it take all of it"
                                        : "choose a file in a folder that this user may write to";
    return kg_fail(err, KG_ERR_OUTPUT, path, KG_NOWHERE, fix, "cannot write it: %s", strerror(errno));
}

static bool write_all(int descriptor, kg_str content) {
    while (content.len) {
        ssize_t count = write(descriptor, content.data, content.len);
        if (count < 0 && errno != EINTR)
            return false;
        content = kg_str_slice(content, (size_t)KG_MAX(count, 0), content.len);
    }
    return true;
}

static bool write_and_close(int descriptor, kg_str content) {
    if (descriptor < 0)
        return false;
    bool written = write_all(descriptor, content);
    int cause = errno;
    bool closed = close(descriptor) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

static bool replace(const char *path, const struct stat *earlier, kg_str content) {
    kg_str whole = kg_str_of(path);
    kg_str folder = kg_folder_prefix(whole);
    char temporary[2 * PATH_MAX];
    int descriptor = -1;
    kg_hold_interrupts();
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(temporary, sizeof temporary, "%.*s.kerngate-%ld-%d", KG_FMT(folder), (long)getpid(),
                 attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor >= 0 && earlier)
        (void)fchmod(descriptor, earlier->st_mode & 0777); /* some file systems have no modes */
    bool replaced = write_and_close(descriptor, content) && rename(temporary, path) == 0;
    int cause = errno;
    if (!replaced && descriptor >= 0)
        unlink(temporary);
    kg_allow_interrupts();
    errno = cause;
    return replaced;
}

/* The standard stream that is already open on this file, as a path under /dev can be, or -1. */
static int standard_stream_on(const char *path, const struct stat *file) {
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (kg_str_starts(kg_str_of(path), "/dev/") && fstat(descriptor, &stream) == 0 &&
            stream.st_dev == file->st_dev && stream.st_ino == file->st_ino)
            return descriptor;
    return -1;
}

kg_status kg_write_file(const char *path, kg_str content, kg_error *err) {
    if (strcmp(path, "-") == 0)
        return write_all(STDOUT_FILENO, content) ? KG_OK : fail_to_write("standard output", err);
    struct stat earlier;
    bool written;
    if (stat(path, &earlier) != 0) {
        written = replace(path, NULL, content);
    } else if (standard_stream_on(path, &earlier) >= 0) {
        written = write_all(standard_stream_on(path, &earlier), content);
    } else if (!S_ISREG(earlier.st_mode)) {
        written = write_and_close(open(path, O_WRONLY | O_CLOEXEC), content);
    } else {
        char *target = realpath(path, NULL); /* a link stays a link */
        written = target && replace(target, &earlier, content);
        free(target);
    }
    return written ? KG_OK : fail_to_write(path, err);
}

kg_status kg_make_folder(const char *path, kg_error *err) {
    kg_arena arena = {0};
    kg_str whole = kg_str_of(path);
    kg_status status = KG_OK;
    for (size_t end = KG_MIN(whole.len, 1); end <= whole.len && !status; end++) {
        if (end < whole.len && path[end] != '/')
            continue;
        const char *part = kg_arena_copy(&arena, kg_str_slice(whole, 0, end)).data;
        kg_hold_interrupts();
        if (!kg_is_folder(part) && mkdir(part, 0777) != 0 && (errno != EEXIST || !kg_is_folder(part)))
            status = fail_to_write(part, err);
        kg_allow_interrupts();
    }
    kg_arena_free(&arena);
    return status;
}

bool kg_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
