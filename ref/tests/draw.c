#include "ref/tests/draw.h"

#include <stdarg.h>
#include <stdio.h>

#include "ref/core/random.h"
#include "ref/ops/eltwise/eltwise.h"
#include "ref/tests/support.h"

int roll(dice *d, int low, int high)
{
    opc_random_block block = opc_random(d->seed, 0, d->position++);
    return low + (int)opc_take(&block.v[0], high - low + 1);
}

static void draw_choice(dice *d, int op, const char *name, opc_text *line)
{
    const opc_key *key = opc_key_find(opc_ops[op], name);
    int count = 1;
    while (key->choices[count])
        count++;
    int choice = roll(d, 0, count - 1);
    opc_text_add(line, " %s=", name);
    opc_text_add_key(line, key, &choice);
}

static const char *draw_number(dice *d)
{
    static const char *const numbers[] = {"1",   "-1",  "0.5", "2",     "3",     "0.1",  "-0.3",
                                          "1.7", "100", "0",   "-2.75", "1e-38", "3e30", "0.0123"};
    return numbers[roll(d, 0, OPC_COUNT(numbers) - 1)];
}

static void draw_sizes(dice *d, const char *prefix, int axes, int low, int high, opc_text *line)
{
    for (int axis = 0; axis < axes; axis++)
        opc_text_add(line, "%s%d", axis ? "x" : prefix, roll(d, low, high));
}

static void draw_conv(dice *d, bool binary, opc_type type, opc_text *line)
{
    int axes = roll(d, 1, 3), groups = roll(d, 1, 2), channels = roll(d, 1, 8 / axes);
    int kernel = roll(d, 1, axes == 3 ? 2 : 3), filters = roll(d, 1, 2);
    opc_text_add(line, " groups=%d src=%dx%d", groups, roll(d, 1, 2), groups * channels);
    draw_sizes(d, "x", axes, 2 * kernel - 1, 2 * kernel - 1 + 6 / axes / axes, line);
    opc_text_add(line, " weights=%dx%d", groups * filters, channels);
    draw_sizes(d, "x", axes, 1, kernel, line);
    draw_sizes(d, " stride=", axes, 1, 2, line);
    draw_sizes(d, " dilation=", axes, 1, 2, line);
    if (roll(d, 0, 1)) {
        draw_sizes(d, " pad=", axes, 0, 1, line);
        draw_sizes(d, " pad_end=", axes, 0, 1, line);
    }
    if (binary)
        opc_text_add(line, " pad_value=%d", roll(d, -1, 1));
    else
        opc_text_add(line, " bias=%d", roll(d, 0, 1));
    if (!binary && opc_is_integer(type))
        opc_text_add(line, " src_zero=%d", roll(d, 0, 9));
}

static void draw_eltwise(dice *d, opc_type type, opc_text *line)
{
    int mode = roll(d, 0, 2) ? roll(d, 0, OPC_MODES - 1) : OPC_MODE_SUM;
    if (mode == OPC_MODE_POW && opc_is_integer(type))
        mode = OPC_MODE_DIV;
    int inputs = mode >= OPC_MODE_POW && mode <= OPC_MODE_GE ? 2 : roll(d, 2, 4);
    opc_text_add(line, " mode=%s src=2x3x17", opc_eltwise_modes[mode]);
    for (int i = 1; i < inputs; i++)
        opc_text_add(line, roll(d, 0, 3) ? ",2x3x17" : ",3x1");
    if (mode != OPC_MODE_SUM || roll(d, 0, 1))
        return;
    for (int i = 0; i < inputs; i++)
        if (opc_is_integer(type))
            opc_text_add(line, "%s%d", i ? "," : " coeffs=", roll(d, -3, 3));
        else
            opc_text_add(line, "%s%s", i ? "," : " coeffs=", draw_number(d));
}

static void draw_resample(dice *d, int op, opc_text *line)
{
    int axes = roll(d, 1, 3), most = axes == 1 ? 60 : axes == 2 ? 9 : 5;
    draw_sizes(d, " src=1x2x", axes, 1, most, line);
    draw_sizes(d, " dst=1x2x", axes, 1, most, line);
    draw_choice(d, op, "mode", line);
    draw_choice(d, op, "coords", line);
    draw_choice(d, op, "nearest", line);
}

void draw_op(dice *d, int op, opc_text *line)
{
    opc_type type = roll(d, 0, 1) ? OPC_F32 : (opc_type)roll(d, 0, OPC_TYPES - 1);
    if (op == OPC_OP_conv && type == OPC_S32)
        type = OPC_S8;
    opc_text_add(line, "%s type=%s", opc_ops[op]->name, opc_types[type].name);
    switch (op) {
    case OPC_OP_conv:
    case OPC_OP_binary_conv: draw_conv(d, op == OPC_OP_binary_conv, type, line); break;
    case OPC_OP_eltwise: draw_eltwise(d, type, line); break;
    case OPC_OP_resample:
    case OPC_OP_resample_bwd: draw_resample(d, op, line); break;
    case OPC_OP_broadcast:
        draw_sizes(d, " src=", 3, 1, 4, line);
        draw_sizes(d, " dst=", 4, 1, 5, line);
        opc_text_add(line, " axes=%d", roll(d, 0, 3));
        break;
    default: draw_sizes(d, " src=2x", 2, 3, 14, line);
    }
}

static void draw_step(dice *d, opc_text *line)
{
    static const char *const scopes[] = {"scalar", "channel", "full"};
    /* The steps that can fuse come more often. */
    static const char *const arithmetic[] = {"scale", "linear", "add", "mul", "sum", "narrow"};
    int kind = roll(d, 0, 2) ? roll(d, 0, opc_post_count - 1)
                             : opc_post_find(arithmetic[roll(d, 0, OPC_COUNT(arithmetic) - 1)]);
    const opc_post_info *info = &opc_posts[kind];
    opc_text_add(line, "%s", info->name);
    if (info->form == OPC_POST_TENSOR)
        opc_text_add(line, ":%s", scopes[roll(d, 0, 2)]);
    else if (!strcmp(info->name, "clamp"))
        opc_text_add(line, ":-%d:6", roll(d, 0, 2));
    else
        for (int i = 0; i < info->parameters; i++)
            opc_text_add(line, ":%s", draw_number(d));
}

void draw_values(dice *d, opc_text *line)
{
    if (roll(d, 0, 1))
        opc_text_add(line, " dst_type=f32");
    else
        draw_choice(d, 0, "dst_type", line);
    for (int i = 0, steps = roll(d, 0, 4); i < steps; i++) {
        opc_text_add(line, i ? "," : " post=");
        draw_step(d, line);
    }
    draw_choice(d, 0, "round", line);
    draw_choice(d, 0, "overflow", line);
    draw_choice(d, 0, "fill", line);
    opc_text_add(line, " seed=%d", roll(d, 0, INT32_MAX - 1));
}

void draw_layouts(dice *d, opc_text *line)
{
    draw_choice(d, 0, "layout", line);
    draw_choice(d, 0, "dst_layout", line);
    opc_text_add(line, " halo=%d", roll(d, 0, 2));
    opc_text_add(line, " dst_halo=%d", roll(d, 0, 2));
}

void solve(solved *s, const opc_model *model, const char *format, ...)
{
    char line[OPC_MAX_LINE + 1];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    opc_test_case(&s->c, "%s", line);
    opc_guarded_inputs(&s->c, &s->inputs);
    ck_assert_ok(opc_compute(&s->c, &s->inputs, model ? model : &(opc_model){0}, NULL, &s->result));
}

void solve_again(solved *s)
{
    s->result->generated = false;
    ck_assert_ok(opc_result_compute(s->result, &s->inputs, NULL));
}

void solved_release(solved *s)
{
    opc_result_free(s->result);
    opc_guarded_inputs_release(&s->inputs);
}
