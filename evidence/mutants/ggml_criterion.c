/*
 * Usage: ggml_criterion OP VARIANT KERNEL_DIR LIMIT
 *
 * Runs a faulty kernel on the op's cases of `standard`, all with uniform inputs, and judges it as
 * ggml's test-backend-ops would: by the normalised mean squared error. Prints a verdict for
 * ggml.py.
 */
#include <stdio.h>
#include <stdlib.h>

#include "conformance/cases/level.h"
#include "ocl/tests/trial.h"

#define MOST_WORK 3e7

typedef struct {
    const opc_op *op;
    const opc_variant *variant;
    double limit;
    opc_executor *device;
    opc_trial faulty, control;
    int ran, wrong;
    double worst;
    bool caught;
} study;

/* A NaN or Inf out of place is an error without bound, and so is a stray or missing write. */
static double error_of(const opc_trial *t)
{
    opc_fault fault = t->memory.verdict.fault;
    if (fault != OPC_WRONG_VALUE && fault != OPC_ERROR_TOO_LARGE)
        return INFINITY;
    opc_type type = t->c.dst_type;
    double errors = 0, squares = 0;
    for (int64_t i = 0; i < opc_elements(&t->c.dst.shape); i++) {
        uint32_t bits = opc_load_bits(type, t->memory.dense, i);
        double actual = opc_decode(type, bits), expected = opc_load(type, t->result->expected, i);
        if (isfinite(actual - expected)) {
            errors += (actual - expected) * (actual - expected);
            squares += expected * expected;
        } else if (!opc_accepts(t->result, i, bits)) {
            return INFINITY;
        }
    }
    return errors > 0 ? errors / squares : 0;
}

/* `ran` is false if the device cannot take the plan. */
static opc_status run(const study *s, opc_trial *t, opc_build build, bool *ran)
{
    OPC_TRY(opc_trial_begin(t, s->device, s->variant->name, build, NULL));
    opc_run_status status = opc_trial_run(t);
    *ran = status == OPC_RAN;
    return *ran || status == OPC_DECLINED ? OPC_OK : opc_fail("%s: %s", t->c.line, t->error.reason);
}

/* Only an output that is wrong counts, and only if it is right without the fault. */
static opc_status try_build(study *s, opc_build build)
{
    bool ran;
    OPC_TRY(run(s, &s->faulty, build, &ran));
    s->ran += ran;
    if (!ran || !s->faulty.memory.verdict.fault)
        return OPC_OK;
    double error = error_of(&s->faulty);
    s->control.c = s->faulty.c;
    OPC_TRY(run(s, &s->control, build, &ran));
    if (!ran || s->control.memory.verdict.fault)
        return OPC_OK;
    s->wrong++;
    s->worst = fmax(s->worst, error);
    s->caught = error > s->limit;
    return s->caught ? OPC_INVALID : OPC_OK; /* which stops the level */
}

static opc_status try_case(void *context, const opc_case *c, opc_sample sample)
{
    study *s = context;
    if (c->op != s->op || opc_case_work(c) > MOST_WORK)
        return OPC_OK;
    char line[OPC_MAX_LINE + 1];
    opc_text text = opc_text_over(line, sizeof line);
    opc_case uniform = *c;
    uniform.fill = OPC_UNIFORM;
    /* ggml tests an op alone. A comparison or a rounding after it would magnify small errors. */
    uniform.post.count = 0;
    if (opc_is_integer(c->dst_type))
        uniform.dst_type = !c->integer ? OPC_F32 : c->copies ? c->type : OPC_S32;
    opc_text_add_case(&text, &uniform);
    OPC_TRY(opc_case_read(line, &s->faulty.c));
    if (!s->variant->takes(&s->faulty.c))
        return OPC_OK;
    OPC_TRY(try_build(s, OPC_GENERIC));
    return sample.variant == s->variant ? try_build(s, OPC_SPECIALISED) : OPC_OK;
}

static opc_status conduct(study *s, char **argv)
{
    OPC_TRY(opc_op_find(argv[1], &s->op));
    s->variant = opc_variant_find(s->op, argv[2]);
    s->limit = strtod(argv[4], NULL);
    OPC_TRY(opc_files_replace(&s->faulty.files, argv[3]));
    OPC_TRY(opc_opencl_open(0, &s->device));
    if (!s->variant || !s->device)
        return opc_fail("there is no %s", s->variant ? "OpenCL device" : "such variant");
    opc_status status = opc_level_cases_of(1u << s->op->index, OPC_STANDARD, 1, try_case, s);
    if (status == OPC_OK && !s->ran)
        return opc_fail("the device runs no case of this variant");
    return s->caught ? OPC_OK : status;
}

int main(int argc, char **argv)
{
    static study s;
    if (argc != 5 || conduct(&s, argv) != OPC_OK) {
        fprintf(stderr, "%s\n", argc != 5 ? "run this through `make mutants-ggml`" : opc_error());
        return 2;
    }
    if (s.caught)
        printf("caught error %.2g: %s\n", s.worst, s.faulty.c.line);
    else if (s.wrong)
        printf("tolerated %d of %d outputs are wrong, with errors up to %.2g\n", s.wrong, s.ran,
               s.worst);
    else
        printf("unseen no output of %d is wrong on uniform inputs\n", s.ran);
    return 0;
}
