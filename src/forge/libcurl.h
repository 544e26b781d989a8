/* libcurl, loaded on first use: linking it would add 8 ms to the start of every command. */
#ifndef KG_FORGE_LIBCURL_H
#define KG_FORGE_LIBCURL_H

#include <curl/curl.h>

#include "base/error.h"

/* clang-format off */
#define KG_CURL_FUNCTIONS(X) \
    X(global_init) X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_cleanup) \
    X(easy_strerror) X(slist_append) X(slist_free_all) X(getdate) X(url) X(url_set) X(url_get) \
    X(url_cleanup) X(free)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator */
#define KG_CURL_MEMBER(name) __typeof__(curl_##name) *name;
typedef struct {
    KG_CURL_FUNCTIONS(KG_CURL_MEMBER)
} kg_libcurl;

/* Valid once kg_libcurl_load has succeeded. */
extern kg_libcurl kg_curl;

/* The authorities to trust when the user names none. NULL: those that libcurl was built to look for. */
extern const char *kg_default_ca_file;

/* Not for two threads at once. */
kg_status kg_libcurl_load(kg_error *err);

#endif
