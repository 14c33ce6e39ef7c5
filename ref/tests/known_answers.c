#include "ref/core/judge.h"
#include "ref/tests/known.h"
#include "ref/tests/support.h"

START_TEST(scalar_and_every_tier_give_the_known_answer)
{
    opc_known_answer known;
    opc_known_answer_load(_i, &known);
    const opc_tier *tiers[1 + OPC_MAX_TIERS] = {NULL};
    int count = 1 + opc_host_tiers(tiers + 1);
    for (int i = 0; i < 2 * count; i++) {
        const opc_tier *tier = tiers[i / 2];
        opc_model model = opc_profile_model(i % 2 ? OPC_STRICT : OPC_PORTABLE);
        opc_result *result;
        ck_assert_ok(opc_compute(&known.c, &known.inputs, &model, tier, &result));
        opc_known_answer_check(&known, result->expected, tier ? tier->name : "scalar");
        opc_verdict verdict;
        opc_judge_dense(result, known.expected, &verdict);
        ck_assert_int_eq(verdict.fault, OPC_NO_FAULT);
        ck_assert(!verdict.open || model.f32_coordinates); /* which may give Inf a weight of 0 */
        opc_result_free(result);
    }
    opc_known_answer_release(&known);
}
END_TEST

OPC_TESTS(known_answers)
{
    tcase_add_loop_test(tests, scalar_and_every_tier_give_the_known_answer, 0, OPC_KNOWN_ANSWERS);
}
