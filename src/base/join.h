#ifndef KG_BASE_JOIN_H
#define KG_BASE_JOIN_H

#include "base/arena.h"
#include "base/vec.h"

kg_str kg_join_texts(kg_arena *arena, const kg_strs *texts, const char *separator);

#endif
