#include "base/platform.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"

/* A container sees all of its host's cores, and is held to a share of them by a quota. */
static size_t cores_in_quota(void) {
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return SIZE_MAX;
    kg_str rest = kg_str_trim(kg_str_of(fgets(line, sizeof line, file)));
    fclose(file);
    uint64_t quota = 0, period = 0;
    bool limited = kg_parse_unsigned(kg_str_split(&rest, ' '), &quota) && kg_parse_unsigned(rest, &period);
    return limited && quota && period ? (quota + period - 1) / period : SIZE_MAX;
}

unsigned kg_usable_cores(void) {
    cpu_set_t allowed;
    long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
    size_t quota = cores_in_quota();
    return cores < 1 ? 1 : (unsigned)KG_MIN((size_t)cores, quota);
}
