#include "ref/simd/tests/random_case.h"

#include "ref/core/random.h"
#include "ref/ops/eltwise/eltwise.h"

typedef struct {
    uint64_t number, position;
    opc_text text;
} writer;

static int pick(writer *w, int count)
{
    return (int)(opc_random(w->number, 0, w->position++).v[0] % (uint64_t)count);
}

#define ONE_OF(w, ...) \
    ((const char *[]){__VA_ARGS__})[pick(w, OPC_COUNT(((const char *[]){__VA_ARGS__})))]

/* Mostly small, and at times past a vector, a block or a table. */
static int64_t any_size(writer *w)
{
    static const int limits[] = {1, 3, 3, 5, 9, 9, 20, 40, 70, 300, 1200};
    return 1 + pick(w, limits[pick(w, OPC_COUNT(limits))]);
}

static opc_shape any_shape(writer *w, int rank)
{
    opc_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dim[axis] = axis < 2 && rank > 2 && pick(w, 4) ? 1 + pick(w, 3) : any_size(w);
    return shape;
}

static void add_shape(writer *w, const char *before, const opc_shape *shape)
{
    opc_text_add(&w->text, "%s%s", before, opc_shape_text(shape).text);
}

static void add_spatial(writer *w, const char *before, int rank, int least, int count)
{
    opc_text_add(&w->text, "%s", before);
    for (int axis = 2; axis < rank; axis++)
        opc_text_add(&w->text, axis > 2 ? "x%d" : "%d", least + pick(w, count));
}

static void add_conv(writer *w, bool binary)
{
    opc_shape src = any_shape(w, 3 + pick(w, 3)), weights = src;
    int groups = pick(w, 3) ? 1 : 1 + pick(w, 5);
    weights.dim[1] = any_size(w);
    weights.dim[0] = groups * any_size(w);
    src.dim[1] = groups * weights.dim[1];
    for (int axis = 2; axis < src.rank; axis++)
        weights.dim[axis] = 1 + pick(w, pick(w, 6) ? 3 : 12);
    add_shape(w, " src=", &src);
    add_shape(w, " weights=", &weights);
    opc_text_add(&w->text, " groups=%d", groups);
    add_spatial(w, " stride=", src.rank, 1, 1 + 2 * pick(w, 2));
    add_spatial(w, " dilation=", src.rank, 1, 1 + pick(w, 2));
    add_spatial(w, " pad=", src.rank, 0, 1 + pick(w, 4));
    if (!pick(w, 3))
        add_spatial(w, " pad_end=", src.rank, 0, 3);
    if (binary)
        opc_text_add(&w->text, " pad_value=%d", pick(w, 3) - 1);
    else
        opc_text_add(&w->text, " bias=%d", pick(w, 2));
    if (!binary && !pick(w, 3))
        opc_text_add(&w->text, " src_zero=%d", pick(w, 384) - 128);
}

static void add_eltwise(writer *w)
{
    opc_shape dst = any_shape(w, 1 + pick(w, OPC_MAX_RANK));
    int inputs = pick(w, 3) ? 2 : 2 + pick(w, 7), stride[OPC_MAX_SOURCES];
    for (int i = 0; i < inputs; i++) {
        int lacks = pick(w, 4) ? 0 : pick(w, dst.rank), ones = pick(w, 2) ? 0 : pick(w, 64);
        opc_shape src = {.rank = dst.rank - lacks};
        stride[i] = src.rank < 3 || pick(w, 4) ? 1 : 2 + pick(w, 2);
        for (int axis = 0; axis < src.rank; axis++) {
            int64_t size = ones >> axis & 1 ? 1 : dst.dim[axis + lacks];
            src.dim[axis] = axis < 2 ? size : size * stride[i] - pick(w, stride[i]);
        }
        add_shape(w, i ? "," : " src=", &src);
    }
    for (int i = 0; i < inputs; i++)
        opc_text_add(&w->text, i ? ",%d" : " stride=%d", stride[i]);
    int mode = pick(w, 6) ? pick(w, OPC_MODES) : OPC_MODE_SUM;
    opc_text_add(&w->text, " mode=%s", opc_eltwise_modes[mode]);
    for (int i = 0, scaled = mode == OPC_MODE_SUM && pick(w, 2); scaled && i < inputs; i++)
        opc_text_add(&w->text, i ? ",%s" : " coeffs=%s",
                     ONE_OF(w, "1", "-1", "3", "0", "70001", "0.3"));
}

static void add_resample(writer *w)
{
    opc_shape src = any_shape(w, 3 + pick(w, 3)), dst = src;
    for (int axis = 2; axis < src.rank; axis++)
        dst.dim[axis] = pick(w, 3) ? any_size(w) : src.dim[axis] * (1 + pick(w, 2));
    add_shape(w, " src=", &src);
    add_shape(w, " dst=", &dst);
    opc_text_add(&w->text, " mode=%s", ONE_OF(w, "nearest", "linear"));
    opc_text_add(&w->text, " coords=%s", ONE_OF(w, "half_pixel", "align_corners", "asymmetric"));
    opc_text_add(&w->text, " nearest=%s", ONE_OF(w, "round_up", "round_down", "floor", "ceil"));
}

static void add_broadcast(writer *w)
{
    opc_shape dst = any_shape(w, 1 + pick(w, OPC_MAX_RANK)), src = {0};
    for (int axis = 0, lacks = pick(w, 64); axis < dst.rank; axis++)
        if (lacks >> axis & 1 && (src.rank || axis < dst.rank - 1))
            opc_text_add(&w->text, axis > src.rank ? ",%d" : " axes=%d", axis);
        else
            src.dim[src.rank++] = pick(w, 2) ? dst.dim[axis] : any_size(w);
    add_shape(w, " src=", &src);
    add_shape(w, " dst=", &dst);
}

static void add_posts(writer *w)
{
    bool only_sharp = pick(w, 2);
    for (int i = 0, count = pick(w, 3) ? 1 + pick(w, 4) : 0; i < count; i++) {
        int kind = opc_post_find("narrow");
        for (bool other = pick(w, 8); other; other = only_sharp && !opc_post_formula(kind)->sharp)
            kind = pick(w, opc_post_count);
        opc_text_add(&w->text, i ? ",%s" : " post=%s", opc_posts[kind].name);
        if (opc_posts[kind].form == OPC_POST_TENSOR)
            opc_text_add(&w->text, ":%s", ONE_OF(w, "scalar", "channel", "full"));
        for (int j = 0; j < opc_posts[kind].parameters; j++)
            opc_text_add(&w->text, ":%s",
                         ONE_OF(w, "0", "-0", "1", "-1", "2", "-3", "0.5", "0.1", "100", "1e-40",
                                "1e-30", "3e30"));
    }
}

static void add_case(writer *w, const opc_op *op)
{
    opc_text_add(&w->text, "%s", op->name);
    if (op == &opc_conv_op || op == &opc_binary_conv_op) {
        add_conv(w, op == &opc_binary_conv_op);
    } else if (op == &opc_eltwise_op) {
        add_eltwise(w);
    } else if (op == &opc_resample_op || op == &opc_resample_bwd_op) {
        add_resample(w);
    } else if (op == &opc_broadcast_op) {
        add_broadcast(w);
    } else {
        opc_shape src = any_shape(w, 1 + pick(w, OPC_MAX_RANK));
        add_shape(w, " src=", &src);
    }
    opc_text_add(&w->text, " type=%s", opc_types[pick(w, 4) ? pick(w, OPC_TYPES) : OPC_F32].name);
    opc_text_add(&w->text, " dst_type=%s",
                 opc_types[pick(w, 2) ? pick(w, OPC_TYPES) : OPC_F32].name);
    opc_text_add(&w->text, " round=%s", ONE_OF(w, "even", "away"));
    opc_text_add(&w->text, " overflow=%s", ONE_OF(w, "saturate", "wrap"));
    opc_text_add(&w->text, " fill=%s",
                 ONE_OF(w, "uniform", "exact", "ties", "sparse", "wide", "special", "special",
                        "sweep", "binades"));
    opc_text_add(&w->text, " seed=%d", pick(w, INT32_MAX));
    add_posts(w);
}

void opc_random_simd_case(const opc_op *op, uint64_t number, opc_case *c, opc_model *model)
{
    writer w = {.number = number};
    char line[OPC_MAX_LINE + 1];
    bool fits;
    do {
        w.text = opc_text_over(line, sizeof line);
        add_case(&w, op);
        fits = opc_case_read(line, c) == OPC_OK && opc_case_work(c) < 60000 &&
               opc_elements(&c->dst.shape) < 4000 && opc_case_memory(c) < 400000;
    } while (!fits);
    int bits = pick(&w, 3) ? 1 << pick(&w, 8) : pick(&w, 32);
    *model = (opc_model){bits & 1, bits & 2, bits & 4, bits & 8, bits & 16};
}
