#include "ocl/tests/trial.h"

#include <stdio.h>

static void forget_case(opc_trial *t)
{
    opc_plan_release(&t->plan);
    opc_result_free(t->result);
    t->result = NULL;
    opc_inputs_release(&t->inputs);
}

opc_status opc_trial_begin(opc_trial *t, opc_executor *device, const char *kernel, opc_build build,
                           const void *const *given)
{
    forget_case(t);
    t->device = device;
    opc_plan_options options = {&device->limits, &t->files, t->build_options};
    OPC_TRY(opc_kernel_read(kernel, &t->c, build, &t->kernel));
    OPC_TRY(opc_kernel_plan(&t->kernel, &t->c, &options, &t->plan));
    OPC_TRY(opc_inputs_make(&t->c, given, &t->inputs));
    OPC_TRY(opc_compute(&t->c, &t->inputs, &device->model, opc_best_tier(), &t->result));
    opc_guarded_lay_out(&t->memory, &t->plan, &t->inputs, t->result);
    return OPC_OK;
}

opc_run_status opc_trial_run(opc_trial *t)
{
    snprintf(t->error.reason, sizeof t->error.reason, "%s", t->plan.skip);
    return t->plan.skip[0] ? OPC_DECLINED : t->device->run(t->device, &t->memory, &t->error);
}

void opc_trial_release(opc_trial *t)
{
    forget_case(t);
    opc_guarded_release(&t->memory);
    opc_files_release(&t->files);
}
