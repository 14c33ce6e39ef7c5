#ifndef OPC_MATMUL_H
#define OPC_MATMUL_H

#include "ref/core/block_format.h"
#include "ref/core/contraction.h"

enum { OPC_MATMUL_SRC, OPC_MATMUL_WEIGHTS, OPC_MATMUL_BIAS };

/* The bits of `transpose`. */
enum { OPC_TRANSPOSE_SRC = 1, OPC_TRANSPOSE_WEIGHTS = 2 };

/* `weights_type` is one of these, or the first of them plus an opc_type or an opc_block_kind. */
enum { OPC_WEIGHTS_AUTO, OPC_WEIGHTS_TYPES, OPC_WEIGHTS_FORMATS = OPC_WEIGHTS_TYPES + OPC_TYPES };

typedef struct {
    opc_shape src, weights; /* as stored, and in values even where the weights are blocks */
    int transpose;
    int64_t bias, src_zero;
    int weights_type;
    int64_t weights_halo;
    int64_t m, n, k; /* derived: a matrix of the output is M x N, and its sums have K terms */
} opc_matmul_params;

static inline const opc_matmul_params *opc_matmul_of(const opc_case *c)
{
    return (const opc_matmul_params *)c->params;
}

/* The weights' block format, or NULL. */
static inline const opc_block_format *opc_matmul_format(const opc_matmul_params *p)
{
    int kind = p->weights_type - OPC_WEIGHTS_FORMATS;
    return kind >= 0 ? &opc_block_formats[kind] : NULL;
}

/* The matrices in a stack of this shape. */
static inline int64_t opc_matrices_in(const opc_shape *shape)
{
    return opc_elements(shape) / shape->dim[shape->rank - 2] / shape->dim[shape->rank - 1];
}

/* For the scalar references: the dense position of the factor of term `k` of the output at `at`. */
int64_t opc_matmul_index(const opc_case *c, int input, const int64_t *at, int64_t k);

opc_element opc_matmul_scalar(const opc_job *job, const int64_t *at);

/* Rows of the source are positions, columns of the weights are filters, and matrices are groups. */
opc_contraction opc_matmul_contraction(const opc_case *c);

#endif
