/* eltwise on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/eltwise/eltwise.h"

static number fold(device *d, opc_eltwise_mode mode, number x, number t)
{
    switch (mode) {
    case OPC_MODE_SUM: return plus(d, x, t);
    case OPC_MODE_SUB: return minus(d, x, t);
    case OPC_MODE_PROD: return times(d, x, t);
    case OPC_MODE_DIV: return over(d, x, t);
    case OPC_MODE_MIN: return least(d, x, t);
    case OPC_MODE_MAX: return most(d, x, t);
    case OPC_MODE_MOD:
        return plain(maybe_flushed(d, fmodf(maybe_flushed(d, x.value), maybe_flushed(d, t.value))));
    case OPC_MODE_POW: return power(d, x, t);
    case OPC_MODE_SQUARED_DIFF: x = minus(d, x, t); return times(d, x, x);
    default: break;
    }
    if (mode <= OPC_MODE_GE)
        return compared(d, opc_eltwise_modes[mode], x, t);
    float truths = compared(d, "ne", x, plain(0)).value + compared(d, "ne", t, plain(0)).value;
    return plain(mode == OPC_MODE_AND  ? truths == 2
                 : mode == OPC_MODE_OR ? truths > 0
                                       : truths == 1);
}

static number eltwise(device *d, const solved *s, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(&s->c);
    number x = plain(0);
    for (int i = 0; i < p->src.count; i++) {
        const opc_shape *shape = &p->src.item[i];
        int64_t index = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t stride = opc_eltwise_stride(p, i, axis),
                    position = at[s->c.dst.shape.rank - shape->rank + axis];
            index = index * shape->dim[axis] + (shape->dim[axis] > stride ? position * stride : 0);
        }
        number t = accumulated(d, load(d, s, i, index));
        if (opc_eltwise_coeff(p, i) != 1)
            t = times(d, t, accumulated(d, plain((float)opc_eltwise_coeff(p, i))));
        x = accumulated(d, i ? fold(d, p->mode, x, accumulated(d, t)) : t);
    }
    return x;
}

SIMULATES(eltwise, eltwise)
