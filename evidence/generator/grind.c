/*
 * Usage: oclgrind --data-races --uninitialized ... grind KERNELS [SEED]
 * Runs random kernels on Oclgrind, which checks the evaluator. Whatever it or its compiler prints
 * fails the kernel.
 *
 * Oclgrind 21.10's check for unset values cannot run optimised code, so nothing is optimised. It
 * also takes a copied image, and a part of a vector of 16, for unset. A kernel that has those gets
 * only the other checks, so each kernel has a process of its own.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/cases/generated.h"
#include "conformance/cases/selection.h"
#include "ocl/tests/trial.h"

#define UNSET_CHECK "OCLGRIND_UNINITIALIZED"

enum { CLEAN, PARTLY_CHECKED, FAILED, OUTCOMES };

typedef struct {
    opc_executor *device;
    opc_trial trial;
    FILE *log;
} session;

static opc_status check(void *context, const opc_case *c, opc_sample sample)
{
    session *s = context;
    char line[OPC_MAX_KERNEL_LINE + 1], report[600] = "";
    opc_text fitted = opc_text_over(line, sizeof line);
    opc_generated_variant.fit_line(sample.kernel, c, s->device->limits.capabilities, &fitted);
    if (strstr(line, "view=image") || strstr(line, "vector=16") || strstr(line, "wide=16"))
        unsetenv(UNSET_CHECK);
    s->trial.c = *c;
    OPC_TRY(opc_trial_begin(&s->trial, s->device, line, OPC_UNOPTIMISED, NULL));
    const char *problem = s->trial.plan.skip[0]                 ? s->trial.plan.skip
                          : opc_trial_run(&s->trial) != OPC_RAN ? s->trial.error.reason
                          : pread(fileno(s->log), report, sizeof report - 1, 0) ? report
                          : s->trial.memory.verdict.fault
                              ? opc_fault_name(s->trial.memory.verdict.fault)
                              : NULL;
    if (problem)
        printf("FAIL '%s' --kernel-line '%s'\n%s\n", c->line, line, problem);
    return problem ? opc_fail("the kernel failed") : OPC_OK;
}

static bool grind(uint64_t seed, int64_t number)
{
    static session s;
    return opc_temporary_file(&s.log) == OPC_OK && dup2(fileno(s.log), STDERR_FILENO) >= 0 &&
           opc_opencl_open(0, &s.device) == OPC_OK && s.device && s.device->limits.checks_bounds &&
           opc_random_kernel(seed, number, 0, check, &s) == OPC_OK;
}

int main(int argc, char **argv)
{
    int64_t kernels, seed = 1;
    if (argc < 2 || !opc_parse_int(argv[1], &kernels) ||
        (argc > 2 && !opc_parse_int(argv[2], &seed))) {
        fputs("Usage: oclgrind grind KERNELS [SEED]\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    long count[OUTCOMES] = {0};
    for (int64_t i = 0; count[CLEAN] + count[FAILED] < kernels; i++) {
        int status = -1;
        if (!getenv(UNSET_CHECK)) {
            fputs("grind: run it under oclgrind --uninitialized\n", stderr);
            return 2;
        }
        if (!fork())
            _exit(!grind((uint64_t)seed, i) ? FAILED
                  : getenv(UNSET_CHECK)     ? CLEAN
                                            : PARTLY_CHECKED);
        wait(&status);
        count[WIFEXITED(status) && WEXITSTATUS(status) < FAILED ? WEXITSTATUS(status) : FAILED]++;
        if (!WIFEXITED(status))
            printf("FAIL: kernel %lld crashes Oclgrind\n", (long long)i + 1);
    }
    printf("%ld kernels are clean, %ld more without the check for unset values, and %ld fail.\n",
           count[CLEAN], count[PARTLY_CHECKED], count[FAILED]);
    return count[FAILED] > 0;
}
