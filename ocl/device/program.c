/* Builds programs, and keeps them by their text, options and form. */
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "conformance/plan/filter.h"
#include "ocl/device/device.h"

static void add_build_log(const opc_cl_device *device, cl_program program, opc_run_error *error)
{
    size_t bytes = 0, used = strlen(error->reason);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log &&
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) ==
            CL_SUCCESS &&
        *log)
        snprintf(error->reason + used, sizeof error->reason - used, "\n%s", log);
    free(log);
}

static opc_cl_program *find(const opc_cl_device *device, const opc_program *text)
{
    opc_cl_program *kept = device->programs;
    while (kept && (kept->text.length != text->length || kept->text.form != text->form ||
                    memcmp(kept->text.source, text->source, text->length) != 0 ||
                    strcmp(kept->text.options, text->options) != 0))
        kept = kept->next;
    return kept;
}

bool opc_cl_has_built(opc_executor *device, const opc_program *program)
{
    return find((opc_cl_device *)device, program);
}

static void release(opc_cl_program *built)
{
    for (int i = 0; i < built->kernels; i++)
        clReleaseKernel(built->kernel[i]);
    if (built->program)
        clReleaseProgram(built->program);
    free(built->text.source);
    free(built->text.options);
    free(built);
}

void opc_cl_release_programs(opc_cl_device *device, bool reused_too)
{
    for (opc_cl_program **link = &device->programs; *link;) {
        opc_cl_program *built = *link;
        if (built->text.reused && !reused_too) {
            link = &built->next;
        } else {
            *link = built->next;
            release(built);
        }
    }
}

static opc_run_status build_made(const opc_cl_device *device, const opc_cl_program *built,
                                 opc_run_error *error)
{
    cl_int code = clBuildProgram(built->program, 1, &device->id, built->text.options, NULL, NULL);
    if (opc_cl_check(code, "clBuildProgram", error) == OPC_RAN)
        return OPC_RAN;
    add_build_log(device, built->program, error);
    return OPC_FAILED;
}

static opc_run_status from_source(const opc_cl_device *device, opc_cl_program *built,
                                  opc_run_error *error)
{
    cl_int code;
    built->program = clCreateProgramWithSource(device->context, 1,
                                               (const char **)&built->text.source, NULL, &code);
    OPC_RUN_TRY(opc_cl_check(code, "clCreateProgramWithSource", error));
    return build_made(device, built, error);
}

/* The first program is released before its binary is loaded, as in a library's next process. */
static opc_run_status from_binary(const opc_cl_device *device, opc_cl_program *built,
                                  opc_run_error *error)
{
    size_t bytes = 0;
    OPC_RUN_TRY(from_source(device, built, error));
    OPC_CL_CALL(clGetProgramInfo, built->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes,
                NULL);
    if (!bytes) {
        *error = (opc_run_error){"", "the driver gives no binary of a program"};
        return OPC_DECLINED;
    }
    unsigned char *binary = malloc(bytes);
    if (!binary)
        return opc_run_check(OPC_NO_MEMORY, error);
    const char *call = "clGetProgramInfo";
    cl_int code =
        clGetProgramInfo(built->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    if (code == CL_SUCCESS) {
        clReleaseProgram(built->program);
        call = "clCreateProgramWithBinary";
        built->program = clCreateProgramWithBinary(device->context, 1, &device->id, &bytes,
                                                   (const unsigned char **)&binary, NULL, &code);
    }
    free(binary);
    OPC_RUN_TRY(opc_cl_check(code, call, error));
    return build_made(device, built, error);
}

/* The function is OpenCL 2.1's, which an older loader lacks; before that it was an extension's. */
static clCreateProgramWithILKHR_fn find_il_function(const opc_cl_device *device)
{
    if (device->base.limits.version >= 21)
        return (clCreateProgramWithILKHR_fn)dlsym(RTLD_DEFAULT, "clCreateProgramWithIL");
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return (clCreateProgramWithILKHR_fn)clGetExtensionFunctionAddressForPlatform(
        platform, "clCreateProgramWithILKHR");
}

static opc_run_status from_spirv(const opc_cl_device *device, opc_cl_program *built,
                                 opc_run_error *error)
{
    opc_filtered module;
    if (opc_to_spirv(&built->text, &device->base.limits, &module) != OPC_OK) {
        snprintf(error->reason, sizeof error->reason, "%s", opc_error());
        return OPC_DECLINED;
    }
    clCreateProgramWithILKHR_fn create = find_il_function(device);
    cl_int code = CL_SUCCESS;
    if (create)
        built->program = create(device->context, module.data, module.length, &code);
    free(module.data);
    if (!create) {
        *error = (opc_run_error){"", "the OpenCL loader lacks clCreateProgramWithIL"};
        return OPC_DECLINED;
    }
    OPC_RUN_TRY(opc_cl_check(code, "clCreateProgramWithIL", error));
    return build_made(device, built, error);
}

static opc_run_status compile(const opc_cl_device *device, opc_cl_program *built,
                              opc_run_error *error)
{
    if (!built->text.source || !built->text.options)
        return opc_run_check(OPC_NO_MEMORY, error);
    switch (built->text.form) {
    case OPC_FROM_BINARY: return from_binary(device, built, error);
    case OPC_FROM_SPIRV: return from_spirv(device, built, error);
    default: return from_source(device, built, error);
    }
}

opc_run_status opc_cl_build(opc_executor *base, const opc_program *program, opc_run_error *error)
{
    opc_cl_device *device = (opc_cl_device *)base;
    if (find(device, program))
        return OPC_RAN;
    OPC_RUN_TRY(opc_cl_connect(device, error));
    if (!program->reused)
        opc_cl_release_programs(device, false);
    opc_cl_program *built = malloc(sizeof *built);
    if (!built)
        return opc_run_check(OPC_NO_MEMORY, error);
    *built = (opc_cl_program){.text = *program, .next = device->programs};
    built->text.source = strdup(program->source);
    built->text.options = strdup(program->options);
    opc_run_status status = compile(device, built, error);
    if (status == OPC_RAN)
        device->programs = built;
    else
        release(built);
    return status;
}

opc_run_status opc_cl_kernel(opc_cl_device *device, const opc_plan *plan, const opc_launch *launch,
                             cl_kernel *kernel, opc_run_error *error)
{
    const opc_program *program = &plan->program[launch->program];
    opc_cl_program *built;
    while (!(built = find(device, program)))
        OPC_RUN_TRY(opc_cl_build(&device->base, program, error));
    for (int i = 0; i < built->kernels; i++)
        if (!strcmp(built->name[i], launch->kernel)) {
            *kernel = built->kernel[i];
            return OPC_RAN;
        }
    if (built->kernels == OPC_COUNT(built->kernel))
        clReleaseKernel(built->kernel[--built->kernels]);
    cl_int code;
    *kernel = clCreateKernel(built->program, launch->kernel, &code);
    OPC_RUN_TRY(opc_cl_check(code, "clCreateKernel", error));
    memcpy(built->name[built->kernels], launch->kernel, sizeof launch->kernel);
    built->kernel[built->kernels++] = *kernel;
    return OPC_RAN;
}
