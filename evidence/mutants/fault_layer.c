/*
 * An OpenCL driver that is a real one with faults planted in it. It loads the real driver and
 * replaces some entries of that driver's dispatch table. docs/detection.md lists the variables
 * that steer it. It expects one thread to make all calls, as opcert's workers do.
 */
#include "evidence/mutants/fault_layer.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HOSTILE "<script>alert(\"x\")</script> & 'y' ]]> &amp; ../$(z) \xff\xc3( \x1b[31m\x01"

static const char known_faults[] =
    ",start_crash,start_hang,hostile_name,embedded,prelude,options,compiler_crash,compiler_hang,"
    "build_error,crash,exit,hang,lost_device,lost_launch,repeated_launch,dropped_group,flipped_bit,"
    "noise,chatty_child,";

static cl_icd_dispatch real;
static bool device_lost, flip_next_read;
static cl_program unbuilt;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (; *list; list += strspn(list, ",")) {
        size_t item = strcspn(list, ",");
        if (item == length && !strncmp(list, name, length))
            return true;
        list += item;
    }
    return false;
}

static bool planted(const char *fault)
{
    return is_listed(setting("OPCERT_FAULT"), fault, strlen(fault));
}

/* With OPCERT_FAULT_ONCE, only the process that creates that file gets a fault, and only once. */
static bool fires(const char *fault)
{
    const char *marker = setting("OPCERT_FAULT_ONCE");
    if (!planted(fault) || !*marker)
        return planted(fault);
    int file = open(marker, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && !close(file);
}

static void die_if(const char *crash, const char *hang)
{
    if (fires(crash)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL); /* LLVM installs a handler that returns */
        raise(SIGSEGV);
    }
    if (fires(hang))
        for (;;)
            pause();
}

static void make_noise(void)
{
    if (!planted("noise"))
        return;
    FILE *streams[] = {stdout, stderr};
    for (int i = 0; i < 2; i++) {
        fputs("not ok 1 - noise\n1..1\n{\"status\": \"pass\"}\n" HOSTILE, streams[i]);
        fflush(streams[i]);
    }
}

/* Answers a query for a string as a driver does. */
static cl_int answer(const char *text, size_t size, void *value, size_t *needed)
{
    size_t bytes = strlen(text) + 1;
    if (value && size < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, text, bytes);
    if (needed)
        *needed = bytes;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *needed)
{
    if ((name == CL_DEVICE_NAME || name == CL_DRIVER_VERSION) && planted("hostile_name"))
        return answer(HOSTILE, size, value, needed);
    if (name == CL_DEVICE_PROFILE && planted("embedded"))
        return answer("EMBEDDED_PROFILE", size, value, needed);
    return real.clGetDeviceInfo(device, name, size, value, needed);
}

char *source_of(const cl_icd_dispatch *driver, cl_program program)
{
    size_t size = 0;
    driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    if (!source)
        err(1, "fault layer");
    driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

static bool is_aimed_at(cl_program program, const char *options)
{
    const char *text = setting("OPCERT_FAULT_MATCH");
    if (strstr(options, text))
        return true;
    char *source = source_of(&real, program);
    bool found = strstr(source, text);
    free(source);
    return found;
}

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *error)
{
    char *source;
    size_t size;
    FILE *joined = open_memstream(&source, &size);
    if (!joined)
        err(1, "fault layer");
    const char *prelude = setting("OPCERT_FAULT_TEXT");
    fprintf(joined, "%s\n", prelude);
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), joined);
    if (fclose(joined))
        err(1, "fault layer");
    const char *plain = source + strlen(prelude) + 1;
    const char *text =
        strstr(plain, setting("OPCERT_FAULT_MATCH")) && fires("prelude") ? source : plain;
    cl_program program = real.clCreateProgramWithSource(context, 1, &text, NULL, error);
    free(source);
    return program;
}

static void log_build(bool aimed, const char *options)
{
    const char *path = setting("OPCERT_FAULT_LOG");
    if (!*path)
        return;
    FILE *log = fopen(path, "ae");
    if (!log)
        err(1, "fault layer: %s", path);
    fprintf(log, "%ld %s %s\n", (long)getpid(), aimed ? "aimed" : "other", options);
    fclose(log);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                            void *data)
{
    if (!options)
        options = "";
    bool aimed = is_aimed_at(program, options);
    log_build(aimed, options);
    make_noise();
    if (device_lost)
        return CL_OUT_OF_RESOURCES;
    if (aimed)
        die_if("compiler_crash", "compiler_hang");
    unbuilt = aimed && fires("build_error") ? program : NULL;
    if (unbuilt)
        return CL_BUILD_PROGRAM_FAILURE;
    char *all;
    if (asprintf(&all, "%s %s", options,
                 aimed && fires("options") ? setting("OPCERT_FAULT_TEXT") : "") < 0)
        err(1, "fault layer");
    cl_int status = real.clBuildProgram(program, count, devices, all, notify, data);
    free(all);
    return status;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *needed)
{
    if (program == unbuilt && name == CL_PROGRAM_BUILD_LOG)
        return answer("error: planted " HOSTILE "\nnot ok 2 # a second line\n", size, value,
                      needed);
    return real.clGetProgramBuildInfo(program, device, name, size, value, needed);
}

/* Launches are counted from 1 in each process, among those whose program matches. */
static bool is_aimed_launch(cl_command_queue queue, cl_kernel kernel)
{
    static long launches;
    if (*setting("OPCERT_FAULT_MATCH")) {
        cl_program program;
        cl_device_id device;
        char options[16384] = "";
        real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
        real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
        real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options,
                                   options, NULL);
        if (!is_aimed_at(program, options))
            return false;
    }
    long wanted = strtol(setting("OPCERT_FAULT_LAUNCH"), NULL, 10);
    return !wanted || ++launches == wanted;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *wait, cl_event *event)
{
    size_t range[3];
    memcpy(range, global, dimensions * sizeof *global);
    make_noise();
    if (is_aimed_launch(queue, kernel)) {
        if (fires("chatty_child") && !fork())
            while (write(STDOUT_FILENO, ".", 1) == 1)
                usleep(10000);
        die_if("crash", "hang");
        if (fires("exit"))
            exit(0);
        device_lost |= fires("lost_device");
        flip_next_read = fires("flipped_bit");
        if (fires("lost_launch"))
            return real.clEnqueueMarkerWithWaitList(queue, waits, wait, event);
        if (fires("repeated_launch"))
            real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range, local, waits,
                                        wait, NULL);
        if (local && range[0] > local[0] && fires("dropped_group"))
            range[0] -= local[0];
    }
    if (device_lost)
        return CL_OUT_OF_RESOURCES;
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range, local, waits, wait,
                                       event);
}

/* The lowest bit of a word in the middle, where a guarded buffer has its data. */
static void flip_bit(void *data, size_t bytes)
{
    ((unsigned char *)data)[bytes / 8 * 4] ^= 1;
    flip_next_read = false;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t bytes, void *data, cl_uint waits, const cl_event *wait,
                          cl_event *event)
{
    if (device_lost)
        return CL_OUT_OF_RESOURCES;
    cl_int status = real.clEnqueueReadBuffer(queue, buffer, blocking || flip_next_read, offset,
                                             bytes, data, waits, wait, event);
    if (status == CL_SUCCESS && flip_next_read)
        flip_bit(data, bytes);
    return status;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t bytes, cl_uint waits, const cl_event *wait,
                        cl_event *event, cl_int *error)
{
    bool flips = flip_next_read && flags & CL_MAP_READ;
    void *data = real.clEnqueueMapBuffer(queue, buffer, blocking || flips, flags, offset, bytes,
                                         waits, wait, event, error);
    if (data && flips)
        flip_bit(data, bytes);
    return data;
}

static void patch(cl_icd_dispatch *table)
{
    size_t into_page = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    if (mprotect((char *)table - into_page, into_page + TABLE_BYTES, PROT_READ | PROT_WRITE))
        err(1, "fault layer: the driver's dispatch table");
    simulate_small_gpu(table);
    memcpy(&real, table, TABLE_BYTES);
    table->clGetDeviceInfo = get_device_info;
    table->clCreateProgramWithSource = create_program;
    table->clBuildProgram = build_program;
    table->clGetProgramBuildInfo = get_build_info;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueMapBuffer = map_buffer;
}

static void *open_driver(void)
{
    const char *name = setting("OPCERT_FAULT_DRIVER");
    if (!*name)
        name = "/etc/OpenCL/vendors/pocl.icd";
    char library[PATH_MAX];
    const char *suffix = strrchr(name, '.');
    if (suffix && !strcmp(suffix, ".icd")) {
        FILE *icd = fopen(name, "re");
        if (!icd || !fgets(library, sizeof library, icd))
            err(1, "fault layer: %s", name);
        fclose(icd);
        library[strcspn(library, "\r\n")] = '\0';
        name = library;
    }
    void *driver = dlopen(name, RTLD_LAZY);
    if (!driver)
        errx(1, "fault layer: %s", dlerror());
    return driver;
}

static cl_platform_id start(void)
{
    /* A misspelt fault must not leave a test with a healthy driver. */
    for (const char *name = setting("OPCERT_FAULT"); *name; name += strspn(name, ",")) {
        size_t length = strcspn(name, ",");
        if (!is_listed(known_faults, name, length))
            errx(1, "fault layer: there is no fault '%.*s'", (int)length, name);
        name += length;
    }
    make_noise();
    die_if("start_crash", "start_hang");
    void *(*find)(const char *) = dlsym(open_driver(), "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    if (!list || list(1, &platform, NULL) != CL_SUCCESS)
        errx(1, "fault layer: the real driver has no platform");
    patch(*(cl_icd_dispatch **)platform);
    return platform;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static cl_platform_id platform;
    if (!platform)
        platform = start();
    if (room && platforms)
        platforms[0] = platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size,
                                void *value, size_t *needed)
{
    return real.clGetPlatformInfo(platform, name, size, value, needed);
}

/* The one function that a loader looks up by name. */
__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    if (!strcmp(name, "clIcdGetPlatformIDsKHR"))
        return get_platforms;
    return !strcmp(name, "clGetPlatformInfo") ? get_platform_info : NULL;
}

/* In LD_PRELOAD, the layer is a vendor's own libOpenCL: it shows its device, and loads no ICD. */
__attribute__((visibility("default"))) cl_int
clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return get_platforms(num_entries, platforms, num_platforms);
}
