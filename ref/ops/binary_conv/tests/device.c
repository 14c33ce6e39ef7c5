/* binary_conv on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/conv/conv.h"

static number binary_conv(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_conv_params *p = opc_conv_of(&s->c);
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(&s->c, at, tap);
        double sign = index < 0                              ? (double)p->pad_value
                      : input_at(s, OPC_CONV_SRC, index) > 0 ? 1
                                                             : -1;
        terms[tap] =
            plain((float)(sign * input_at(s, OPC_CONV_WEIGHTS, at[1] * p->geometry.taps + tap)));
    }
    return sum_of(d, terms, (int)p->geometry.taps);
}

SIMULATES(binary_conv, binary_conv)
