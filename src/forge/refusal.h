/* What a failed exchange means: whether it will pass, and what to tell the user. */
#ifndef KG_FORGE_REFUSAL_H
#define KG_FORGE_REFUSAL_H

#include "forge/forge.h"

bool kg_is_rate_limit(const kg_http_reply *reply);
/* The seconds to wait before the next attempt; negative when waiting will not help. */
double kg_retry_delay(const kg_http_reply *reply, size_t attempt);
const char *kg_permission_fix(const kg_forge *forge, kg_permission need);
/* Explains the forge's last answer, which came from `url`. */
kg_status kg_explain_refusal(kg_forge *forge, const char *method, const char *path, const kg_url *url,
                             kg_permission need, kg_error *err);
/* Appends `text` with every occurrence of the token masked. */
void kg_add_without_token(kg_buf *out, kg_str text, const char *token);

#endif
