/* conv on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/conv/conv.h"

static number conv(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_conv_params *p = opc_conv_of(&s->c);
    int count = 0;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(&s->c, at, tap);
        float x = index < 0 ? 0 : load(d, s, OPC_CONV_SRC, index).value - (float)p->src_zero;
        if (index >= 0 || !d->skips_pads)
            terms[count++] =
                times(d, plain(x), load(d, s, OPC_CONV_WEIGHTS, at[1] * p->geometry.taps + tap));
    }
    if (p->bias)
        terms[count++] = load(d, s, OPC_CONV_BIAS, at[1]);
    return sum_of(d, terms, count);
}

SIMULATES(conv, conv)
