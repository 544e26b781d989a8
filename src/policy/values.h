/* From a key's YAML value to its checked field. */
#ifndef KG_POLICY_VALUES_H
#define KG_POLICY_VALUES_H

#include "policy/keys.h"
#include "policy/yaml_tree.h"

typedef struct {
    const char *file;
    kg_policy *policy; /* owns the text and the patterns */
    kg_error *err;
} kg_policy_reader;

/* For every type but KG_KEY_MAP and KG_KEY_LIST. */
kg_status kg_read_key_value(const kg_policy_reader *reader, const kg_policy_key *key, const kg_yaml *value,
                            void *field);
/* What the key takes, in words, such as "a time, such as 1.5ms". */
const char *kg_key_takes(const kg_policy_key *key);

#endif
