#include "forge/libcurl.h"

#include <dlfcn.h>
#include <stdio.h>

kg_libcurl kg_curl;
const char *kg_default_ca_file;

static const char *const library_names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"};
static const char install_fix[] = "install libcurl 7.62 or later (Debian and Ubuntu: libcurl4)";

#define FUNCTION_ROW(name) {"curl_" #name, offsetof(kg_libcurl, name)},
static const struct {
    const char *name;
    size_t offset;
} functions[] = {KG_CURL_FUNCTIONS(FUNCTION_ROW)};

kg_status kg_libcurl_load(kg_error *err) {
    static bool loaded;
    if (loaded)
        return KG_OK;
    void *library = NULL;
    char reason[512] = "";
    for (size_t i = 0; i < KG_COUNT(library_names) && !library; i++) {
        library = dlopen(library_names[i], RTLD_NOW | RTLD_LOCAL);
        if (!library && i == 0)
            snprintf(reason, sizeof reason, "%s", dlerror());
    }
    if (!library)
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, install_fix, "libcurl cannot be loaded: %s",
                       reason);
    for (size_t i = 0; i < KG_COUNT(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, install_fix, "this libcurl has no %s",
                           functions[i].name);
        memcpy((char *)&kg_curl + functions[i].offset, &function, sizeof function);
    }
    if (kg_curl.global_init(CURL_GLOBAL_DEFAULT))
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, install_fix, "libcurl does not start");
    loaded = true;
    return KG_OK;
}
