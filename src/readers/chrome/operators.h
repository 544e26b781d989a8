/* Gives PyTorch's launches the operator that issued them. */
#ifndef KG_READERS_CHROME_OPERATORS_H
#define KG_READERS_CHROME_OPERATORS_H

#include "readers/chrome/harvest.h"

/* By their external id; in a file without any, by the operator that was running when they were issued. */
void kg_tie_operators(kg_harvest *harvest);

#endif
