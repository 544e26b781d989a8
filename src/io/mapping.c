#include "io/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/interrupt.h"

kg_status kg_map_file(const char *path, kg_str *mapping, kg_error *err) {
    struct stat facts = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    void *start = file < 0 || fstat(file, &facts)
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (start == MAP_FAILED)
        return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE, "check the path and its permissions",
                       "it cannot be read: %s", strerror(cause));
    *mapping = (kg_str){start, (size_t)facts.st_size};
    kg_blame_for_lost_pages(path);
    return KG_OK;
}

const char *kg_map_stretch(int file, const char *name, uint64_t from, uint64_t to, kg_str *mapping) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = (size_t)(from % page);
    size_t len = (size_t)(to - from) + skipped;
    char *start = mmap(NULL, len + page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    *mapping = (kg_str){start, len + page};
    if (mmap(start, len, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, file, (off_t)(from - skipped)) ==
        MAP_FAILED) {
        kg_unmap_file(mapping);
        return NULL;
    }
    kg_blame_for_lost_pages(name);
    return start + skipped;
}

void kg_mapping_release(kg_str mapping) {
    if (mapping.len)
        madvise((void *)mapping.data, mapping.len, MADV_DONTNEED);
}

void kg_unmap_file(kg_str *mapping) {
    if (mapping->len)
        munmap((void *)mapping->data, mapping->len);
    *mapping = (kg_str){0};
}
