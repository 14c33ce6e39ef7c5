#include "ref/ops/matmul/matmul.h"

#include <inttypes.h>

#include "ref/core/layout.h"

#define FIELD(name) OPC_PARAM(opc_matmul_params, name)

static const char *const transposes[] = {"none", "src", "weights", "both", NULL};
static const char *const weights_types[] = {"auto", "f32",  "f16",  "bf16", "s32",   "s8", "u8",
                                            "q4_0", "q8_0", "q4_k", "q6_k", "mxfp4", NULL};

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "Up to 4 batch sizes x M x K", .fallback = NULL},
    {"weights", OPC_KEY_SHAPE, FIELD(weights), "Up to 4 batch sizes x K x N", .fallback = NULL},
    {"transpose", OPC_KEY_CHOICE, FIELD(transpose),
     "Operands that are given and stored with their last two axes swapped", .fallback = "none",
     .choices = transposes},
    {"bias", OPC_KEY_INT, FIELD(bias), "1 adds a bias to each of the N columns", .fallback = "0",
     .max = 1},
    {"src_zero", OPC_KEY_INT, FIELD(src_zero), "Zero point of an s8 or u8 source", .fallback = "0",
     .min = INT8_MIN, .max = UINT8_MAX},
    {"weights_type", OPC_KEY_CHOICE, FIELD(weights_type),
     "Type or block format of the weights; auto is `type`, or s8 for integers", .fallback = "auto",
     .choices = weights_types},
    {"weights_halo", OPC_KEY_INT, FIELD(weights_halo),
     "Unused elements, or blocks, at each end of the weights' last axis", .fallback = "0",
     .max = OPC_MAX_STEP},
    {0},
};

/* The size of a shape's axis, counted back from the last, which is 1. Missing axes have size 1. */
static int64_t size_back(const opc_shape *shape, int back)
{
    return back > shape->rank ? 1 : shape->dim[shape->rank - back];
}

static opc_status check_shapes(opc_case *c, opc_matmul_params *p)
{
    opc_shape_string src = opc_shape_text(&p->src), weights = opc_shape_text(&p->weights);
    if (p->src.rank < 2 || p->weights.rank < 2)
        return opc_fail("%s=%s must have rank 2 to 6", p->src.rank < 2 ? "src" : "weights",
                        p->src.rank < 2 ? src.text : weights.text);
    bool src_swapped = p->transpose & OPC_TRANSPOSE_SRC;
    bool weights_swapped = p->transpose & OPC_TRANSPOSE_WEIGHTS;
    p->m = size_back(&p->src, 2 - src_swapped);
    p->k = size_back(&p->src, 1 + src_swapped);
    p->n = size_back(&p->weights, 1 + weights_swapped);
    int64_t k = size_back(&p->weights, 2 - weights_swapped);
    if (k != p->k)
        return opc_fail("with transpose=%s, src=%s has K = %" PRId64
                        " and weights=%s has K = %" PRId64 ", but they must be equal",
                        transposes[p->transpose], src.text, p->k, weights.text, k);
    opc_shape *dst = &c->dst.shape;
    dst->rank = (int)opc_max(p->src.rank, p->weights.rank);
    dst->dim[dst->rank - 2] = p->m;
    dst->dim[dst->rank - 1] = p->n;
    for (int back = 3; back <= dst->rank; back++) {
        int64_t a = size_back(&p->src, back), b = size_back(&p->weights, back);
        if (a != b && a != 1 && b != 1)
            return opc_fail("src=%s and weights=%s have the batch sizes %" PRId64 " and %" PRId64
                            ", which must be equal or 1",
                            src.text, weights.text, a, b);
        dst->dim[dst->rank - back] = opc_max(a, b);
    }
    return OPC_OK;
}

static opc_status check_halo(const char *name, const opc_shape *halo)
{
    if (halo->rank > 1)
        return opc_fail("%s=%s must be one number, since only the last axis has a halo", name,
                        opc_shape_text(halo).text);
    return OPC_OK;
}

static opc_status check_weights_type(const opc_case *c, opc_matmul_params *p)
{
    const opc_block_format *format = opc_matmul_format(p);
    const char *name = weights_types[p->weights_type];
    if (p->weights_type == OPC_WEIGHTS_TYPES + (int)(c->integer ? OPC_S8 : c->type))
        p->weights_type = OPC_WEIGHTS_AUTO;
    if (p->weights_type && c->integer)
        return opc_fail("weights_type=%s does not go with type=%s, whose weights are s8", name,
                        opc_types[c->type].name);
    if (p->weights_type && !format && opc_is_integer(p->weights_type - OPC_WEIGHTS_TYPES))
        return opc_fail("weights_type=%s does not go with type=%s, whose weights are floats or "
                        "blocks",
                        name, opc_types[c->type].name);
    if (!format && c->precision == OPC_PRECISION_Q8)
        return opc_fail("precision=q8 needs a block format, such as weights_type=q4_0");
    if (format && p->transpose != OPC_TRANSPOSE_WEIGHTS)
        return opc_fail("weights_type=%s needs transpose=weights, and weights of N x K", name);
    return OPC_OK;
}

static opc_status add_weights(opc_case *c, const opc_matmul_params *p)
{
    const opc_block_format *format = opc_matmul_format(p);
    if (format && p->k % format->values)
        return opc_fail("weights_type=%s needs K in whole blocks of %d, but K is %" PRId64,
                        format->name, format->values, p->k);
    opc_type type = format            ? OPC_U8
                    : p->weights_type ? (opc_type)(p->weights_type - OPC_WEIGHTS_TYPES)
                    : c->integer      ? OPC_S8
                                      : c->type;
    opc_tensor *weights = opc_add_input(c, "weights", type, &p->weights, OPC_WEIGHTS);
    int last = p->weights.rank - 1;
    weights->matrices = true;
    weights->format = format;
    weights->halo[last] = p->weights_halo * (format ? format->bytes : 1);
    if (format)
        weights->shape.dim[last] = p->k / format->values * format->bytes;
    c->sparse.axes = 1u << (p->transpose & OPC_TRANSPOSE_WEIGHTS ? last : last - 1);
    c->sparse.input = format ? -1 : OPC_MATMUL_WEIGHTS;
    if (opc_geometry_of(weights).elements < 0)
        return opc_fail("weights=%s with weights_halo=%" PRId64
                        " overflows the limit of 2^48 elements",
                        opc_shape_text(&p->weights).text, p->weights_halo);
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_matmul_params *p = (opc_matmul_params *)c->params;
    OPC_TRY(opc_check_src_zero(c, p->src_zero));
    OPC_TRY(check_weights_type(c, p));
    OPC_TRY(check_shapes(c, p));
    OPC_TRY(check_halo("halo", &c->halo));
    OPC_TRY(check_halo("dst_halo", &c->dst_halo));
    opc_add_source(c, "src", &p->src)->matrices = c->dst.matrices = true;
    OPC_TRY(add_weights(c, p));
    c->terms = p->k;
    c->sums = true;
    if (p->bias)
        opc_add_bias(c, p->n);
    return OPC_OK;
}

static void shape_values(const opc_case *c, int input, void *dense)
{
    if (c->input[OPC_MATMUL_WEIGHTS].format)
        opc_shape_block_values(c, OPC_MATMUL_WEIGHTS, input, dense);
}

/* Which of an operand's matrices broadcasting gives to a matrix of the output. */
static int64_t matrix_of(const opc_case *c, int input, int64_t matrix)
{
    int64_t own = 0, pitch = 1;
    for (int back = 3; back <= c->dst.shape.rank && matrix; back++) {
        int64_t size = size_back(&c->input[input].shape, back);
        own += matrix % size_back(&c->dst.shape, back) % size * pitch;
        matrix /= size_back(&c->dst.shape, back);
        pitch *= size;
    }
    return own;
}

opc_contraction opc_matmul_contraction(const opc_case *c)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    int64_t m = p->m, n = p->n, k = p->k, matrices = opc_matrices_in(&c->dst.shape);
    bool src_swapped = p->transpose & OPC_TRANSPOSE_SRC;
    bool weights_swapped = p->transpose & OPC_TRANSPOSE_WEIGHTS;
    /* Matrices that all meet the same weights are one batch. */
    int64_t batch = opc_matrices_in(&p->weights) == 1 ? matrices : 1;
    return (opc_contraction){
        .shape = {batch, matrices / batch, k, n, .in = {1, 1, m}, .out = {1, 1, m},
                  .kernel = {1, 1, 1}, .stride = {1, 1, 1}, .dilation = {1, 1, 1}, .taps = k},
        .src = OPC_MATMUL_SRC,
        .weights = OPC_MATMUL_WEIGHTS,
        .bias = p->bias ? OPC_MATMUL_BIAS : -1,
        .src_zero = p->src_zero,
        .src_at = {0, m * k, m * k, src_swapped ? m : 1, {0, 0, src_swapped ? 1 : k}},
        .weights_at = {0, weights_swapped ? k : 1, k * n, weights_swapped ? 1 : n, {0}},
        .dst_at = {0, m * n, m * n, 1, {0, 0, n}},
        .group_of = matrix_of};
}

static opc_status prepare(opc_job *job)
{
    opc_contraction k = opc_matmul_contraction(job->c);
    return opc_contraction_prepare(job, &k);
}

const opc_op opc_matmul_op = {
    .index = OPC_OP_matmul,
    .name = "matmul",
    .summary = "Matrix product, in floats, 8-bit integers or GGUF's block formats",
    .example = "matmul src=2x5x64 weights=8x64 transpose=weights bias=1 weights_type=q4_0",
    .keys = keys,
    .refused_types = 1u << OPC_S32,
    .refused_layouts = ~(1u << OPC_PLAIN),
    .sums_products = true,
    .accumulates = true,
    .precisions = OPC_FLOAT_PRECISIONS | 1u << OPC_PRECISION_Q8,
    .check = check,
    .shape_values = shape_values,
    .prepare = prepare,
    .scalar = opc_matmul_scalar,
};
