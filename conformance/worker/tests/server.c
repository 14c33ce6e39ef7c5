#include "conformance/worker/worker.h"
#include "ref/tests/support.h"

/* A tier whose intervals accept everything, so that no output could fail against them. */
static opc_status run_too_wide(const opc_job *job)
{
    opc_result *result = job->result;
    OPC_TRY(opc_best_tier()->run(job));
    for (int64_t i = 0; i < opc_elements(&result->c.dst.shape); i++)
        ((float *)result->hi)[i] = 1e30f;
    return OPC_OK;
}

START_TEST(the_scalar_code_confirms_intervals_even_when_an_output_passes)
{
    static opc_worker w;
    if (!opc_best_tier())
        return;
    opc_tier too_wide = *opc_best_tier();
    too_wide.run = run_too_wide;
    w.judge = _i ? &too_wide : opc_best_tier();
    ck_assert_ok(opc_host_open(NULL, &w.device));
    ck_assert_ok(opc_case_read("conv src=1x9x4 weights=5x9x2", &w.subject.c));
    json_t *request = json_object(), *reply = opc_serve(&w, request);
    json_t *check = json_object_get(reply, "check");
    ck_assert_str_eq(opc_member(check, "status"), _i ? "error" : "pass");
    ck_assert_pstr_eq(opc_member(check, "cause"), _i ? "references differ" : NULL);
    json_decref(request);
    json_decref(reply);
}
END_TEST

OPC_TESTS(server)
{
    tcase_add_loop_test(tests, the_scalar_code_confirms_intervals_even_when_an_output_passes, 0, 2);
}
