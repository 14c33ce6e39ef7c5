#ifndef OPC_NORM_H
#define OPC_NORM_H

#include "ref/core/row.h"

typedef enum { OPC_NORM_LAYER, OPC_NORM_RMS, OPC_NORM_GROUP } opc_norm_mode;
typedef enum { OPC_NORM_CENTRED, OPC_NORM_ONE_PASS } opc_norm_variance;

/* The inputs. `affine` is the number of the last that a case has. */
enum { OPC_NORM_SRC, OPC_NORM_SCALE, OPC_NORM_SHIFT };
typedef enum { OPC_AFFINE_NONE, OPC_AFFINE_SCALE, OPC_AFFINE_BOTH } opc_norm_affine;

/* A row is c->row.length neighbours in logical order. */
typedef struct {
    opc_shape src;
    opc_norm_mode mode;
    int64_t axis, groups;
    double eps;
    opc_norm_affine affine;
    opc_norm_variance variance;
    /* Derived. */
    opc_shape row;    /* a row's extent on each axis of src */
    opc_shape spread; /* scale and shift, in the shape that broadcasts to src */
} opc_norm_params;

static inline const opc_norm_params *opc_norm_of(const opc_case *c)
{
    return (const opc_norm_params *)c->params;
}

/* What a row holds. */
typedef struct {
    double mean;    /* 0 for mode=rms */
    double squares; /* the sum of (x - mean)^2 */
    double total;   /* the sum of |x| */
    double nonzero;
} opc_moments;

/*
 * With y = (x - mean) * reciprocal, an output y * scale + shift errs by at most
 *     (relative * |y| + absolute) * |scale| + of_shift * |shift| + floor.
 * It is open unless reach * |scale| + |shift| is below FLT_MAX.
 */
typedef struct {
    double reciprocal;
    double relative, absolute, of_shift, floor, reach;
    bool must_be_nan; /* each output, whatever the above says */
} opc_norm_bound;

/* The job's state is the opc_grid of src. */
opc_norm_bound opc_norm_bound_of(const opc_job *job, const opc_moments *row);

/* fill=wide moves some rows far from zero, if they are no longer than this. */
#define OPC_NORM_OFFSET_TERMS 256

void opc_norm_shape_values(const opc_case *c, int input, void *dense);
opc_status opc_norm_row(const opc_job *job, const int64_t *first, opc_element *row);

#endif
