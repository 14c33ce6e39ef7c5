/* deconv on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/deconv/deconv.h"

static number deconv(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_conv_params *p = opc_conv_of(&s->c);
    int count = 0;
    opc_deconv_term term;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++)
        if (opc_deconv_term_of(&s->c, at, tap, &term) && term.src >= 0)
            terms[count++] = times(d, load(d, s, OPC_CONV_SRC, term.src),
                                   load(d, s, OPC_CONV_WEIGHTS, term.weight));
    if (p->bias)
        terms[count++] = load(d, s, OPC_CONV_BIAS, at[1]);
    return sum_of(d, terms, count);
}

SIMULATES(deconv, deconv)
