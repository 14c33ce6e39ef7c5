/* deconv has conv's parameters, with output_pad in place of src_zero. */
#ifndef OPC_DECONV_H
#define OPC_DECONV_H

#include "ref/ops/conv/conv.h"

/* For the scalar references: dense positions in src and in the weights. */
typedef struct {
    int64_t src; /* -1 if it lies outside src */
    int64_t weight;
} opc_deconv_term;

/* Whether weight `tap` of its filter adds to the output at `at`, and if so with which factors. */
bool opc_deconv_term_of(const opc_case *c, const int64_t *at, int64_t tap, opc_deconv_term *term);

opc_element opc_deconv_scalar(const opc_job *job, const int64_t *at);

/* Along an axis, the taps that add to one output lie so many apart. */
int64_t opc_deconv_tap_step(const opc_contraction_shape *g, int axis);

/* With every tap and output, so it gives the pitches, but is not yet a sum that can be run. */
opc_contraction opc_deconv_contraction(const opc_case *c);

#endif
