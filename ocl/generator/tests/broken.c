/* The evaluator must refuse each kernel here for the right reason, and accept it when it is mended.
 */
#include <stdlib.h>

#include "ocl/generator/generator.h"
#include "ocl/generator/rewrites/rewrites.h"
#include "ref/tests/support.h"

static opc_refusal refusal_of(const opc_tree *tree, const opc_case *c)
{
    static opc_plan plan;
    opc_inputs inputs;
    opc_result *reference;
    opc_evaluation evaluation;
    ck_assert_ok(opc_tree_plan(tree, c, &(opc_plan_options){.limits = &opc_usual_limits}, &plan));
    ck_assert_ok(opc_inputs_make(c, NULL, &inputs));
    ck_assert_ok(opc_compute(c, &inputs, &(opc_model){0}, NULL, &reference));
    ck_assert_ok(opc_evaluate(tree, &plan, &inputs, reference, (opc_machine){.steps = 1 << 22},
                              &evaluation));
    free(evaluation.output);
    opc_result_free(reference);
    opc_inputs_release(&inputs);
    opc_plan_release(&plan);
    return evaluation.refusal;
}

#define ME QUERY(LOCAL_ID, 0)
#define DST opc_buffer_pointer(b, OPC_BUFFER_DST, TYPE(INT))
#define SRC opc_buffer_pointer(b, 1, TYPE(INT))
#define OWN AT(DST, QUERY(GLOBAL_ID, 0))

static opc_ref from_neighbour(opc_builder *b, int first_fence, int second_fence)
{
    opc_ref cells = opc_local_array(b, "cells", TYPE(INT), 16);
    SET(AT(cells, ME), ME);
    opc_barrier(b, first_fence);
    opc_ref x = opc_declare(b, "x", AT(cells, OP(XOR, ME, INT(1))));
    opc_barrier(b, second_fence);
    SET(AT(cells, ME), x);
    return x;
}

/* Each writes part of a kernel of two groups of 16, and gives an int for the output. */

static opc_ref read_after_write(opc_builder *b, bool broken)
{
    return from_neighbour(b, broken ? OPC_GLOBAL_FENCE : OPC_LOCAL_FENCE, OPC_LOCAL_FENCE);
}

static opc_ref write_after_read(opc_builder *b, bool broken)
{
    return from_neighbour(b, OPC_LOCAL_FENCE, broken ? OPC_GLOBAL_FENCE : OPC_LOCAL_FENCE);
}

static opc_ref write_after_two_reads(opc_builder *b, bool broken)
{
    opc_ref cells = opc_local_array(b, "cells", TYPE(INT), 16);
    SET(AT(cells, ME), ME);
    opc_barrier(b, OPC_LOCAL_FENCE);
    opc_ref x = opc_declare(b, "x", AT(cells, broken ? INT(15) : ME));
    SET(AT(cells, ME), x);
    return x;
}

static opc_ref across_groups(opc_builder *b, bool broken)
{
    SET(AT(DST, broken ? ME : QUERY(GLOBAL_ID, 0)), ME);
    opc_barrier(b, OPC_GLOBAL_FENCE);
    return ME;
}

static opc_ref read_beside_atomic(opc_builder *b, bool broken)
{
    opc_ref cells = opc_local_array(b, "cells", TYPE(INT), 16);
    SET(AT(cells, ME), ME);
    opc_barrier(b, OPC_LOCAL_FENCE);
    PUT(EFFECT, 0, OP(ATOMIC_ADD, cells, ME));
    opc_barrier(b, broken ? OPC_GLOBAL_FENCE : OPC_LOCAL_FENCE);
    return AT(cells, INT(0));
}

static opc_ref past_the_end(opc_builder *b, bool broken)
{
    return AT(SRC, OP(ADD, ME, INT(16 + broken)));
}

static opc_ref before_the_start(opc_builder *b, bool broken)
{
    return AT(SRC, OP(SUB, ME, INT(broken)));
}

static opc_ref into_an_input(opc_builder *b, bool broken)
{
    SET(AT(broken ? SRC : DST, QUERY(GLOBAL_ID, 0)), ME);
    return ME;
}

static opc_ref past_a_sub_group(opc_builder *b, bool broken)
{
    return OP(SUB_GROUP_BROADCAST, ME, CAST(UINT, INT(7 + broken)));
}

static opc_ref odd_vector(opc_builder *b, bool broken)
{
    opc_ref pairs = opc_point_as(b, opc_vector_type(OPC_C_INT, 2), OP(ADD, SRC, INT(2 + broken)));
    return opc_components(b, AT(pairs, INT(0)), 1, 1, 1);
}

static opc_ref punned(opc_builder *b, bool broken)
{
    opc_ref x = opc_address(b, opc_declare(b, "x", CAST(FLOAT, ME)), OPC_PRIVATE);
    return CAST(INT, AT(opc_point_as(b, broken ? TYPE(INT) : TYPE(UCHAR), x), INT(0)));
}

static opc_ref set_by_some(opc_builder *b, opc_ref place, bool broken)
{
    opc_begin_if(b, OP(LT, ME, INT(16 - broken)), false);
    SET(place, ME);
    opc_end(b);
    return place;
}

static opc_ref unset_variable(opc_builder *b, bool broken)
{
    return set_by_some(b, opc_declare_unset(b, "x", TYPE(INT), 0), broken);
}

static opc_ref unset_element(opc_builder *b, bool broken)
{
    return set_by_some(b, AT(opc_declare_unset(b, "row", TYPE(INT), 16), ME), broken);
}

static opc_ref left_by_another_group(opc_builder *b, bool broken)
{
    opc_ref cell = AT(opc_local_array(b, "cells", TYPE(INT), 16), ME);
    opc_begin_if(b, OP(LT, QUERY(GROUP_ID, 0), INT(2 - broken)), true);
    SET(cell, ME);
    opc_end(b);
    return cell;
}

static opc_ref large_sum(opc_builder *b, bool broken)
{
    return OP(ADD, ME, INT(INT32_MAX - 15 + broken));
}

static opc_ref large_product(opc_builder *b, bool broken)
{
    opc_ref x = CAST(USHORT, OP(ADD, ME, INT(46325 + broken)));
    return CAST(INT, OP(MUL, x, x));
}

static opc_ref by_zero(opc_builder *b, bool broken)
{
    return OP(REM, INT(7), OP(ADD, ME, INT(!broken)));
}

static opc_ref far_shift(opc_builder *b, bool broken)
{
    return OP(SHR, INT(7), OP(ADD, ME, INT(16 + broken)));
}

static opc_ref wide_factor(opc_builder *b, bool broken)
{
    return OP(MUL24, ME, INT((1 << 23) - !broken));
}

static opc_ref large_float(opc_builder *b, bool broken)
{
    return CAST(INT, opc_tree_literal(b->tree, TYPE(FLOAT), broken ? 0x1p31 : -0x1p31));
}

static opc_ref rounding(opc_builder *b, bool broken)
{
    opc_ref x = CAST(FLOAT, ME);
    b->exact = true;
    return CAST(INT, OP(ADD, x, LIKE(x, broken ? 0x1p24 : 0x1p23)));
}

static opc_ref early_return(opc_builder *b, bool broken)
{
    opc_jump_if(b, broken ? ME : QUERY(GROUP_ID, 0), OPC_NODE_RETURN, 0);
    opc_barrier(b, OPC_LOCAL_FENCE);
    return ME;
}

static opc_ref ragged_barriers(opc_builder *b, bool broken)
{
    opc_begin_count(b, "k", ME, INT(32 + broken), INT(16), false);
    opc_barrier(b, OPC_LOCAL_FENCE);
    opc_end(b);
    return ME;
}

static opc_ref part_of_a_sub_group(opc_builder *b, bool broken)
{
    return OP(CHOOSE, OP(LT, ME, INT(8 + broken)), OP(SUB_GROUP_ADD, ME), ME);
}

static opc_ref endless_goto(opc_builder *b, bool broken)
{
    opc_ref n = opc_declare(b, "n", ME);
    PUT(LABEL, 1, 0);
    UPDATE(n, DIV, INT(2));
    opc_jump_if(b, OP(GT, n, INT(-broken)), OPC_NODE_GOTO, 1);
    return n;
}

static opc_ref out_of_scope(opc_builder *b, bool broken)
{
    opc_ref k = opc_begin_count(b, "k", INT(0), INT(2), INT(1), true);
    opc_end(b);
    return broken ? k : ME;
}

static opc_ref lost_label(opc_builder *b, bool broken)
{
    opc_jump_if(b, opc_never(b), OPC_NODE_GOTO, 1);
    PUT(LABEL, 1 + broken, 0);
    return ME;
}

static const struct {
    opc_ref (*write)(opc_builder *b, bool broken);
    opc_refusal refusal;
} kernels[] = {
    {read_after_write, OPC_RACE},
    {write_after_read, OPC_RACE},
    {write_after_two_reads, OPC_RACE},
    {across_groups, OPC_RACE},
    {read_beside_atomic, OPC_RACE},
    {past_the_end, OPC_STRAY_ACCESS},
    {before_the_start, OPC_STRAY_ACCESS},
    {into_an_input, OPC_STRAY_ACCESS},
    {past_a_sub_group, OPC_STRAY_ACCESS},
    {odd_vector, OPC_UNALIGNED},
    {punned, OPC_ALIASED},
    {unset_variable, OPC_UNSET},
    {unset_element, OPC_UNSET},
    {left_by_another_group, OPC_UNSET},
    {large_sum, OPC_OVERFLOW},
    {large_product, OPC_OVERFLOW},
    {by_zero, OPC_OVERFLOW},
    {far_shift, OPC_OVERFLOW},
    {wide_factor, OPC_OVERFLOW},
    {large_float, OPC_OVERFLOW},
    {rounding, OPC_ROUNDED},
    {early_return, OPC_DIVERGENT},
    {ragged_barriers, OPC_DIVERGENT},
    {part_of_a_sub_group, OPC_DIVERGENT},
    {endless_goto, OPC_ENDLESS},
    {out_of_scope, OPC_MALFORMED},
    {lost_label, OPC_MALFORMED},
};

START_TEST(a_small_fault_is_refused_for_its_own_reason)
{
    opc_case c;
    opc_test_case(&c, "convert src=32 type=s32");
    for (int broken = 0; broken < 2; broken++) {
        opc_builder *b = &(opc_builder){opc_tree_new(), &c, &opc_usual_limits,
                                        .choices = &(opc_choices){.seed = 0}};
        opc_begin_function(b, "k", TYPE(VOID));
        b->function->dimensions = 1;
        b->function->global[0] = 32;
        b->function->local[0] = 16;
        opc_ref x = kernels[_i].write(b, broken);
        SET(OWN, x);
        ck_assert_int_eq(refusal_of(b->tree, &c), broken ? kernels[_i].refusal : OPC_ACCEPTED);
        free(b->tree);
    }
}
END_TEST

static opc_tree *generated(const char *line, opc_case *c)
{
    opc_choices choices;
    opc_tree *tree = opc_tree_new();
    opc_test_case(c, "matmul src=3x21 weights=21x2 fill=exact");
    ck_assert_ok(opc_choices_read(line, &choices));
    ck_assert_ok(opc_generate(&choices, c, &opc_usual_limits, tree));
    return tree;
}

static const char *const sharing[] = {
    "generated sum=tree_halving",
    "generated sum=tree_doubling loop=goto",
    "generated sum=butterfly helpers=statement",
    "generated sum=relay wrapped",
    "generated sum=leader",
    "generated sum=local_atomic",
    "generated sum=sub_group_reduce lanes=12",
    "generated sum=gather staged",
    "generated view=local",
};

START_TEST(a_generated_kernel_cannot_lose_a_barrier)
{
    opc_case c;
    opc_tree *tree = generated(sharing[_i], &c);
    ck_assert_int_eq(refusal_of(tree, &c), OPC_ACCEPTED);
    int barriers = 0;
    for (opc_node *n = tree->node; n < tree->node + tree->node_count; n++) {
        if (n->kind != OPC_NODE_OPERATION || n->operation != OPC_FN_BARRIER)
            continue;
        n->operation = OPC_FN_MEM_FENCE;
        ck_assert_int_eq(refusal_of(tree, &c), OPC_RACE);
        n->operation = OPC_FN_BARRIER;
        barriers++;
    }
    ck_assert_int_gt(barriers, 0);
    free(tree);
}
END_TEST

START_TEST(a_valid_kernel_with_a_wrong_answer_blames_no_driver)
{
    static opc_plan plan;
    opc_case c;
    opc_tree *tree = generated("generated", &c);
    for (opc_node *n = tree->node; n < tree->node + tree->node_count; n++)
        if (n->kind == OPC_NODE_LITERAL && n->type.scalar == OPC_C_FLOAT)
            n->value = opc_bits_from_float(1);
    ck_assert_ok(opc_tree_plan(tree, &c, &(opc_plan_options){.limits = &opc_usual_limits}, &plan));
    ck_assert_ok(opc_prove_plan(tree, &plan, (opc_machine){0}));
    ck_assert_ptr_nonnull(strstr(plan.skip, "fails on the evaluator too (wrong value)"));
    opc_plan_release(&plan);
    free(tree);
}
END_TEST

OPC_TESTS(broken)
{
    tcase_add_loop_test(tests, a_small_fault_is_refused_for_its_own_reason, 0, OPC_COUNT(kernels));
    tcase_add_loop_test(tests, a_generated_kernel_cannot_lose_a_barrier, 0, OPC_COUNT(sharing));
    tcase_add_test(tests, a_valid_kernel_with_a_wrong_answer_blames_no_driver);
}
