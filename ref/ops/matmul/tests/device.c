/* matmul on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/matmul/matmul.h"

static number matmul(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_matmul_params *p = opc_matmul_of(&s->c);
    const opc_block_format *format = opc_matmul_format(p);
    int count = 0;
    for (int64_t k = 0; k < p->k; k++) {
        int64_t index = opc_matmul_index(&s->c, OPC_MATMUL_WEIGHTS, at, k);
        const void *weights = s->inputs.data[OPC_MATMUL_WEIGHTS];
        number w = format ? plain(opc_block_weight_at(format, weights, index).value)
                          : load(d, s, OPC_MATMUL_WEIGHTS, index);
        index = opc_matmul_index(&s->c, OPC_MATMUL_SRC, at, k);
        terms[count++] = times(d, load(d, s, OPC_MATMUL_SRC, index), w);
    }
    if (p->bias)
        terms[count++] = load(d, s, OPC_MATMUL_BIAS, at[s->c.dst.shape.rank - 1]);
    return sum_of(d, terms, count);
}

SIMULATES(matmul, matmul)
