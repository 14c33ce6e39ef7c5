/* rope on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/rope/rope.h"

static number rope(device *d, const solved *s, const int64_t *at)
{
    const opc_rope_params *p = opc_rope_of(&s->c);
    int64_t own = opc_dense_index(&p->src, at), x = at[p->src.rank - 1], pairs = p->rotated / 2;
    if (x >= p->rotated)
        return load(d, s, OPC_ROPE_SRC, own);
    int64_t apart = p->mode == OPC_ROPE_HALVES ? pairs : 1;
    int64_t entry = at[p->src.rank - 2] * pairs + (p->mode == OPC_ROPE_HALVES ? x % pairs : x / 2);
    bool second = x / apart % 2;
    number partner = load(d, s, OPC_ROPE_SRC, second ? own - apart : own + apart), terms[2];
    terms[0] = times(d, load(d, s, OPC_ROPE_SRC, own), load(d, s, OPC_ROPE_COS, entry));
    terms[1] =
        times(d, plain(second ? partner.value : -partner.value), load(d, s, OPC_ROPE_SIN, entry));
    return sum_of(d, terms, 2);
}

SIMULATES(rope, rope)
