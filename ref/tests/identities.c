/* Relations between ops that hold whatever the shapes are. */
#include "ref/ops/conv/conv.h"
#include "ref/ops/resample/resample.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

#define ROUNDS 150

typedef struct {
    char text[OPC_MAX_LINE];
} case_text;

/* A line of the op in f32, to which keys can be added. */
static case_text draw_f32(dice *d, int op)
{
    case_text line;
    do {
        opc_text text = opc_text_over(line.text, sizeof line.text);
        draw_op(d, op, &text);
    } while (strstr(line.text, " type="));
    return line;
}

/* The line of a case whose fields a test has changed. */
static case_text line_of(const opc_case *c)
{
    case_text line;
    opc_text text = opc_text_over(line.text, sizeof line.text);
    opc_text_add_case(&text, c);
    return line;
}

/* A lone 1 at i gives the forward matrix's column i. Times the gradient, that is backward's i. */
static void check_column(solved *forward, const solved *backward, int64_t i)
{
    for (int64_t k = 0; k < outputs_of(backward); k++)
        set_input(forward, 0, k, k == i);
    solve_again(forward);
    double product = 0, size = 0;
    for (int64_t o = 0; o < outputs_of(forward); o++) {
        product += expected_at(forward, o) * input_at(backward, 0, o);
        size += expected_at(forward, o);
    }
    ck_assert_msg(fabs(product - expected_at(backward, i)) <= size * 0x1p-23, "%s",
                  backward->c.line);
}

START_TEST(backward_is_the_transpose_of_forward)
{
    dice d = {.seed = 1};
    for (int round = 0; round < ROUNDS; round++) {
        solved forward, backward;
        solve(&forward, NULL, "%s", draw_f32(&d, OPC_OP_resample).text);
        opc_case turned = forward.c;
        opc_resample_params *p = (opc_resample_params *)turned.params;
        turned.op = &opc_resample_bwd_op;
        p->dst = p->src;
        p->src = forward.c.dst.shape;
        solve(&backward, NULL, "%s", line_of(&turned).text);
        for (int64_t i = round % 5; i < outputs_of(&backward); i += 5)
            check_column(&forward, &backward, i);
        solved_release(&forward);
        solved_release(&backward);
    }
}
END_TEST

START_TEST(layout_and_halo_never_change_a_result)
{
    dice d = {.seed = 2};
    for (int round = 0; round < 3 * ROUNDS; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_op(&d, round % OPC_OPS, &line);
        draw_values(&d, &line);
        solved plain, blocked;
        solve(&plain, NULL, "%s", buffer);
        draw_layouts(&d, &line);
        solve(&blocked, NULL, "%s", buffer);
        ck_assert_msg(opc_result_difference(plain.result, blocked.result) < 0, "%s", buffer);
        solved_release(&plain);
        solved_release(&blocked);
    }
}
END_TEST

/* Where element `index` of one group's tensor lies in the whole one, whose `axis` is split. */
static int64_t in_whole(const opc_shape *part, const opc_shape *whole, int axis, int64_t group,
                        int64_t index)
{
    int64_t at[OPC_MAX_RANK];
    opc_coordinates(part, index, at);
    at[axis] += group * part->dim[axis];
    return opc_dense_index(whole, at);
}

static void check_group(const solved *whole, int64_t group)
{
    opc_case one = whole->c;
    opc_conv_params *p = (opc_conv_params *)one.params;
    p->src.dim[1] /= p->groups;
    p->weights.dim[0] /= p->groups;
    p->groups = 1;
    solved part;
    solve(&part, NULL, "%s", line_of(&one).text);
    for (int input = 0; input < one.inputs; input++) {
        const opc_shape *shape = &part.c.input[input].shape, *all = &one.input[input].shape;
        for (int64_t i = 0; i < opc_elements(shape); i++)
            set_input(
                &part, input, i,
                input_at(whole, input, in_whole(shape, all, input == OPC_CONV_SRC, group, i)));
    }
    solve_again(&part);
    for (int64_t i = 0; i < outputs_of(&part); i++)
        if (expected_at(&part, i) !=
            expected_at(whole, in_whole(&part.c.dst.shape, &one.dst.shape, 1, group, i)))
            ck_abort_msg("%s: group %d", one.line, (int)group);
    solved_release(&part);
}

START_TEST(groups_are_separate_convolutions)
{
    dice d = {.seed = 3};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_op(&d, round % 2 ? OPC_OP_conv : OPC_OP_binary_conv, &line);
        solved whole;
        solve(&whole, NULL, "%s dst_type=f32", buffer);
        for (int64_t group = 0; group < opc_conv_of(&whole.c)->groups; group++)
            check_group(&whole, group);
        solved_release(&whole);
    }
}
END_TEST

/* conv pads with 0, so it is given s - pad_value, and pad_value times the weights as its bias. */
START_TEST(binary_convolution_is_convolution_of_signs)
{
    dice d = {.seed = 4};
    for (int round = 0; round < ROUNDS; round++) {
        solved binary, real;
        solve(&binary, NULL, "%s fill=special", draw_f32(&d, OPC_OP_binary_conv).text);
        opc_case c = binary.c;
        opc_conv_params *p = (opc_conv_params *)c.params;
        c.op = &opc_conv_op;
        p->bias = 1;
        solve(&real, NULL, "%s", line_of(&c).text);
        double pad = (double)p->pad_value;
        for (int64_t i = 0; i < opc_elements(&p->src); i++)
            set_input(&real, OPC_CONV_SRC, i,
                      (input_at(&binary, OPC_CONV_SRC, i) > 0 ? 1 : -1) - pad);
        for (int64_t filter = 0, i = 0; filter < p->weights.dim[0]; filter++) {
            double sum = 0;
            for (; i < (filter + 1) * p->geometry.taps; i++) {
                set_input(&real, OPC_CONV_WEIGHTS, i, input_at(&binary, OPC_CONV_WEIGHTS, i));
                sum += input_at(&binary, OPC_CONV_WEIGHTS, i);
            }
            set_input(&real, OPC_CONV_BIAS, filter, pad * sum);
        }
        solve_again(&real);
        ck_assert_msg(opc_result_difference(binary.result, real.result) < 0, "%s", c.line);
        solved_release(&binary);
        solved_release(&real);
    }
}
END_TEST

OPC_TESTS(identities)
{
    tcase_add_test(tests, backward_is_the_transpose_of_forward);
    tcase_add_test(tests, layout_and_halo_never_change_a_result);
    tcase_add_test(tests, groups_are_separate_convolutions);
    tcase_add_test(tests, binary_convolution_is_convolution_of_signs);
}
