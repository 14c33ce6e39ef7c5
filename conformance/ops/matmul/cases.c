/* matmul's generator and classes. Moves set M, N, K and the batch axes, and finish() the rest. */
#include "conformance/ops/conv/sums.h"
#include "ref/ops/matmul/matmul.h"

static opc_matmul_params *params(opc_draft *d)
{
    return (opc_matmul_params *)d->c.params;
}

static void set_matrix(opc_shape *shape, int64_t rows, int64_t columns, bool transposed)
{
    shape->dim[shape->rank - 2] = transposed ? columns : rows;
    shape->dim[shape->rank - 1] = transposed ? rows : columns;
}

static void finish(opc_draft *d)
{
    opc_matmul_params *p = params(d);
    opc_fit_keys_to_type(d);
    if (opc_is_integer(d->c.type))
        p->weights_type = OPC_WEIGHTS_AUTO;
    const opc_block_format *format = opc_matmul_format(p);
    if (format) {
        p->transpose = OPC_TRANSPOSE_WEIGHTS;
        p->k = opc_round_up(p->k, format->values);
    } else if (d->c.precision == OPC_PRECISION_Q8) {
        d->c.precision = OPC_PRECISION_FULL;
    }
    /* A quantised source holds a 127, whose product with a code is too large for an exact f16 sum.
     */
    if (d->c.precision == OPC_PRECISION_Q8)
        d->c.accumulate = OPC_ACCUMULATE_F32;
    set_matrix(&p->src, p->m, p->k, p->transpose & OPC_TRANSPOSE_SRC);
    set_matrix(&p->weights, p->k, p->n, p->transpose & OPC_TRANSPOSE_WEIGHTS);
}

typedef enum { BOTH_BATCHED, ONE_WEIGHTS, ONE_SOURCE, BROADCAST } batching;

static void set_batches(opc_draft *d, batching style)
{
    opc_matmul_params *p = params(d);
    p->src = p->weights = d->c.dst.shape;
    for (int axis = 0; axis < d->c.dst.shape.rank - 2 && style == BROADCAST; axis++)
        (opc_one_in(d, 2) ? &p->src : &p->weights)->dim[axis] = 1;
    if (style == ONE_WEIGHTS)
        p->weights.rank = 2;
    /* It keeps its last batch axes, if the output has several. */
    for (int drop = style == ONE_SOURCE ? (p->src.rank - 1) / 2 : 0; drop > 0; drop--)
        memmove(p->src.dim, p->src.dim + 1, (size_t)--p->src.rank * sizeof p->src.dim[0]);
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    params(d)->m = dst->dim[dst->rank - 2];
    params(d)->n = dst->dim[dst->rank - 1];
    set_batches(d, OPC_PICK(d, BOTH_BATCHED, ONE_WEIGHTS, ONE_WEIGHTS, ONE_SOURCE, BROADCAST));
}

static int64_t extent(const opc_case *c, opc_tile_axis axis)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    return axis == OPC_TILE_TAPS || axis == OPC_TILE_CHANNELS ? p->k
           : axis == OPC_TILE_HEIGHT                          ? p->m
           : axis == OPC_TILE_WIDTH                           ? p->n
                                                              : 0;
}

static bool set_extent(opc_draft *d, opc_tile_axis axis, int64_t size)
{
    if (!extent(&d->c, axis))
        return false;
    bool terms = axis == OPC_TILE_TAPS || axis == OPC_TILE_CHANNELS;
    if (terms)
        params(d)->k = size;
    if (terms && size < OPC_DEEP_SUM)
        return true;
    opc_shape dst = {2, {opc_min(params(d)->m, terms ? 3 : 9), opc_min(params(d)->n, 9)}};
    if (!terms)
        dst.dim[axis == OPC_TILE_WIDTH] = size;
    opc_draft_resize(d, &dst);
    return true;
}

static void draw_terms(opc_draft *d)
{
    int64_t most = OPC_PICK(d, 4, 20, 40, 40, 130);
    params(d)->k = opc_draw(d, 1, most);
}

static void draw_transpose(opc_draft *d)
{
    params(d)->transpose = (int)OPC_PICK(d, 0, 0, 1, 2, 2, 3);
}

static void to_floats(opc_draft *d)
{
    if (opc_is_integer(d->c.type))
        d->c.type = d->c.dst_type = OPC_PICK(d, OPC_F32, OPC_F32, OPC_F16);
}

/* Sums over blocks are long, so the output shrinks. */
static void to_format(opc_draft *d, opc_block_kind kind)
{
    to_floats(d);
    params(d)->weights_type = OPC_WEIGHTS_FORMATS + (int)kind;
    int values = opc_block_formats[kind].values;
    params(d)->k = values * opc_draw(d, 1, values == 32 ? 5 : 2);
    opc_shape dst = d->c.dst.shape;
    for (int axis = 0; axis < dst.rank - 1 && opc_elements(&dst) * params(d)->k > 40000; axis++)
        dst.dim[axis] = opc_min(dst.dim[axis], 2);
    opc_draft_resize(d, &dst);
}

static void to_blocks(opc_draft *d)
{
    to_format(d, opc_draw(d, 0, OPC_BLOCK_FORMATS - 1));
}

static void to_other_floats(opc_draft *d)
{
    to_floats(d);
    params(d)->weights_type = OPC_WEIGHTS_TYPES + (int)(d->c.type + opc_draw(d, 1, 2)) % 3;
}

/* The example of a variant for block formats has one, and then the draft keeps to them. */
static void draw_weights_type(opc_draft *d)
{
    if (opc_matmul_format(params(d)) || opc_one_in(d, 6))
        to_blocks(d);
    else if (opc_one_in(d, 8))
        to_other_floats(d);
    if (opc_one_in(d, 8))
        d->c.precision = OPC_PRECISION_Q8;
}

static void draw_weights_halo(opc_draft *d)
{
    params(d)->weights_halo = OPC_PICK(d, 0, 0, 0, 0, 0, 1, 2, 3);
}

/* A block's weights stay within 1, and exact ones within a few hundred. */
static double result_size(opc_draft *d)
{
    if (!opc_matmul_format(params(d)))
        return opc_size_of_sums(d, opc_input_size(d, OPC_MATMUL_WEIGHTS));
    if (d->c.fill == OPC_TIES) /* which aims at ties only with weights of its own choice */
        d->c.fill = OPC_EXACT;
    return opc_size_of_sums(d, d->c.fill == OPC_EXACT ? 8 : 0.4);
}

#define FORMAT_CLASS(name, kind)                                               \
    static bool is_##name(const opc_case *c)                                   \
    {                                                                          \
        return opc_matmul_of(c)->weights_type == OPC_WEIGHTS_FORMATS + (kind); \
    }                                                                          \
    static void to_##name(opc_draft *d)                                        \
    {                                                                          \
        to_format(d, kind);                                                    \
    }

FORMAT_CLASS(q4_0, OPC_Q4_0)
FORMAT_CLASS(q8_0, OPC_Q8_0)
FORMAT_CLASS(q4_k, OPC_Q4_K)
FORMAT_CLASS(q6_k, OPC_Q6_K)
FORMAT_CLASS(mxfp4, OPC_MXFP4)

static bool has_long_block_rows(const opc_case *c)
{
    return c->input[OPC_MATMUL_WEIGHTS].format && c->fill == OPC_EXACT && c->terms >= 2048;
}

static void to_long_block_rows(opc_draft *d)
{
    to_blocks(d);
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 2049, 4400));
    d->c.fill = OPC_EXACT;
    d->c.dst_type = OPC_F32;
    d->steps = OPC_NO_STEPS;
}

static bool quantises_source(const opc_case *c)
{
    return c->precision == OPC_PRECISION_Q8;
}

static void to_q8(opc_draft *d)
{
    to_blocks(d);
    d->c.precision = OPC_PRECISION_Q8;
    d->c.fill = OPC_PICK(d, OPC_EXACT, OPC_EXACT, OPC_UNIFORM, OPC_SPARSE);
}

static bool mixes_floats(const opc_case *c)
{
    return opc_matmul_of(c)->weights_type && !c->input[OPC_MATMUL_WEIGHTS].format;
}

static bool transposes_squares(const opc_case *c)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    return p->transpose && p->k > 1 && p->m == p->k && p->n == p->k;
}

/* With equal sizes, a kernel that ignores `transpose` stays inside its buffers. */
static void to_transposed_squares(opc_draft *d)
{
    int64_t size = params(d)->k = opc_draw(d, 2, 20);
    opc_draft_resize(d, &(opc_shape){3, {2, size, size}});
    params(d)->transpose = (int)opc_draw(d, 1, 3);
}

static bool broadcasts_both(const opc_case *c)
{
    int64_t matrices = opc_matrices_in(&c->dst.shape);
    return opc_matrices_in(&opc_matmul_of(c)->src) < matrices &&
           opc_matrices_in(&opc_matmul_of(c)->weights) < matrices;
}

static void to_broadcast(opc_draft *d)
{
    opc_draft_resize(d, &(opc_shape){5, {2, 3, 2, opc_min(params(d)->m, 3), 5}});
    set_batches(d, BROADCAST);
}

static bool has_leading_dimensions(const opc_case *c)
{
    return opc_matmul_of(c)->weights_halo && c->halo.dim[0] && c->dst_halo.dim[0];
}

static void to_leading_dimensions(opc_draft *d)
{
    params(d)->weights_halo = opc_draw(d, 1, 4);
    d->c.halo = (opc_shape){1, {opc_draw(d, 1, 4)}};
    d->c.dst_halo = (opc_shape){1, {opc_draw(d, 1, 4)}};
}

static bool has_one_row(const opc_case *c)
{
    return opc_elements(&c->dst.shape) == opc_matmul_of(c)->n;
}

static void to_one_row(opc_draft *d)
{
    opc_draft_resize(d, &(opc_shape){2, {1, opc_draw(d, 2, 150)}});
}

static bool has_large_tiles(const opc_case *c)
{
    const opc_matmul_params *p = opc_matmul_of(c);
    return p->m > 128 && p->n > 128 && opc_case_work(c) >= 5e7;
}

/* Kernels choose their larger tiles only for so much work. */
static void list_large_tiles(opc_draft *d)
{
    opc_emit(d, "src=129x3001 weights=3001x131 bias=1 fill=exact");
    opc_emit(d, "src=2497x17 weights=1921x17 transpose=weights type=f16 dst_type=f32 fill=exact");
}

static bool has_many_blocks(const opc_case *c)
{
    const opc_tensor *weights = &c->input[OPC_MATMUL_WEIGHTS];
    return weights->format && opc_elements(&weights->shape) > 1 << 19;
}

/* Their codes nearly fill the largest 1D image that every device allows. */
static void list_many_blocks(opc_draft *d)
{
    opc_emit(d, "src=1x4096 weights=511x4096 transpose=weights weights_type=q4_0 fill=exact");
    opc_emit(d, "src=2x2048 weights=515x2048 transpose=weights weights_type=q6_k precision=q8 "
                "fill=exact");
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x70001 weights=70001x2 fill=exact");
    if (d->level == OPC_SMOKE)
        return;
    opc_emit(d, "src=2x70003 weights=3x70003 transpose=weights type=s8 dst_type=s32");
    opc_emit(d, "src=1x70016 weights=3x70016 transpose=weights weights_type=q4_0 fill=exact");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=3x40 weights=40x5 type=s8 dst_type=s32 halo=400000000");
    opc_emit(d, "src=3x40 weights=40x5 type=s8 overflow=wrap dst_halo=400000000");
}

static const opc_edge_class classes[] = {
    {"q4_0", "Weights in that block format", OPC_SMOKE, is_q4_0, .steer = to_q4_0},
    {"q8_0", "Weights in that block format", OPC_SMOKE, is_q8_0, .steer = to_q8_0},
    {"q4_k", "Weights in that block format", OPC_SMOKE, is_q4_k, .steer = to_q4_k},
    {"q6_k", "Weights in that block format", OPC_SMOKE, is_q6_k, .steer = to_q6_k},
    {"mxfp4", "Weights in that block format", OPC_SMOKE, is_mxfp4, .steer = to_mxfp4},
    {"long_block_rows", "Exact sums over 2,048 block weights or more", OPC_SMOKE,
     has_long_block_rows, .steer = to_long_block_rows},
    {"q8_source", "precision=q8", OPC_SMOKE, quantises_source, .steer = to_q8},
    {"mixed_floats", "Weights of another float type than the source", OPC_SMOKE, mixes_floats,
     .steer = to_other_floats},
    {"transposed_squares", "Transposed operands, with M, N and K equal", OPC_SMOKE,
     transposes_squares, .steer = to_transposed_squares},
    {"broadcast_batches", "Each operand repeated along some batch axis", OPC_SMOKE, broadcasts_both,
     .steer = to_broadcast},
    {"leading_dimensions", "A halo on all three matrices", OPC_SMOKE, has_leading_dimensions,
     .steer = to_leading_dimensions},
    {"one_row", "A vector times a matrix, as for a single token", OPC_SMOKE, has_one_row,
     .steer = to_one_row},
    {"large_tiles", "Enough work for the largest tiles, with ragged edges", OPC_STANDARD,
     has_large_tiles, .list = list_large_tiles},
    {"many_blocks", "Over 512 KiB of block weights", OPC_STANDARD, has_many_blocks,
     .list = list_many_blocks},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_matmul_case_generator = {
    .min_rank = 2,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){draw_terms, draw_transpose, opc_draw_numerics, draw_weights_type,
                                draw_weights_halo, opc_draw_bias, NULL},
    .result_size = result_size,
    .classes = {opc_sum_classes, classes},
    .without = (const char *const[]){"spare_lanes", "reorder", NULL},
    .finish = finish,
    .extent = extent,
    .set_extent = set_extent,
};
