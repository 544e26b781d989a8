/* What Intel's tracers mean by the name of a piece of device work. */
#ifndef KG_READERS_INTEL_COMMANDS_H
#define KG_READERS_INTEL_COMMANDS_H

#include "model/catalog.h"

/* A kernel or a copy; KG_KIND_COUNT for barriers, events and the like. */
kg_kind kg_intel_kind(kg_str name);

#endif
