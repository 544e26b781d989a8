/* Linked into the portable build alone. Its libraries would look for their data where Debian keeps it. */
#include <iconv.h>
#include <limits.h>
#include <nss.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "forge/libcurl.h"

/* glibc reads GCONV_PATH once. The programs that kerngate starts must not inherit it. */
static void load_encodings(const char *folder) {
    const char *users = getenv("GCONV_PATH");
    setenv("GCONV_PATH", folder, 1);
    iconv_t converter = iconv_open("UTF-8", "ASCII");
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    if (users)
        setenv("GCONV_PATH", users, 1);
    else
        unsetenv("GCONV_PATH");
}

static const char *find_authorities(const char *own) {
    static const char *const systems[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch, Alpine */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* RHEL and its kin */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < KG_COUNT(systems); i++)
        if (access(systems[i], R_OK) == 0)
            return systems[i];
    return own;
}

__attribute__((constructor)) static void start(void) {
    const char *file = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    int folder = (int)(strrchr(file, '/') - file);
    static char encodings[PATH_MAX], authorities[PATH_MAX];
    snprintf(encodings, sizeof encodings, "%.*s/gconv", folder, file);
    snprintf(authorities, sizeof authorities, "%.*s/authorities.pem", folder, file);
    load_encodings(encodings);
    kg_default_ca_file = find_authorities(authorities);
    /* These two are part of libc. The system's other modules were made for another. */
    __nss_configure_lookup("hosts", "files dns");
}
