/*
 * The edge classes of sums of products, which conv, deconv and matmul share. Such an op has the
 * inputs src, weights and perhaps bias, and its `set_extent` takes OPC_TILE_TAPS.
 */
#ifndef OPC_CONV_SUMS_H
#define OPC_CONV_SUMS_H

#include "conformance/cases/draft.h"

/* From so many on, `set_extent` gives a few outputs, with at least that many terms each. */
#define OPC_DEEP_SUM 1500

/* A move that draws `bias` and `src_zero`, and takes away the type s32. */
void opc_draw_bias(opc_draft *d);

/* A move that draws `accumulate` and `precision`, mostly as their defaults. */
void opc_draw_numerics(opc_draft *d);

/* For `finish`: drops the keys that the case's type does not take. */
void opc_fit_keys_to_type(opc_draft *d);

/* For `result_size`: of sums whose weights have this usual size. */
double opc_size_of_sums(opc_draft *d, double weights);

extern const opc_edge_class opc_sum_classes[];

#endif
