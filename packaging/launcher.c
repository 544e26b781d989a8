/* bin/kerngate of the portable build. It is static, and starts the program under the loader and the libraries
 * that came with it, so that nothing is asked of the system. The environment stays as it is. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { EXIT_ERROR = 2, OWN_WORDS = 7 };

int main(int argc, char **argv) {
    /* Unlike /proc/self/exe, this is there in a bare root. */
    const char *started_as = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    static char self[PATH_MAX], loader[2 * PATH_MAX], program[2 * PATH_MAX];
    char **words = calloc((size_t)argc + OWN_WORDS, sizeof *words);
    if (argc > 0 && words && realpath(started_as, self)) {
        int folder = (int)(strrchr(self, '/') - self);
        /* The loader has the program's name, since that is what ps and pkill see. */
        snprintf(loader, sizeof loader, "%.*s/" KG_RUNTIME "/kerngate", folder, self);
        snprintf(program, sizeof program, "%.*s/" KG_RUNTIME "/program", folder, self);
        char *own[OWN_WORDS] = {loader,    "--inhibit-cache", "--library-path", "$ORIGIN:$ORIGIN/..",
                                "--argv0", argv[0],           program};
        memcpy(words, own, sizeof own);
        memcpy(words + OWN_WORDS, argv + 1, (size_t)(argc - 1) * sizeof *words);
        execv(loader, words);
    }
    fprintf(stderr,
            "kerngate: error: cannot start %s: %s\n"
            "  fix: keep bin and lib together, and link to bin/kerngate instead of copying it\n",
            *loader ? loader : started_as, strerror(errno));
    free(words);
    return EXIT_ERROR;
}
