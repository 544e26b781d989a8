#include "forge/http.h"

#include <math.h>

#include "base/memory.h"
#include "forge/libcurl.h"

#define MOST_HEADER_BYTES (1u << 20)

typedef struct {
    kg_buf *text;
    size_t most_bytes;
} sink;

static size_t take_bytes(char *data, size_t size, size_t count, void *context) {
    sink *to = context;
    size_t len = size * count;
    if (len > to->most_bytes - to->text->len)
        return 0;
    kg_buf_add(to->text, (kg_str){data, len});
    return len;
}

static size_t take_header(char *data, size_t size, size_t count, void *context) {
    /* A proxy's answer and interim ones come first; only the last block counts. */
    if (kg_str_starts((kg_str){data, size * count}, "HTTP/"))
        kg_buf_free(((sink *)context)->text);
    return take_bytes(data, size, count, context);
}

static struct curl_slist *with_header(struct curl_slist *list, const char *header) {
    list = kg_curl.slist_append(list, header);
    if (!list)
        kg_out_of_memory();
    return list;
}

static kg_http_outcome outcome_of(CURLcode code, bool sent) {
    switch (code) {
    case CURLE_OK:
        return KG_HTTP_ANSWERED;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return KG_HTTP_UNTRUSTED;
    case CURLE_WRITE_ERROR:
        return KG_HTTP_TOO_LARGE;
    case CURLE_OPERATION_TIMEDOUT:
        return sent ? KG_HTTP_TIMED_OUT : KG_HTTP_UNREACHED;
    default:
        return sent ? KG_HTTP_DROPPED : KG_HTTP_UNREACHED;
    }
}

static long milliseconds(double seconds) {
    return (long)fmin(ceil(seconds * 1000), INT32_MAX);
}

/* Each exchange gets its own connection: on a reused one that dies, libcurl silently sends a POST again. */
static void exchange(const kg_http_request *request, const char *ca_file, kg_http_reply *reply) {
    kg_http_reply_free(reply);
    CURL *curl = kg_curl.easy_init();
    if (!curl)
        kg_out_of_memory();
    struct curl_slist *headers = with_header(NULL, "Expect:");
    for (size_t i = 0; i < KG_COUNT(request->headers); i++)
        if (request->headers[i])
            headers = with_header(headers, request->headers[i]);
    sink body = {&reply->body, request->most_bytes}, head = {&reply->headers, MOST_HEADER_BYTES};

    kg_curl.easy_setopt(curl, CURLOPT_URL, request->url);
    kg_curl.easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    kg_curl.easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    kg_curl.easy_setopt(curl, CURLOPT_USERAGENT, "kerngate/" KG_VERSION);
    kg_curl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    kg_curl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, milliseconds(request->timeout_seconds));
    kg_curl.easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds(request->total_seconds));
    kg_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    kg_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, milliseconds(request->timeout_seconds) / 1000 + 1);
    kg_curl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    kg_curl.easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    kg_curl.easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    kg_curl.easy_setopt(curl, CURLOPT_HEADERDATA, &head);
    if (request->body)
        kg_curl.easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    ca_file = ca_file ? ca_file : kg_default_ca_file;
    if (ca_file) {
        kg_curl.easy_setopt(curl, CURLOPT_CAINFO, ca_file);
        kg_curl.easy_setopt(curl, CURLOPT_PROXY_CAINFO, ca_file);
    }

    CURLcode code = kg_curl.easy_perform(curl);
    long sent_bytes = 0;
    kg_curl.easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent_bytes);
    reply->outcome = outcome_of(code, sent_bytes > 0);
    if (code == CURLE_OK)
        kg_curl.easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    else
        reply->problem = kg_curl.easy_strerror(code);
    kg_curl.easy_cleanup(curl);
    kg_curl.slist_free_all(headers);
}

void kg_http_exchange(const kg_http_request *request, kg_http_reply *reply) {
    exchange(request, request->ca_file, reply);
    /* A private authority replaces the system's, which a public storage host still needs. */
    if (reply->outcome == KG_HTTP_UNTRUSTED && request->ca_file)
        exchange(request, NULL, reply);
}

kg_str kg_http_header(const kg_http_reply *reply, const char *name) {
    for (kg_str rest = kg_buf_str(&reply->headers); rest.len;) {
        kg_str line = kg_str_split(&rest, '\n');
        if (kg_str_is_any_case(kg_str_split(&line, ':'), name))
            return kg_str_trim(line);
    }
    return KG_STR("");
}

void kg_http_reply_free(kg_http_reply *reply) {
    kg_buf_free(&reply->headers);
    kg_buf_free(&reply->body);
    *reply = (kg_http_reply){0};
}
