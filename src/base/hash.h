/* Hashes that are the same on every machine and in every version, since snapshots store them. */
#ifndef KG_BASE_HASH_H
#define KG_BASE_HASH_H

#include "base/str.h"

uint64_t kg_hash(kg_str bytes);
uint64_t kg_hash_number(uint64_t value);

#endif
