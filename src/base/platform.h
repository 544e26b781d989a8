/* Everything that only Linux has. */
#ifndef KG_BASE_PLATFORM_H
#define KG_BASE_PLATFORM_H

/* The cores that this process may run on, within its container's quota. At least 1. */
unsigned kg_usable_cores(void);

#endif
