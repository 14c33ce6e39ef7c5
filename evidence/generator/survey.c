/*
 * Usage: survey KERNELS [SEED]
 * Proves random kernels on the evaluator, as a run does before it builds them, and times that.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "conformance/cases/generated.h"

typedef struct {
    long checks, refused, builds, lines;
    char *last; /* source */
} tally;

static opc_status prove(void *context, const opc_case *c, opc_sample sample)
{
    tally *t = context;
    opc_kernel kernel;
    opc_plan plan;
    OPC_TRY(opc_kernel_read(sample.kernel, c, OPC_GENERIC, &kernel));
    OPC_TRY(opc_kernel_plan(&kernel, c, &(opc_plan_options){.limits = &opc_usual_limits}, &plan));
    t->checks++;
    t->refused += plan.skip[0] != 0;
    if (plan.skip[0])
        printf("%s\n  '%s' --kernel-line '%s'\n", plan.skip, c->line, sample.kernel);
    if (plan.program_count && (!t->last || strcmp(t->last, plan.program->source) != 0)) {
        free(t->last);
        t->last = strdup(plan.program->source);
        t->builds++;
        for (const char *at = plan.program->source; *at; at++)
            t->lines += *at == '\n';
    }
    opc_plan_release(&plan);
    return OPC_OK;
}

int main(int argc, char **argv)
{
    int64_t kernels, seed = 1;
    if (argc < 2 || !opc_parse_int(argv[1], &kernels) || kernels < 1 ||
        (argc > 2 && !opc_parse_int(argv[2], &seed))) {
        fputs("Usage: survey KERNELS [SEED]\n", stderr);
        return 2;
    }
    tally t = {0};
    for (int64_t done = 1; done <= kernels; done++) {
        if (opc_random_kernel((uint64_t)seed, done - 1, 0, prove, &t) != OPC_OK) {
            fprintf(stderr, "survey: %s\n", opc_error());
            return 2;
        }
        struct rusage usage;
        if ((done == kernels || done % opc_ceil_div(kernels, 5) == 0) &&
            !getrusage(RUSAGE_SELF, &usage))
            printf("%ld kernels, %ld checks, %ld refused; %.2f builds, %.0f lines and %.2f ms a "
                   "kernel; at most %ld KiB\n",
                   (long)done, t.checks, t.refused, (double)t.builds / (double)done,
                   (double)t.lines / (double)t.builds,
                   1e3 * (double)clock() / CLOCKS_PER_SEC / (double)done, usage.ru_maxrss);
    }
    free(t.last);
    return t.refused > 0;
}
