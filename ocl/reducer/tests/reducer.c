/* The reducer, against make-believe drivers that fail on whatever holds certain words. */
#include <stdlib.h>

#include "conformance/plan/standalone.h"
#include "conformance/reduce/reduction.h"
#include "conformance/reduce/statements.h"
#include "ref/tests/support.h"

static const opc_limits limits = {
    .version = 30,
    .compute_units = 2,
    .address_bits = 64,
    .memory = 1 << 30,
    .largest_buffer = 1 << 28,
    .local_memory = 1 << 15,
    .largest_group = 256,
    .largest_range = {256, 256, 256},
    .capabilities = OPC_HAS_EVERYTHING,
};

static const struct {
    const char *c, *kernel, *words[2];
    int most_lines;
} rows[] = {
    {"matmul src=3x9 weights=9x4 type=s8 dst_type=s32",
     "generated sum=tree_halving lanes=4 loop=do helpers=statement seed=3",
     {"barrier(", "do {"},
     12},
    {"conv src=1x2x7 weights=2x2x3 fill=exact",
     "generated product=fma lanes=3 sizes=struct chain=before offsets=ulong index=long seed=5",
     {"fma(", "dst"},
     5},
    {"convert src=9 post=narrow,scale:3 dst_type=f16",
     "generated",
     {"vload_half", "vstore_half"},
     8},
};

typedef struct {
    const char *const *words;
    int tries, patience;
    char *least;
} driver;

/* Every candidate must read back as a plan. */
static opc_choice test(void *context, const char *text, bool exact)
{
    driver *d = context;
    opc_case c;
    static opc_plan plan;
    ck_assert(exact);
    ck_assert_ok(opc_standalone_case(text, &c));
    ck_assert_ok(
        opc_standalone_plan(text, &c, OPC_GENERIC, &(opc_plan_options){.limits = &limits}, &plan));
    ck_assert_str_eq(plan.skip, "");
    opc_plan_release(&plan);
    if (++d->tries > d->patience)
        return OPC_GIVE_UP;
    const char *program = opc_standalone_program(text);
    if (!strstr(program, d->words[0]) || !strstr(program, d->words[1]))
        return OPC_KEEP_LOOKING;
    free(d->least);
    d->least = strdup(text);
    return OPC_TAKE;
}

static opc_status reduce(int row, driver *d, bool *finished)
{
    opc_case c;
    opc_test_case(&c, "%s", rows[row].c);
    return opc_reduce_statements(
        &(opc_statement_reduction){rows[row].kernel, &c, &limits, true, test, d}, finished);
}

START_TEST(little_is_left_but_what_the_failure_needs)
{
    driver d = {rows[_i].words, .patience = 200};
    bool finished = false;
    ck_assert_ok(reduce(_i, &d, &finished));
    ck_assert_msg(finished, "%s", d.least);
    int lines = 0;
    for (const char *at = opc_standalone_program(d.least); *at; at++)
        lines += *at == '\n';
    ck_assert_msg(lines <= rows[_i].most_lines, "%s", d.least);
    free(d.least);
}
END_TEST

START_TEST(it_stops_when_the_time_is_up)
{
    driver d = {rows[0].words, .patience = 3};
    bool finished = true;
    ck_assert_ok(reduce(0, &d, &finished));
    ck_assert(!finished);
    ck_assert_int_eq(d.tries, 4);
    free(d.least);
}
END_TEST

START_TEST(a_failure_that_no_form_of_the_kernel_shows_is_not_reduced)
{
    driver d = {(const char *[]){"no such", "words"}, .patience = 200};
    bool finished;
    ck_assert_refused(reduce(0, &d, &finished), "no form of it");
    ck_assert_ptr_null(d.least);
}
END_TEST

/* Or a busy machine's slow build would pass for the kernel that hangs. */
START_TEST(a_hang_while_building_is_not_one_while_running)
{
    opc_check hang = {.status = OPC_TIMEOUT, "hang", "while running the kernel, no answer"};
    opc_failure failure = {.status = hang.status, hang.cause, hang.reason};
    opc_reduction r = {&failure, opc_failure_kind_of(&hang), .runner.check = hang};
    ck_assert(opc_fails_alike(&r));
    r.runner.check.reason = "while building the program, no answer";
    ck_assert(!opc_fails_alike(&r));
}
END_TEST

OPC_TESTS(reducer)
{
    tcase_add_test(tests, a_hang_while_building_is_not_one_while_running);
    tcase_add_loop_test(tests, little_is_left_but_what_the_failure_needs, 0, OPC_COUNT(rows));
    tcase_add_test(tests, it_stops_when_the_time_is_up);
    tcase_add_test(tests, a_failure_that_no_form_of_the_kernel_shows_is_not_reduced);
}
