/* Names from a trace, written as text that a policy reads back. */
#ifndef KG_POLICY_QUOTING_H
#define KG_POLICY_QUOTING_H

#include "base/buffer.h"
#include "base/vec.h"

/* In YAML's double quotes, as printable ASCII that is also safe in a log and in Markdown. */
void kg_add_yaml_text(kg_buf *out, kg_str text);
/* Likewise, a glob that matches the name and none of the rivals that differ from it. It is the name itself,
 * unless that is very long and a few of its words will do. */
void kg_add_yaml_glob(kg_buf *out, kg_str name, const kg_strs *rivals);
/* Otherwise the rivals do not matter. */
bool kg_may_shorten_glob(kg_str name);

#endif
