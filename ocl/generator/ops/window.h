/* The sliding window of conv, binary_conv and pool. */
#ifndef OPC_GENERATOR_WINDOW_H
#define OPC_GENERATOR_WINDOW_H

#include "ocl/generator/forms.h"
#include "ref/ops/conv/conv.h"

/* Gives the source's coordinates for tap `k` of the output at `at`, and whether they are inside. */
opc_ref opc_window_tap(opc_builder *b, const opc_ref *at, opc_ref k, opc_ref from[OPC_MAX_RANK]);

#endif
