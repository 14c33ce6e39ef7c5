#ifndef OPC_ELTWISE_H
#define OPC_ELTWISE_H

#include "ref/core/op.h"

typedef enum {
    OPC_MODE_SUM,
    OPC_MODE_SUB,
    OPC_MODE_PROD,
    OPC_MODE_DIV,
    OPC_MODE_MIN,
    OPC_MODE_MAX,
    OPC_MODE_MOD,
    OPC_MODE_POW,
    OPC_MODE_SQUARED_DIFF,
    OPC_MODE_EQ,
    OPC_MODE_NE,
    OPC_MODE_LT,
    OPC_MODE_LE,
    OPC_MODE_GT,
    OPC_MODE_GE,
    OPC_MODE_AND,
    OPC_MODE_OR,
    OPC_MODE_XOR,
    OPC_MODES
} opc_eltwise_mode;

extern const char *const opc_eltwise_modes[OPC_MODES + 1];

/* A list that is empty stands for all ones. */
typedef struct {
    opc_shapes src;
    opc_eltwise_mode mode;
    opc_numbers coeffs;
    opc_shapes stride;
} opc_eltwise_params;

static inline const opc_eltwise_params *opc_eltwise_of(const opc_case *c)
{
    return (const opc_eltwise_params *)c->params;
}

static inline double opc_eltwise_coeff(const opc_eltwise_params *p, int input)
{
    return p->coeffs.count ? p->coeffs.item[input] : 1;
}

static inline bool opc_eltwise_selects(const opc_eltwise_params *p)
{
    return p->mode == OPC_MODE_MIN || p->mode == OPC_MODE_MAX;
}

/* An input's stride along one of its own axes. */
static inline int64_t opc_eltwise_stride(const opc_eltwise_params *p, int input, int axis)
{
    if (!p->stride.count || axis < 2)
        return 1;
    return opc_spatial(&p->stride.item[input], p->src.item[input].rank - 2, axis - 2);
}

/*
 * The state of a float job. Formula i takes the running result as x, input i as t and its
 * coefficient as A.
 */
typedef struct {
    opc_formula fold[OPC_MAX_SOURCES];
} opc_eltwise_plan;

opc_element opc_eltwise_scalar(const opc_job *job, const int64_t *at);

#endif
