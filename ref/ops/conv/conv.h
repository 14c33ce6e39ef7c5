/* The keys and geometry that ops with a sliding window share. */
#ifndef OPC_CONV_H
#define OPC_CONV_H

#include "ref/core/contraction.h"

enum { OPC_CONV_SRC, OPC_CONV_WEIGHTS, OPC_CONV_BIAS };

typedef struct {
    opc_shape src, weights;
    int64_t groups;
    opc_shape stride, dilation, pad, pad_end;
    int64_t bias, src_zero;
    opc_shape output_pad; /* deconv only */
    bool transposed;      /* it is a deconv: `weights` has its channels first */
    int64_t pad_value;    /* binary_conv only */
    opc_contraction_shape geometry;
} opc_conv_params;

static inline const opc_conv_params *opc_conv_of(const opc_case *c)
{
    return (const opc_conv_params *)c->params;
}

#define OPC_CONV_KEY(name, kind, help, ...)                              \
    {                                                                    \
#name, kind, OPC_PARAM(opc_conv_params, name), help, __VA_ARGS__ \
    }

#define OPC_CONV_GROUPS_KEY                                                                  \
    OPC_CONV_KEY(groups, OPC_KEY_INT, "Groups that C and K are split into", .fallback = "1", \
                 .min = 1, .max = OPC_MAX_ELEMENTS)

#define OPC_CONV_DILATION_KEY                                                                     \
    OPC_CONV_KEY(dilation, OPC_KEY_SPATIAL, "Distance between taps; 1 is dense", .fallback = "1", \
                 .min = 1, .max = OPC_MAX_STEP)

#define OPC_CONV_BIAS_KEY                                                                    \
    OPC_CONV_KEY(bias, OPC_KEY_INT, "1 adds a bias to each output channel", .fallback = "0", \
                 .max = 1)

#define OPC_CONV_GEOMETRY_KEYS                                                                 \
    OPC_CONV_KEY(src, OPC_KEY_SHAPE, "N x C x 1 to 3 spatial sizes", .fallback = NULL),        \
        OPC_CONV_KEY(weights, OPC_KEY_SHAPE, "K x C/groups x kernel sizes", .fallback = NULL), \
        OPC_CONV_GROUPS_KEY, OPC_CONV_WINDOW_KEYS

#define OPC_CONV_WINDOW_KEYS                                                                      \
    OPC_CONV_KEY(stride, OPC_KEY_SPATIAL, "Distance between outputs, in inputs", .fallback = "1", \
                 .min = 1, .max = OPC_MAX_STEP),                                                  \
        OPC_CONV_DILATION_KEY,                                                                    \
        OPC_CONV_KEY(pad, OPC_KEY_SPATIAL, "Padding before each spatial axis", .fallback = "0",   \
                     .max = OPC_MAX_STEP),                                                        \
        OPC_CONV_KEY(pad_end, OPC_KEY_SPATIAL, "Padding after each spatial axis",                 \
                     .follows = "pad", .max = OPC_MAX_STEP)

/* Validates the keys above, and derives the geometry but for the output's sizes. */
opc_status opc_conv_check_window(opc_conv_params *p);

/* The same, and derives those sizes, dst.shape and terms. */
opc_status opc_conv_check_geometry(opc_case *c);

/*
 * For the scalar references: the dense position in src that weight `tap` of its filter multiplies
 * for the output at `at`, or -1 if that lies in the padding.
 */
int64_t opc_conv_source_index(const opc_case *c, const int64_t *at, int64_t tap);

static inline opc_contraction opc_conv_contraction(const opc_case *c)
{
    const opc_conv_params *p = opc_conv_of(c);
    opc_contraction k = opc_convolution(&p->geometry, p->bias);
    k.src_zero = p->src_zero;
    k.all_or_none_exact = !c->accumulate && !c->precision;
    return k;
}

opc_element opc_conv_scalar(const opc_job *job, const int64_t *at);

#endif
