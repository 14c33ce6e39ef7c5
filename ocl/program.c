/* Builds the programs of plans, and keeps them. */
#include <stdlib.h>

#include "ocl/device.h"

opc_cl_status opc_cl_plan(const opc_cl_device *device, const opc_cl_task *task, opc_plan *plan,
                          opc_cl_trouble *trouble)
{
    opc_plan_make(plan, task->c, task->variant, task->build, &device->limits);
    if (!plan->skip[0])
        return OPC_CL_DONE;
    trouble->cause[0] = '\0';
    snprintf(trouble->reason, sizeof trouble->reason, "%s", plan->skip);
    return OPC_CL_SKIPPED;
}

char *opc_cl_build_options(const opc_cl_device *device, const opc_stage *stage, opc_build build)
{
    char *options;
    int length =
        asprintf(&options, "%s%s%s", stage->standard,
                 build == OPC_UNOPTIMISED ? " -cl-opt-disable " : " ", device->build_options);
    return length < 0 ? NULL : options;
}

static void add_build_log(const opc_cl_device *device, cl_program program, opc_cl_trouble *trouble)
{
    size_t bytes = 0, used = strlen(trouble->reason);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log &&
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) ==
            CL_SUCCESS &&
        *log)
        snprintf(trouble->reason + used, sizeof trouble->reason - used, "\n%s", log);
    free(log);
}

static opc_cl_status create(const opc_cl_device *device, const opc_stage *stage, opc_build build,
                            cl_program *program, opc_cl_trouble *trouble)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return opc_cl_no_memory(trouble);
    opc_write_program(out, stage, build, &device->files);
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    if (!fclose(out))
        *program =
            clCreateProgramWithSource(device->context, 1, (const char **)&text, NULL, &error);
    free(text);
    return opc_cl_check(error, "clCreateProgramWithSource", trouble);
}

static opc_cl_status compile(const opc_cl_device *device, const opc_stage *stage, opc_build build,
                             opc_program *built, opc_cl_trouble *trouble)
{
    OPC_CL_TRY(create(device, stage, build, &built->program, trouble));
    char *options = opc_cl_build_options(device, stage, build);
    if (!options)
        return opc_cl_no_memory(trouble);
    cl_int error = clBuildProgram(built->program, 1, &device->id, options, NULL, NULL);
    free(options);
    if (opc_cl_check(error, "clBuildProgram", trouble) != OPC_CL_DONE) {
        add_build_log(device, built->program, trouble);
        return OPC_CL_FAILED;
    }
    for (int i = 0; i < stage->launch_count; i++) {
        built->kernel[i] = clCreateKernel(built->program, stage->launch[i].kernel, &error);
        OPC_CL_TRY(opc_cl_check(error, "clCreateKernel", trouble));
    }
    return OPC_CL_DONE;
}

static opc_cl_status find_program(opc_cl_device *device, const opc_stage *stage, opc_build build,
                                  const opc_program **program, opc_cl_trouble *trouble)
{
    uint64_t key = opc_program_key(stage, build);
    opc_program **list = build == OPC_GENERIC ? &device->generic : &device->specialised;
    for (*program = *list; *program; *program = (*program)->next)
        if ((*program)->key == key)
            return OPC_CL_DONE;

    OPC_CL_TRY(opc_cl_connect(device, trouble));
    if (build != OPC_GENERIC)
        opc_cl_release_programs(list);
    opc_program *built = calloc(1, sizeof *built);
    if (!built)
        return opc_cl_no_memory(trouble);
    opc_cl_status status = compile(device, stage, build, built, trouble);
    if (status != OPC_CL_DONE) {
        opc_cl_release_programs(&built);
        return status;
    }
    built->key = key;
    built->next = *list;
    *program = *list = built;
    return OPC_CL_DONE;
}

opc_cl_status opc_cl_programs(opc_cl_device *device, const opc_plan *plan,
                              const opc_program *programs[OPC_MAX_STAGES], opc_cl_trouble *trouble)
{
    for (int i = 0; i < plan->stage_count; i++)
        OPC_CL_TRY(find_program(device, &plan->stage[i], plan->build, &programs[i], trouble));
    return OPC_CL_DONE;
}

void opc_cl_release_programs(opc_program **list)
{
    while (*list) {
        opc_program *first = *list;
        *list = first->next;
        for (int i = 0; i < OPC_MAX_LAUNCHES && first->kernel[i]; i++)
            clReleaseKernel(first->kernel[i]);
        if (first->program)
            clReleaseProgram(first->program);
        free(first);
    }
}

opc_cl_status opc_cl_program_key(opc_cl_device *device, const opc_cl_task *task, uint64_t *key,
                                 opc_cl_trouble *trouble)
{
    opc_plan plan;
    OPC_CL_TRY(opc_cl_plan(device, task, &plan, trouble));
    *key = 0;
    for (int i = 0; i < plan.stage_count; i++)
        *key = 3 * *key + opc_program_key(&plan.stage[i], plan.build);
    return OPC_CL_DONE;
}

opc_cl_status opc_cl_build(opc_cl_device *device, const opc_cl_task *task, opc_cl_trouble *trouble)
{
    opc_plan plan;
    const opc_program *programs[OPC_MAX_STAGES];
    OPC_CL_TRY(opc_cl_plan(device, task, &plan, trouble));
    return opc_cl_programs(device, &plan, programs, trouble);
}
