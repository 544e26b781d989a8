/* One HTTP exchange. It follows no redirect and repeats nothing. */
#ifndef KG_FORGE_HTTP_H
#define KG_FORGE_HTTP_H

#include "base/buffer.h"

typedef struct {
    const char *method, *url;
    const char *headers[4]; /* NULL entries are skipped */
    const char *body;       /* or NULL */
    const char *ca_file;    /* trusted besides the system's authorities; or NULL */
    double timeout_seconds; /* to connect, and without progress */
    double total_seconds;
    size_t most_bytes;
} kg_http_request;

typedef enum {
    KG_HTTP_ANSWERED,
    KG_HTTP_UNREACHED, /* nothing was sent */
    KG_HTTP_UNTRUSTED, /* nor here: the certificate was refused */
    KG_HTTP_DROPPED,   /* the server may have acted */
    KG_HTTP_TIMED_OUT, /* it may be acting still */
    KG_HTTP_TOO_LARGE,
} kg_http_outcome;

typedef struct {
    kg_http_outcome outcome;
    long status; /* 0 unless answered */
    kg_buf headers, body;
    const char *problem; /* unless answered */
} kg_http_reply;

/* Overwrites *reply, which starts zeroed. libcurl must be loaded; it reads the proxy variables itself. */
void kg_http_exchange(const kg_http_request *request, kg_http_reply *reply);
/* The value of the first header with that name; empty when there is none. */
kg_str kg_http_header(const kg_http_reply *reply, const char *name);
void kg_http_reply_free(kg_http_reply *reply);

#endif
