/* Gives PyTorch's launches the operator that issued them, and its input shapes. */
#ifndef KG_READERS_CHROME_OPERATORS_H
#define KG_READERS_CHROME_OPERATORS_H

#include "readers/chrome/harvest.h"

/* The number of an operator's name with its "Input Dims", which may be empty. Never 0. */
uint32_t kg_signature_id(kg_harvest *harvest, uint32_t name, kg_str dimensions);
/* The trace's caller that holds only the signature's input shapes. */
uint32_t kg_signature_caller(kg_harvest *harvest, uint32_t signature);
/* By their external id; in a file without any, by the operator that was running when they were issued. */
void kg_tie_operators(kg_harvest *harvest);

#endif
