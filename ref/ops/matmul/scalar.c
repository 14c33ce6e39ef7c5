/*
 * dst[b, m, n] = sum over k of (src[b, m, k] - src_zero) * weights[b, k, n]
 * and then bias[n]. An operand's batch axis of size 1, or a missing one, serves every b.
 */
#include "ref/ops/matmul/matmul.h"

int64_t opc_matmul_index(const opc_case *c, int input, const int64_t *at, int64_t k)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    bool src = input == OPC_MATMUL_SRC;
    const opc_shape *shape = src ? &p->src : &p->weights;
    int last = shape->rank - 1;
    at += c->dst.shape.rank - shape->rank;
    int64_t from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < last - 1; axis++)
        from[axis] = shape->dim[axis] == 1 ? 0 : at[axis];
    int64_t row = src ? at[last - 1] : k, column = src ? k : at[last];
    bool swapped = p->transpose & (src ? OPC_TRANSPOSE_SRC : OPC_TRANSPOSE_WEIGHTS);
    from[last - 1] = swapped ? column : row;
    from[last] = swapped ? row : column;
    return opc_dense_index(shape, from);
}

/* A source that is quantised errs by a share of its block's largest: the one that counts for most.
 */
static double largest_in_block(const opc_job *job, int64_t first)
{
    const opc_factor_rule *rule = &((const opc_contraction_bounds *)job->state)->src;
    double largest = 0;
    for (int i = 0; i < OPC_Q8_VALUES; i++) {
        double x = opc_factor_at(job, OPC_MATMUL_SRC, first + i).value;
        if (opc_factor_magnitude(x, rule) > opc_factor_magnitude(largest, rule))
            largest = x;
    }
    return largest;
}

opc_element opc_matmul_scalar(const opc_job *job, const int64_t *at)
{
    const opc_case *c = job->c;
    const opc_matmul_params *p = opc_matmul_of(c);
    const opc_contraction_bounds *bounds = job->state;
    opc_products products = {.job = job};
    double largest = 0;
    for (int64_t k = 0; k < p->k; k++) {
        int64_t index = opc_matmul_index(c, OPC_MATMUL_SRC, at, k);
        opc_factor x = opc_factor_at(job, OPC_MATMUL_SRC, index);
        x.value -= (double)p->src_zero;
        if (bounds && bounds->quantises)
            x.size = largest = k % OPC_Q8_VALUES ? largest : largest_in_block(job, index);
        index = opc_matmul_index(c, OPC_MATMUL_WEIGHTS, at, k);
        opc_add_product(&products, x, opc_factor_at(job, OPC_MATMUL_WEIGHTS, index));
    }
    int64_t n = at[c->dst.shape.rank - 1];
    int64_t matrix = opc_matmul_index(c, OPC_MATMUL_WEIGHTS, at, 0) / (p->k * p->n);
    return opc_products_result(products, p->bias ? OPC_MATMUL_BIAS : -1, n, matrix * p->n + n);
}
