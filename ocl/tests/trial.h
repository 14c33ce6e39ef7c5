/* One check in the test's own process, with no worker between. */
#ifndef OPC_TEST_TRIAL_H
#define OPC_TEST_TRIAL_H

#include "conformance/devices/executor.h"
#include "conformance/plan/kernel.h"

/* The caller sets the first three, and leaves the rest zero. */
typedef struct {
    opc_case c;
    opc_files files;
    const char *build_options;

    opc_executor *device;
    opc_kernel kernel;
    opc_plan plan;
    opc_inputs inputs;
    opc_result *result;
    opc_guarded memory;
    opc_run_error error;
} opc_trial;

/* Plans the case, in place of any earlier one, and computes its reference. `given` may be NULL. */
opc_status opc_trial_begin(opc_trial *t, opc_executor *device, const char *kernel, opc_build build,
                           const void *const *given);

/* The verdict is in t->memory. */
opc_run_status opc_trial_run(opc_trial *t);
void opc_trial_release(opc_trial *t);

#endif
