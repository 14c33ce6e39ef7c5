#include <stdio.h>
#include <stdlib.h>

#include "conformance/cases/generated.h"
#include "ocl/generator/forms.h"
#include "ocl/generator/generator.h"
#include "ref/tests/support.h"

#define RANDOM_KERNELS 250

/* Proves a kernel, and gives a hash of all that a driver would see of it. */
static uint64_t prove(const opc_choices *choices, const opc_case *c, const opc_limits *limits,
                      opc_machine machine)
{
    static opc_plan plan;
    char line[OPC_MAX_KERNEL_LINE + 1];
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add_choices_line(&text, choices);
    opc_tree *tree = opc_tree_new();
    ck_assert_ok(opc_generate(choices, c, limits, tree));
    ck_assert_ok(opc_tree_plan(tree, c, &(opc_plan_options){.limits = limits}, &plan));
    ck_assert_ok(opc_prove_plan(tree, &plan, machine));
    ck_assert_msg(!plan.skip[0], "'%s' --kernel-line '%s': %s", c->line, line, plan.skip);
    const opc_launch *last = &plan.launch[plan.launch_count - 1];
    uint64_t hash = opc_stream_of(plan.program->source) + opc_stream_of(plan.program->options) +
                    2 * plan.transfer + plan.out_of_order + last->global[0] * 8 +
                    last->local[0] * 1024;
    opc_plan_release(&plan);
    free(tree);
    return hash;
}

typedef struct {
    int turn;
    bool ops[OPC_OPS];
} survey;

static opc_status prove_on_some_machine(void *context, const opc_case *c, opc_sample sample)
{
    survey *s = context;
    opc_choices choices;
    opc_limits limits = opc_usual_limits;
    OPC_TRY(opc_choices_read(sample.kernel, &choices));
    s->turn++;
    s->ops[c->op->index] = true;
    limits.largest_group = s->turn % 5 ? 256 : 6;
    prove(&choices, c, &limits,
          (opc_machine){.sub_group_size = 1 << s->turn % 7, .backwards = s->turn % 2});
    return OPC_OK;
}

START_TEST(random_kernels_are_right_on_any_machine)
{
    survey s = {0};
    for (int i = 0; i < RANDOM_KERNELS; i++)
        ck_assert_ok(opc_random_kernel(7, i, 0, prove_on_some_machine, &s));
    for (int op = 0; op < OPC_OPS; op++)
        ck_assert_msg(s.ops[op] == !!opc_find_lowering(opc_ops[op]), "no kernel for %s",
                      opc_ops[op]->name);
}
END_TEST

/* Between them they meet every precondition. */
static const char *const settings[][2] = {
    {"matmul src=3x9 weights=9x2 type=s8 dst_type=s32",
     "sum=tree_halving pairs=1 dead=store helpers=statement"},
    {"conv src=1x2x5 weights=2x2x3 pad=1 fill=exact", "guard=clamp"},
    {"matmul src=3x9 weights=9x2 type=f16 accumulate=f16 fill=exact", ""},
    {"convert src=9 type=s32 fill=exact", "lanes=largest"},
};

static bool changes_some_kernel(int row, int value)
{
    opc_limits limits = opc_usual_limits;
    limits.largest_group = 128;
    for (int i = 0; i < 3 * OPC_COUNT(settings); i++) {
        char line[200];
        opc_case c;
        opc_choices choices;
        opc_test_case(&c, "%s", settings[i % OPC_COUNT(settings)][0]);
        snprintf(line, sizeof line, "generated %s seed=%d", settings[i % OPC_COUNT(settings)][1],
                 i);
        ck_assert_ok(opc_choices_read(line, &choices));
        choices.value[row] = (uint8_t)(value + 1);
        uint64_t with = prove(&choices, &c, &limits, (opc_machine){0});
        choices.value[row] = 0;
        if (with != prove(&choices, &c, &limits, (opc_machine){0}))
            return true;
    }
    return false;
}

START_TEST(every_value_of_every_choice_changes_a_kernel)
{
    for (const opc_choice_row *row = opc_choice_table; row->name; row++)
        for (int i = 0; row->values ? row->values[i] != NULL : !i; i++)
            ck_assert_msg(changes_some_kernel((int)(row - opc_choice_table), i),
                          "%s=%s does nothing", row->name, row->values ? row->values[i] : "");
}
END_TEST

static opc_status prove_given(void *context, const opc_case *c, opc_sample sample)
{
    int *count = context;
    static opc_plan plan;
    opc_kernel kernel;
    if (opc_case_work(c) > 1500 || !opc_generated_variant.takes(c) || ++*count % 3)
        return OPC_OK;
    sample = opc_random_kernel_for(3, *count, c);
    OPC_TRY(opc_kernel_read(sample.kernel, c, OPC_GENERIC, &kernel));
    OPC_TRY(opc_kernel_plan(&kernel, c, &(opc_plan_options){.limits = &opc_usual_limits}, &plan));
    ck_assert_msg(!plan.skip[0], "'%s' --kernel-line '%s': %s", c->line, kernel.line, plan.skip);
    opc_plan_release(&plan);
    return OPC_OK;
}

START_TEST(kernels_are_right_for_the_cases_of_a_soak)
{
    int count = 0;
    ck_assert_ok(opc_soak_cases(5, 1200, prove_given, &count));
    ck_assert_int_gt(count, 300);
}
END_TEST

START_TEST(identities_leave_a_zero_alone_where_its_sign_shows)
{
    static const char *const lines[] = {
        "eltwise src=64,64 mode=div fill=exact", "eltwise src=64,64 mode=pow fill=exact",
        "convert src=64 post=pow:-1 fill=exact", "convert src=64 fill=exact"};
    for (int i = 0; i < 8 * OPC_COUNT(lines); i++) {
        opc_case c;
        opc_choices choices;
        opc_test_case(&c, "%s", lines[i % OPC_COUNT(lines)]);
        ck_assert_ok(opc_choices_read("generated algebra=round", &choices));
        choices.seed = (uint32_t)i;
        prove(&choices, &c, &opc_usual_limits, (opc_machine){0});
    }
}
END_TEST

static const char *fitted(const char *line, const char *case_line, unsigned capabilities)
{
    static char buffer[OPC_MAX_KERNEL_LINE + 1];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_case c;
    opc_test_case(&c, "%s", case_line);
    opc_generated_variant.fit_line(line, &c, capabilities, &text);
    return buffer;
}

START_TEST(a_line_keeps_what_suits_its_case_and_device)
{
    const char *line = " GENERATED\tseed=7  Loop=Goto split=blocks sum=sub_group_scan\r\n",
               *sums = "matmul src=2x9 weights=9x2";
    ck_assert_str_eq(fitted(line, sums, OPC_HAS_EVERYTHING),
                     "generated sum=sub_group_scan split=blocks loop=goto seed=7");
    ck_assert_str_eq(fitted(line, sums, OPC_HAS_LONG), "generated loop=goto seed=7");
    ck_assert_str_eq(fitted(line, "convert src=9", OPC_HAS_EVERYTHING),
                     "generated loop=goto seed=7");
}
END_TEST

START_TEST(a_malformed_line_is_named)
{
    static const char *const lines[][2] = {
        {"", "must start with 'generated'"},
        {"generated lanse=4", "'lanse' is not a choice"},
        {"generated =4", "'' is not a choice"},
        {"generated loop=until", "loop=until is not one of while, do, goto, switch"},
        {"generated loop", "loop needs a value, one of while"},
        {"generated early_exit=1", "early_exit takes no value"},
        {"generated loop=do loop=do", "loop is given twice"},
        {"generated seed=0 seed=0", "seed is given twice"},
        {"generated seed=-1", "not a whole number from 0 to 4294967295"},
        {"generated seed=4294967296", "not a whole number"},
        {"generated seed", "not a whole number"},
    };
    opc_choices choices;
    for (int i = 0; i < OPC_COUNT(lines); i++)
        ck_assert_refused(opc_choices_read(lines[i][0], &choices), lines[i][1]);
    char endless[2 * OPC_MAX_KERNEL_LINE];
    snprintf(endless, sizeof endless, "%-*s", OPC_MAX_KERNEL_LINE + 1, "generated");
    ck_assert_refused(opc_choices_read(endless, &choices), "past the limit of 1023 bytes");
}
END_TEST

OPC_TESTS(kernels)
{
    tcase_add_test(tests, random_kernels_are_right_on_any_machine);
    tcase_add_test(tests, every_value_of_every_choice_changes_a_kernel);
    tcase_add_test(tests, kernels_are_right_for_the_cases_of_a_soak);
    tcase_add_test(tests, identities_leave_a_zero_alone_where_its_sign_shows);
    tcase_add_test(tests, a_line_keeps_what_suits_its_case_and_device);
    tcase_add_test(tests, a_malformed_line_is_named);
}
