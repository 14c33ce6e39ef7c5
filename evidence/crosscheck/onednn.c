/* oneDNN's outputs, in its own layouts, are judged as a device's would be. */
#include <stdio.h>

#include "evidence/crosscheck/onednn_api.h"
#include "ref/core/layout.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

static const opc_model portable = {.flushes = true, .f32_coordinates = true};
static const char *const layouts[] = {"plain", "channels_last", "c16"};
static const char *const fills[] = {"uniform", "exact", "sparse", "wide"};

/* oneDNN wants zeros in spare lanes, and may read a vector past the end. */
static peer_tensor tensor_for(const opc_tensor *tensor, const void *dense)
{
    void *data =
        opc_guarded_alloc((size_t)opc_round_up((int64_t)opc_packed_size(tensor), 64) + 256);
    if (dense)
        opc_scatter(tensor, dense, data);
    return (peer_tensor){tensor->shape, tensor->type, tensor->layout, data};
}

typedef struct {
    solved s;
    peer_tensor input[3], dst;
} trial;

static void begin(trial *t, const opc_model *model, const char *line)
{
    *t = (trial){0};
    solve(&t->s, model, "%s", line);
    for (int i = 0; i < t->s.c.inputs; i++)
        t->input[i] = tensor_for(&t->s.c.input[i], t->s.inputs.data[i]);
    t->dst = tensor_for(&t->s.c.dst, NULL);
}

static void judge(const trial *t)
{
    ck_assert_msg(opc_judge(t->s.result, t->dst.data, opc_packed_size(&t->s.c.dst)) == OPC_OK,
                  "%s: %s", t->s.c.line, opc_error());
}

static void end(trial *t)
{
    for (int i = 0; i < OPC_COUNT(t->input); i++)
        opc_guarded_free(t->input[i].data);
    opc_guarded_free(t->dst.data);
    solved_release(&t->s);
}

static void report(const char *what, int cases)
{
    printf("oneDNN %d.%d: %d cases of %s agree\n", dnnl_version()->major, dnnl_version()->minor,
           cases, what);
    fflush(stdout);
}

/* Pads are shorter than the kernel, as oneDNN expects. */
static void draw_geometry(dice *d, opc_text *line)
{
    int axes = roll(d, 1, 3), groups = roll(d, 1, 3), channels = roll(d, 1, 20);
    opc_shape src = {axes + 2, {roll(d, 1, 2), groups * channels}};
    opc_shape weights = {axes + 2, {groups * roll(d, 1, 9), channels}};
    opc_shape keys[4] = {{.rank = axes}, {.rank = axes}, {.rank = axes}, {.rank = axes}};
    for (int axis = 0; axis < axes; axis++) {
        int kernel = roll(d, 1, 5 - axes), dilation = roll(d, 1, 2);
        weights.dim[axis + 2] = kernel;
        src.dim[axis + 2] = (kernel - 1) * dilation + roll(d, 1, 24 / (axes * axes) + 1);
        keys[0].dim[axis] = dilation;
        keys[1].dim[axis] = roll(d, 1, 3);
        keys[2].dim[axis] = roll(d, 0, kernel - 1);
        keys[3].dim[axis] = roll(d, 0, kernel - 1);
    }
    opc_text_add(line, "conv src=%s weights=%s groups=%d dilation=%s stride=%s pad=%s pad_end=%s",
                 opc_shape_text(&src).text, opc_shape_text(&weights).text, groups,
                 opc_shape_text(&keys[0]).text, opc_shape_text(&keys[1]).text,
                 opc_shape_text(&keys[2]).text, opc_shape_text(&keys[3]).text);
}

static void check_conv(const char *line)
{
    trial t;
    begin(&t, NULL, line);
    const opc_conv_params *p = opc_conv_of(&t.s.c);
    opc_shape *weights = &t.input[OPC_CONV_WEIGHTS].shape;
    *weights = (opc_shape){p->weights.rank + 1, {p->groups, p->weights.dim[0] / p->groups}};
    for (int axis = 1; axis < p->weights.rank; axis++)
        weights->dim[axis + 1] = p->weights.dim[axis];
    peer_conv(&p->geometry, &t.input[OPC_CONV_SRC], &t.input[OPC_CONV_WEIGHTS],
              p->bias ? &t.input[OPC_CONV_BIAS] : NULL, &t.dst);
    judge(&t);
    end(&t);
}

START_TEST(convolution)
{
    enum { CASES = 1000 };
    static const char *const outputs[] = {"s32", "f32", "s8 fill=exact", "u8 fill=exact"};
    dice d = {.seed = (uint64_t)_i};
    for (int i = 0; i < CASES; i++) {
        char buffer[256];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_geometry(&d, &line);
        opc_text_add(&line, " bias=%d seed=%d", roll(&d, 0, 1), i);
        /* In other layouts oneDNN's int8 sums saturate in 16 bits, on processors without VNNI. */
        if (_i)
            opc_text_add(&line, " type=%s dst_type=%s", i % 3 ? "s8" : "u8", outputs[i % 4]);
        else
            opc_text_add(&line, " layout=%s fill=%s", layouts[i % 3], fills[i % 4]);
        check_conv(buffer);
    }
    report(_i ? "int8 conv" : "f32 conv", CASES);
}
END_TEST

/* The sum of products of two packed tensors whose spare lanes are zero. */
static double dot(const opc_tensor *tensor, const float *a, const float *b)
{
    double sum = 0;
    for (size_t i = 0; i < opc_packed_size(tensor) / sizeof(float); i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Returns false where oneDNN's backward pass is not the transpose of its own forward pass. */
static bool check_resampling(const opc_shape *in, const opc_shape *out, bool linear, int seed)
{
    trial t[2];
    for (int backward = 0; backward < 2; backward++) {
        char line[512];
        snprintf(line, sizeof line, "%s src=%s dst=%s mode=%s layout=%s seed=%d",
                 backward ? "resample_bwd" : "resample", opc_shape_text(backward ? out : in).text,
                 opc_shape_text(backward ? in : out).text, linear ? "linear" : "nearest",
                 layouts[seed % 3], 2 * seed + backward);
        begin(&t[backward], &portable, line);
        peer_resample(linear, backward, &t[backward].input[0], &t[backward].dst);
    }
    judge(&t[0]);
    bool transposes = fabs(dot(&t[0].s.c.dst, t[0].dst.data, t[1].input[0].data) -
                           dot(&t[1].s.c.dst, t[1].dst.data, t[0].input[0].data)) < 1e-3;
    if (transposes)
        judge(&t[1]);
    else
        printf("oneDNN is not its own transpose, so left out: %s\n", t[1].s.c.line);
    end(&t[0]);
    end(&t[1]);
    return transposes;
}

START_TEST(resampling_both_ways)
{
    enum { SIDE = 32, CASES = SIDE * SIDE + 300 };
    dice d = {.seed = (uint64_t)_i};
    int backward = 0;
    for (int i = 0; i < CASES; i++) {
        opc_shape in = {3, {1, 3, 1 + i % SIDE}}, out = {3, {1, 3, 1 + i / SIDE}};
        if (i >= SIDE * SIDE) {
            in.rank = out.rank = roll(&d, 4, 5);
            in.dim[1] = out.dim[1] = roll(&d, 1, 18);
            for (int axis = 2; axis < in.rank; axis++) {
                in.dim[axis] = roll(&d, 1, 7);
                out.dim[axis] = roll(&d, 1, 7);
            }
        }
        backward += check_resampling(&in, &out, _i, i);
    }
    report(_i ? "linear resample" : "nearest resample", CASES);
    report(_i ? "linear resample_bwd" : "nearest resample_bwd", backward);
    ck_assert_int_gt(backward, CASES * 9 / 10);
}
END_TEST

START_TEST(binary_ops)
{
    static const struct {
        const char *mode;
        dnnl_alg_kind_t algorithm;
    } modes[] = {
        {"sum", dnnl_binary_add}, {"sub", dnnl_binary_sub}, {"prod", dnnl_binary_mul},
        {"min", dnnl_binary_min}, {"max", dnnl_binary_max}, {"eq", dnnl_binary_eq},
        {"ne", dnnl_binary_ne},   {"lt", dnnl_binary_lt},   {"le", dnnl_binary_le},
        {"gt", dnnl_binary_gt},   {"ge", dnnl_binary_ge},   {"div", dnnl_binary_div},
    };
    enum { CASES = 1200 };
    dice d = {0};
    for (int i = 0; i < CASES; i++) {
        int mode = i % OPC_COUNT(modes);
        opc_shape left = {.rank = roll(&d, 1, 5)}, right = left;
        for (int axis = 0; axis < left.rank; axis++) {
            left.dim[axis] = roll(&d, 1, 1 + 24 / left.rank);
            right.dim[axis] = roll(&d, 0, 2) ? left.dim[axis] : 1;
        }
        /* oneDNN rounds an integer quotient, where C truncates it. */
        bool real = modes[mode].algorithm == dnnl_binary_div || roll(&d, 0, 1);
        opc_type type = real ? OPC_F32 : (opc_type)roll(&d, OPC_S8, OPC_U8);
        char line[512];
        snprintf(line, sizeof line, "eltwise src=%s,%s mode=%s type=%s fill=%s seed=%d",
                 opc_shape_text(&left).text, opc_shape_text(&right).text, modes[mode].mode,
                 opc_types[type].name, fills[roll(&d, 0, 3)], i);
        trial t;
        begin(&t, NULL, line);
        peer_binary(modes[mode].algorithm, &t.input[0], &t.input[1], &t.dst);
        judge(&t);
        end(&t);
    }
    report("eltwise", CASES);
}
END_TEST

OPC_TESTS(onednn)
{
    tcase_add_loop_test(tests, convolution, 0, 2);
    tcase_add_loop_test(tests, resampling_both_ways, 0, 2);
    tcase_add_test(tests, binary_ops);
}
