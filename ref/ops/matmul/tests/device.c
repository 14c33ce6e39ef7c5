/*
 * matmul on the simulated device. A `textbook` device keeps the scales and offsets of block weights
 * out of its inner sums, and the others unpack each weight.
 */
#include "ref/tests/device.h"
#include "ref/ops/matmul/matmul.h"

static float source_at(device *d, const solved *s, const int64_t *at, int64_t k)
{
    int64_t index = opc_matmul_index(&s->c, OPC_MATMUL_SRC, at, k);
    return load(d, s, OPC_MATMUL_SRC, index).value - (float)opc_matmul_of(&s->c)->src_zero;
}

static float as_half(float x)
{
    return (float)opc_decode(OPC_F16, opc_encode(OPC_F16, x));
}

/* Turns a strip of the source into whole steps, and returns the step as it is stored. */
static float quantise(float *x)
{
    float step = 0;
    for (int i = 0; i < OPC_Q8_VALUES; i++)
        step = fmaxf(step, fabsf(x[i]) / 127);
    for (int i = 0; i < OPC_Q8_VALUES; i++)
        x[i] = step > 0x1p-100f && !isnan(x[i]) ? rintf(x[i] / step) : 0;
    return as_half(step);
}

static number rounded_product(device *d, float x, float y)
{
    return accumulated(d, times(d, plain(x), plain(y)));
}

/* Two terms for the group that starts at value `first` of a block. `step` is NaN unless it is q8.
 */
static void add_factored(device *d, const opc_block_format *format, const uint8_t *block, int first,
                         const float *x, float step, number terms[2])
{
    number products[OPC_Q8_VALUES], sources[OPC_Q8_VALUES];
    bool halves = d->halves;
    d->halves &= isnan(step); /* whole steps are summed as integers */
    for (int i = 0; i < format->group; i++) {
        sources[i] = plain(x[i]);
        products[i] = times(d, sources[i], plain((float)format->code(block, first + i)));
    }
    float of_codes = sum_of(d, products, format->group).value;
    float of_sources = sum_of(d, sources, format->group).value;
    if (!isnan(step)) {
        of_codes *= step;
        of_sources *= step;
        if (d->skips_pads && fabsf(of_sources) <= 65504) /* as ggml's q8_1 stores it */
            of_sources = as_half(of_sources);
    }
    number shift = rounded_product(d, (float)format->zero, of_sources);
    float inner = accumulated(d, minus(d, plain(of_codes), shift)).value;
    opc_block_scales s = format->scales(block, first);
    terms[0] = times(d, plain(s.d * (float)s.scale), plain(inner));
    terms[1] = times(d, plain(-s.dmin * (float)s.min), plain(of_sources));
    d->halves = halves;
}

/* Returns the number of terms that it made of the 32 from number `k` on. */
static int add_strip(device *d, const solved *s, const int64_t *at, int64_t k, number *terms)
{
    const opc_block_format *format = s->c.input[OPC_MATMUL_WEIGHTS].format;
    const uint8_t *blocks = s->inputs.data[OPC_MATMUL_WEIGHTS];
    int64_t index = opc_matmul_index(&s->c, OPC_MATMUL_WEIGHTS, at, k);
    float x[OPC_Q8_VALUES];
    for (int i = 0; i < OPC_Q8_VALUES; i++)
        x[i] = source_at(d, s, at, k + i);
    bool quantises = s->c.precision == OPC_PRECISION_Q8;
    bool unpacks = !d->textbook;
    float step = quantises ? quantise(x) : NAN;
    int count = 0;
    for (int i = 0; i < OPC_Q8_VALUES && unpacks; i++) {
        float w = cut_operand(d, &s->c, opc_block_weight_at(format, blocks, index + i).value);
        terms[count++] = times(d, plain(quantises ? x[i] * step : x[i]), accumulated(d, plain(w)));
    }
    for (int i = 0; i < OPC_Q8_VALUES && !unpacks; i += format->group, count += 2)
        add_factored(d, format, blocks + index / format->values * format->bytes,
                     (int)(index % format->values) + i, x + i, step, terms + count);
    return count;
}

static number matmul(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_matmul_params *p = opc_matmul_of(&s->c);
    int count = 0;
    for (int64_t k = 0; k < p->k && opc_matmul_format(p); k += OPC_Q8_VALUES)
        count += add_strip(d, s, at, k, terms + count);
    for (int64_t k = 0; k < p->k && !opc_matmul_format(p); k++) {
        int64_t index = opc_matmul_index(&s->c, OPC_MATMUL_WEIGHTS, at, k);
        number w = load(d, s, OPC_MATMUL_WEIGHTS, index);
        terms[count++] = times(d, plain(source_at(d, s, at, k)), w);
    }
    if (p->bias)
        terms[count++] = load(d, s, OPC_MATMUL_BIAS, at[s->c.dst.shape.rank - 1]);
    return sum_of(d, terms, count);
}

SIMULATES(matmul, matmul)
