/* From a Markdown report to text that is safe to post. */
#ifndef KG_FORGE_COMMENT_BODY_H
#define KG_FORGE_COMMENT_BODY_H

#include "forge/forge.h"

#define KG_MAX_COMMENT_ID_BYTES 120

/* The hidden line by which a comment is found again. `id` may be empty. */
const char *kg_comment_marker(kg_arena *arena, const char *id);
/* The marker, then the report as valid UTF-8 within the service's limit. No line can run as a GitLab quick
 * action. An untrusted report also loses its links, images, mentions and HTML. */
void kg_comment_body(kg_buf *out, const kg_forge *forge, const char *marker, kg_str report, bool untrusted);

#endif
