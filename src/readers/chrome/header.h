/* The keys beside traceEvents: devices, the rank and signs of the producer. */
#ifndef KG_READERS_CHROME_HEADER_H
#define KG_READERS_CHROME_HEADER_H

#include "readers/chrome/harvest.h"

/* The context is a kg_harvest. */
kg_status kg_take_header_key(void *context, kg_json *json, kg_error *err);

#endif
