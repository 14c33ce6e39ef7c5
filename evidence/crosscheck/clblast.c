/*
 * Judges CLBlast's GEMM, on the first OpenCL device, through the public library. It sums f16 in
 * f16. So it must pass in f32, and in f16 with accumulate=f16; and a case or one of its twins must
 * fail without that key, or when the last term is left out.
 */
#include <clblast_c.h>
#include <error.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ref/opcert.h"

#define MUST(call) ((call) == OPC_OK ? (void)0 : error(2, 0, "%s", opc_error()))
#define MUST_CL(code) ((code) == CL_SUCCESS ? (void)0 : error(2, 0, "%s is not 0", #code))

enum { SRC, WEIGHTS, DST, MATRICES, DRAWN_CASES = 300 };

typedef struct {
    const char *keys;
    bool drops_term, passes;
} experiment;

typedef struct {
    cl_context context;
    cl_command_queue queue;
    const experiment *experiment;
    int checks, failures;
} session;

typedef struct {
    int64_t size[OPC_MAX_RANK];
    cl_mem memory;
    size_t offset, pitch, bytes;
    void *packed;
} matrix;

static matrix send(const session *s, const opc_case *c, opc_buffers *buffers, int tensor)
{
    int64_t pitches[OPC_MAX_RANK];
    matrix m = {.offset = (size_t)opc_tensor_pitches(c, tensor, pitches),
                .bytes = opc_packed_bytes(c, tensor),
                .packed = opc_buffers_tensor(buffers, tensor)};
    m.pitch = (size_t)pitches[0];
    opc_tensor_shape(c, tensor, m.size);
    cl_int code;
    m.memory = clCreateBuffer(s->context, CL_MEM_COPY_HOST_PTR, m.bytes, m.packed, &code);
    MUST_CL(code);
    return m;
}

static CLBlastTranspose transpose_of(const opc_case *c, const char *key)
{
    bool swapped = strstr(opc_case_line(c), key) || strstr(opc_case_line(c), "transpose=both");
    return swapped ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static void multiply(session *s, const opc_case *c, const matrix *m)
{
    const matrix *a = &m[SRC], *b = &m[WEIGHTS], *out = &m[DST];
    CLBlastTranspose a_swap = transpose_of(c, "transpose=src");
    CLBlastTranspose b_swap = transpose_of(c, "transpose=weights");
    size_t rows = (size_t)out->size[0], columns = (size_t)out->size[1];
    size_t terms = (size_t)a->size[a_swap == CLBlastTransposeNo] - s->experiment->drops_term;
#define GEMM(function, one)                                                                    \
    function(CLBlastLayoutRowMajor, a_swap, b_swap, rows, columns, terms, one, a->memory,      \
             a->offset, a->pitch, b->memory, b->offset, b->pitch, 0, out->memory, out->offset, \
             out->pitch, &s->queue, NULL)
    MUST_CL(opc_tensor_type(c, SRC) == OPC_F16 ? GEMM(CLBlastHgemm, 0x3c00)
                                               : GEMM(CLBlastSgemm, 1));
}

static int check(void *context, const opc_case *c)
{
    session *s = context;
    opc_buffers *buffers;
    MUST(opc_buffers_new(c, NULL, OPC_PORTABLE, &buffers));
    matrix m[MATRICES];
    for (int i = 0; i < MATRICES; i++)
        m[i] = send(s, c, buffers, i == DST ? OPC_DST : i);
    multiply(s, c, m);
    for (int i = 0; i < MATRICES; i++) {
        MUST_CL(clEnqueueReadBuffer(s->queue, m[i].memory, CL_TRUE, 0, m[i].bytes, m[i].packed, 0,
                                    NULL, NULL));
        clReleaseMemObject(m[i].memory);
    }
    bool failed = opc_buffers_judge(buffers) != OPC_OK;
    if (failed && s->experiment->passes)
        printf("FAIL %s\n%s\n", opc_case_line(c), opc_error());
    s->checks++;
    s->failures += failed;
    opc_buffers_free(buffers);
    return 1;
}

/* Checks a case and its twins, or so many cases like it and theirs. Returns whether all passed. */
static bool passes(session *s, const char *shapes, int count)
{
    char line[256];
    snprintf(line, sizeof line, "matmul %s %s", shapes, s->experiment->keys);
    opc_domain *domain;
    int before = s->failures;
    MUST(opc_domain_new(line, NULL, NULL, NULL, &domain));
    MUST(opc_domain_draw(domain, count, 1, check, s));
    opc_domain_free(domain);
    return s->failures == before;
}

static bool goes_as_expected(session *s)
{
    static const char *const shapes[] = {
        "src=33x64 weights=64x47",
        "src=300x17 weights=300x40 transpose=src halo=3 dst_halo=1",
        "src=9x1024 weights=65x1024 transpose=weights weights_halo=2",
        "src=4096x5 weights=64x4096 transpose=both",
    };
    const experiment *e = s->experiment;
    int count = sizeof shapes / sizeof shapes[0], expected = 0;
    s->checks = s->failures = 0;
    for (int i = 0; i < count; i++)
        expected += passes(s, shapes[i], e->passes ? DRAWN_CASES / count : 0) == e->passes;
    printf("CLBlast, %s%s: %d of %d checks fail; %d of %d shapes %s, as all must\n", e->keys,
           e->drops_term ? ", a term dropped" : "", s->failures, s->checks, expected, count,
           e->passes ? "pass" : "are caught");
    return expected == count;
}

int main(void)
{
    static const experiment experiments[] = {
        {"type=f32", .passes = true},
        {"type=f32", .drops_term = true},
        {"type=f16 accumulate=f16", .passes = true},
        {"type=f16 accumulate=f16", .drops_term = true},
        {.keys = "type=f16"},
    };
    cl_platform_id platform;
    cl_device_id device;
    char extensions[8192];
    MUST_CL(clGetPlatformIDs(1, &platform, NULL));
    MUST_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    MUST_CL(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    cl_int code;
    session s = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code)};
    MUST_CL(code);
    s.queue = clCreateCommandQueue(s.context, device, 0, &code);
    MUST_CL(code);
    bool right = true;
    for (size_t i = 0; i < sizeof experiments / sizeof experiments[0]; i++) {
        s.experiment = &experiments[i];
        if (strstr(s.experiment->keys, "f16") && !strstr(extensions, "cl_khr_fp16"))
            printf("CLBlast, %s: not run, since the device lacks cl_khr_fp16\n",
                   s.experiment->keys);
        else
            right &= goes_as_expected(&s);
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
