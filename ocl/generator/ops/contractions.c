/* matmul, conv, binary_conv and deconv: each output is a sum of products. */
#include "ocl/generator/ops/window.h"
#include "ref/ops/matmul/matmul.h"

enum { SRC, WEIGHTS, BIAS };

static void contract(opc_builder *b, opc_fold fold, int64_t terms, int bias_axis)
{
    const opc_case *c = b->c;
    opc_ref at[OPC_MAX_RANK];
    opc_begin_jobs(b, &c->dst.shape, at);
    fold.name = "sum";
    fold.operation = OPC_FN_ADD;
    fold.scalar = c->integer ? OPC_C_INT : OPC_C_FLOAT;
    fold.count = opc_size(b, terms, "terms");
    fold.factors = 2;
    fold.at = at;
    fold.whole = fold.may_halve = !c->input[WEIGHTS].format;
    fold.bytes[1] = OPC_C_CHAR;
    opc_ref sum = opc_fold_terms(b, &fold);
    if (c->inputs > BIAS && c->input[BIAS].role == OPC_BIAS) {
        opc_ref bias = opc_load_offset(b, BIAS, at[bias_axis]);
        sum = c->integer ? opc_wrapping(b, OPC_FN_ADD, sum, bias) : OP(ADD, sum, bias);
    }
    opc_write_output(b, at, sum, false);
}

static opc_scalar source_bytes(const opc_case *c, int64_t zero)
{
    return c->integer && !zero ? opc_storage_of(c->type) : OPC_C_VOID;
}

/* Value `k` of the row of q4_0 or q8_0 blocks at `from`. */
static opc_ref block_weight(opc_builder *b, opc_ref *from, opc_ref k)
{
    const opc_tensor *weights = &b->c->input[WEIGHTS];
    opc_ref bytes = opc_buffer_pointer(b, 1 + WEIGHTS, TYPE(UCHAR)), i = MODULO(k, INT(32));
    from[weights->shape.rank - 1] = TIMES(OVER(k, INT(32)), INT(weights->format->bytes));
    opc_ref block = opc_let(b, "block", opc_offset_in(b, weights, from));
    opc_ref scale = opc_read_stored(b, OPC_F16, OP(ADD, bytes, block), INT(0)),
            codes = OP(ADD, block, INT(2));
    if (weights->format->kind == OPC_Q8_0)
        return OP(MUL, scale, CAST(FLOAT, AS(CHAR, AT(bytes, OP(ADD, codes, i)))));
    opc_ref pair = CAST(INT, AT(bytes, OP(ADD, codes, MODULO(k, INT(16)))));
    opc_ref code = OP(AND, OP(SHR, pair, TIMES(OVER(i, INT(16)), INT(4))), INT(15));
    return OP(MUL, scale, CAST(FLOAT, OP(SUB, code, INT(8))));
}

static opc_ref matmul_factor(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const opc_matmul_params *p = opc_matmul_of(b->c);
    const opc_shape *shape = which ? &p->weights : &p->src;
    const opc_ref *at = f->at + b->c->dst.shape.rank - shape->rank;
    int last = shape->rank - 1, swapped = p->transpose >> which & 1;
    opc_ref from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < last - 1; axis++)
        from[axis] = shape->dim[axis] == 1 ? INT(0) : at[axis];
    from[last - 1 + swapped] = which ? k : at[last - 1];
    from[last - swapped] = which ? at[last] : k;
    if (b->c->input[which].format)
        return block_weight(b, from, k);
    opc_ref x = opc_load_at(b, which, from);
    return which || !p->src_zero ? x : OP(SUB, x, opc_size(b, p->src_zero, "src_zero"));
}

static void lower_matmul(opc_builder *b)
{
    const opc_matmul_params *p = opc_matmul_of(b->c);
    contract(b, (opc_fold){.factor = matmul_factor, .bytes = {source_bytes(b->c, p->src_zero)}},
             p->k, b->c->dst.shape.rank - 1);
}

static bool takes_matmul(const opc_case *c)
{
    const opc_block_format *format = c->input[WEIGHTS].format;
    return !format || format->kind == OPC_Q4_0 || format->kind == OPC_Q8_0;
}

/* Takes tap `k` apart into its channel, at [1], and its place in the window. */
static void split_tap(opc_builder *b, opc_ref k, opc_ref tap[OPC_MAX_RANK])
{
    const opc_conv_params *p = opc_conv_of(b->c);
    opc_shape taps = {p->src.rank, {1, p->geometry.channels}};
    for (int axis = 2; axis < taps.rank; axis++)
        taps.dim[axis] = p->geometry.kernel[axis + 3 - taps.rank];
    opc_split_index(b, k, &taps, "t", tap);
}

static opc_ref window_size(opc_builder *b, const int64_t *sizes, const char *name, int axis)
{
    return opc_size(b, sizes[axis + 3 - opc_conv_of(b->c)->src.rank], "%s%d", name, axis);
}

/* The source's channel: number `channel` of the output's group. */
static opc_ref channel_of(opc_builder *b, const opc_ref *at, opc_ref channel)
{
    const opc_contraction_shape *g = &opc_conv_of(b->c)->geometry;
    if (g->groups == 1)
        return channel;
    return OP(ADD,
              TIMES(OVER(at[1], opc_size(b, g->filters, "filters")),
                    opc_size(b, g->channels, "channels")),
              channel);
}

static opc_ref is_within(opc_builder *b, opc_ref position, int axis)
{
    return OP(LT, position, opc_size(b, b->c->input[SRC].shape.dim[axis], "src_size%d", axis));
}

opc_ref opc_window_tap(opc_builder *b, const opc_ref *at, opc_ref k, opc_ref from[OPC_MAX_RANK])
{
    const opc_contraction_shape *g = &opc_conv_of(b->c)->geometry;
    opc_ref tap[OPC_MAX_RANK], inside = INT(1);
    split_tap(b, k, tap);
    from[0] = at[0];
    from[1] = channel_of(b, at, tap[1]);
    for (int axis = 2; axis < b->c->dst.shape.rank; axis++) {
        opc_ref first = TIMES(at[axis], window_size(b, g->stride, "stride", axis));
        opc_ref padded =
            OP(ADD, first, TIMES(tap[axis], window_size(b, g->dilation, "dilation", axis)));
        from[axis] = opc_let(b, "p", OP(SUB, padded, window_size(b, g->pad, "pad", axis)));
        if (g->padded)
            inside = OP(BOTH, OP(BOTH, inside, OP(GE, from[axis], INT(0))),
                        is_within(b, from[axis], axis));
    }
    return inside;
}

static opc_ref less_zero(opc_builder *b, opc_ref x)
{
    return b->c->integer ? OP(SUB, x, opc_size(b, opc_conv_of(b->c)->src_zero, "src_zero")) : x;
}

static opc_ref sign_of(opc_builder *b, opc_ref x)
{
    if (NODE(x)->type.scalar == OPC_C_FLOAT && b->c->fill != OPC_UNIFORM &&
        b->c->fill != OPC_EXACT) {
        x = AS(INT, x); /* a subnormal is positive on a device that flushes too, and a NaN is not */
        return OP(CHOOSE, OP(BOTH, OP(GT, x, INT(0)), OP(LE, x, INT(0x7f800000))), INT(1), INT(-1));
    }
    return OP(CHOOSE, OP(GT, x, LIKE(x, 0)), INT(1), INT(-1));
}

static opc_ref conv_factor(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const opc_conv_params *p = opc_conv_of(b->c);
    if (which == WEIGHTS)
        return opc_load_offset(b, WEIGHTS, OP(ADD, TIMES(f->at[1], f->count), k));
    opc_ref from[OPC_MAX_RANK], inside = opc_window_tap(b, f->at, k, from);
    bool binary = b->c->input[WEIGHTS].role == OPC_SIGNS;
    return opc_load_or(b, SRC, from, inside, binary ? sign_of : less_zero,
                       binary ? (double)p->pad_value : 0);
}

static void lower_conv(opc_builder *b)
{
    const opc_conv_params *p = opc_conv_of(b->c);
    opc_scalar bytes =
        b->c->input[WEIGHTS].role == OPC_SIGNS ? OPC_C_CHAR : source_bytes(b->c, p->src_zero);
    contract(b, (opc_fold){.factor = conv_factor, .bytes = {bytes}}, p->geometry.taps, 1);
}

static opc_ref deconv_factor(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const opc_contraction_shape *g = &opc_conv_of(b->c)->geometry;
    opc_ref tap[OPC_MAX_RANK], from[OPC_MAX_RANK] = {f->at[0]}, inside = INT(1);
    split_tap(b, k, tap);
    from[1] = tap[0] = channel_of(b, f->at, tap[1]);
    tap[1] = g->groups == 1 ? f->at[1] : MODULO(f->at[1], opc_size(b, g->filters, "filters"));
    if (which == WEIGHTS)
        return opc_load_at(b, WEIGHTS, tap);
    for (int axis = 2; axis < b->c->dst.shape.rank; axis++) {
        opc_ref stride = window_size(b, g->stride, "stride", axis);
        opc_ref padded = OP(ADD, f->at[axis], window_size(b, g->pad, "pad", axis));
        opc_ref reach = opc_let(
            b, "p",
            OP(SUB, padded, TIMES(tap[axis], window_size(b, g->dilation, "dilation", axis))));
        from[axis] = OP(DIV, reach, stride);
        inside = OP(BOTH, OP(BOTH, inside, OP(GE, reach, INT(0))),
                    OP(EQ, OP(REM, reach, stride), INT(0)));
        inside = OP(BOTH, inside, is_within(b, from[axis], axis));
    }
    return opc_load_or(b, SRC, from, inside, NULL, 0);
}

static void lower_deconv(opc_builder *b)
{
    contract(b, (opc_fold){.factor = deconv_factor, .bytes = {source_bytes(b->c, 0)}},
             opc_conv_of(b->c)->geometry.taps, 1);
}

const opc_lowering opc_contraction_lowerings[] = {
    {&opc_matmul_op, OPC_CONTRACTION, 10, lower_matmul,
     "{src=AxK weights=KxB|src=AxK weights=BxK transpose=weights|src=1xK weights=BxK "
     "transpose=weights|"
     "src=1xK weights=KxB|src=KxA weights=KxB transpose=src|src=2xAxK weights=KxB|"
     "src=1x64 weights=Bx64 transpose=weights weights_type={q4_0|q8_0}} {|||bias=1} "
     "{|||||src_zero=3}",
     takes_matmul},
    {&opc_conv_op, OPC_CONTRACTION, 3, lower_conv,
     "{src=1xAxW weights=BxAx3|src=1xAxW weights=2xAx3 pad=1|src=1x2xAxB weights=2x2x3x3 pad=1|"
     "src=1xKxA weights=BxKx1|src=1x4xW weights=4x1x3 groups=4} {|||stride=2} {|||bias=1} "
     "{|||||src_zero=3}",
     NULL},
    {&opc_binary_conv_op, OPC_CONTRACTION, 1, lower_conv,
     "{src=1xKxA weights=BxKx1|src=1xAxW weights=2xAx3 pad=1 pad_value={-1|0|1}}", NULL},
    {&opc_deconv_op, OPC_CONTRACTION, 1, lower_deconv,
     "src=1xAxB weights=Ax2x3 {|stride=2} {|pad=1} {||bias=1}", NULL},
    {0},
};
