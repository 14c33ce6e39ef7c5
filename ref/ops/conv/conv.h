/* The keys and geometry that conv and binary_conv share, and the error bound of a float conv. */
#ifndef OPC_CONV_H
#define OPC_CONV_H

#include "ref/core/op.h"
#include "ref/core/sum.h"

enum { OPC_CONV_SRC, OPC_CONV_WEIGHTS, OPC_CONV_BIAS };

/* Arrays hold depth, height and width. An axis that the case lacks has size 1 and no padding. */
typedef struct {
    int64_t batch, groups;
    int64_t channels, filters; /* of one group */
    int64_t in[3], out[3], kernel[3], stride[3], dilation[3], pad[3], pad_end[3];
    int64_t taps; /* the weights of one filter */
    bool padded;
} opc_conv_geometry;

typedef struct {
    opc_shape src, weights;
    int64_t groups;
    opc_shape stride, dilation, pad, pad_end;
    int64_t bias, src_zero; /* conv only */
    int64_t pad_value;      /* binary_conv only */
    opc_conv_geometry geometry;
} opc_conv_params;

static inline const opc_conv_params *opc_conv_of(const opc_case *c)
{
    return (const opc_conv_params *)c->params;
}

#define OPC_CONV_KEY(name, kind, help, ...)                              \
    {                                                                    \
#name, kind, OPC_PARAM(opc_conv_params, name), help, __VA_ARGS__ \
    }

#define OPC_CONV_GEOMETRY_KEYS                                                                   \
    OPC_CONV_KEY(src, OPC_KEY_SHAPE, "N x C x 1 to 3 spatial sizes", .fallback = NULL),          \
        OPC_CONV_KEY(weights, OPC_KEY_SHAPE, "K x C/groups x kernel sizes", .fallback = NULL),   \
        OPC_CONV_KEY(groups, OPC_KEY_INT, "Groups that C and K are split into", .fallback = "1", \
                     .min = 1, .max = OPC_MAX_ELEMENTS),                                         \
        OPC_CONV_KEY(stride, OPC_KEY_SPATIAL, "Distance between outputs, in inputs",             \
                     .fallback = "1", .min = 1, .max = OPC_MAX_STEP),                            \
        OPC_CONV_KEY(dilation, OPC_KEY_SPATIAL, "Distance between taps; 1 is dense",             \
                     .fallback = "1", .min = 1, .max = OPC_MAX_STEP),                            \
        OPC_CONV_KEY(pad, OPC_KEY_SPATIAL, "Padding before each spatial axis", .fallback = "0",  \
                     .max = OPC_MAX_STEP),                                                       \
        OPC_CONV_KEY(pad_end, OPC_KEY_SPATIAL, "Padding after each spatial axis",                \
                     .follows = "pad", .max = OPC_MAX_STEP)

/* Validates the keys above, and derives the geometry, dst.shape and terms. */
opc_status opc_conv_check_geometry(opc_case *c);

/*
 * For the scalar references: the dense position in src that weight `tap` of its filter multiplies
 * for the output at `at`, or -1 if that lies in the padding.
 */
int64_t opc_conv_source_index(const opc_case *c, const int64_t *at, int64_t tap);

/* A float conv that is not sharp has one of these for each filter, as its job's state. */
typedef struct {
    double gamma, underflow;
    /* Skipping a padded tap, or flushing a factor, can turn Inf or NaN into something else. */
    bool fragile;
} opc_filter_bound;

/*
 * What a factor counts for in the sum of magnitudes. A subnormal that may be flushed counts for so
 * much that gamma times its term exceeds the term itself.
 */
static inline double opc_conv_magnitude(double x, const opc_model *model)
{
    x = fabs(x);
    return !(x <= FLT_MAX) ? 0 : model->flushes && x < FLT_MIN ? x * 0x1p25 : x;
}

static inline opc_range opc_conv_range(double sum, double total, const opc_filter_bound *bound)
{
    if (bound->fragile && !isfinite(sum))
        return OPC_OPEN;
    return opc_sum_range(sum, total, total > 0 ? total * bound->gamma + bound->underflow : 0);
}

opc_element opc_conv_scalar(const opc_job *job, const int64_t *at);

#endif
