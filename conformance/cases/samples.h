/* The cases that also run specialised, which is what provokes an optimiser's faults. */
#ifndef OPC_SAMPLES_H
#define OPC_SAMPLES_H

#include "conformance/cases/draft.h"

/* Emits those of the draft's op and level. */
void opc_emit_samples(opc_draft *d);

#endif
