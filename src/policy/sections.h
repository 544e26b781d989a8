/* Walks a YAML tree along the key table. */
#ifndef KG_POLICY_SECTIONS_H
#define KG_POLICY_SECTIONS_H

#include "policy/values.h"

/* Gives each key that has a default its default. */
kg_status kg_apply_presets(const kg_policy_reader *reader, const kg_section *section, void *object);
kg_status kg_read_section(const kg_policy_reader *reader, const kg_section *section, const kg_yaml *map,
                          void *object);

#endif
