/* The keys beside traceEvents: devices, the rank and signs of the producer. */
#ifndef KG_READERS_CHROME_HEADER_H
#define KG_READERS_CHROME_HEADER_H

#include "readers/chrome/harvest.h"

/* The context is a kg_harvest. */
kg_status kg_take_header_key(void *context, kg_json *json, kg_error *err);
/* PyTorch's list counts only GPUs, while kernels from ROCm number the CPUs too. Where all listed devices are
 * of one model, an unlisted one is of that model. */
void kg_name_unlisted_devices(kg_catalog *catalog);

#endif
