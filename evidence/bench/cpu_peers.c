/*
 * Times the best SIMD tier beside oneDNN, the scalar code and memcpy, on the same threads.
 *
 *     cpu_peers [-v] [conv] [binary] [stream] [host] [fills]
 *
 * With no section named it runs them all; -v adds each layer. A time is a median after a warm-up,
 * and counts only once the scalar code has confirmed a sample of the result.
 */
#include <error.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "datasets/source.h"
#include "evidence/bench/onednn.h"
#include "ref/core/fill.h"
#include "ref/core/judge.h"
#include "ref/core/layout.h"
#include "ref/core/poison.h"

#define MUST(call) ((call) == OPC_OK ? (void)0 : error(EXIT_FAILURE, 0, "%s", opc_error()))

static bool verbose;

static void *allocate(size_t bytes)
{
    void *memory = opc_alloc(bytes);
    if (!memory)
        abort();
    return memset(memory, 1, bytes);
}

/* One thread is timed by its own clock, which other programs disturb less. */
static double now(void)
{
    struct timespec t;
    clock_gettime(omp_get_max_threads() > 1 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(void (*run)(void *), void *context)
{
    double times[21], spent = 0;
    int count = 0;
    run(context);
    for (; count < OPC_COUNT(times) && (count < 5 || spent < 0.05); count++) {
        double start = now();
        run(context);
        spent += times[count] = now() - start;
    }
    qsort(times, (size_t)count, sizeof times[0], by_value);
    return times[count / 2];
}

typedef struct {
    opc_inputs inputs;
    opc_result *result;
    const opc_tier *tier;
    void *packed, *dense; /* an output, for the host's work on it */
} subject;

static void compute(void *context)
{
    subject *s = context;
    MUST(opc_result_compute(s->result, &s->inputs, s->tier));
}

static subject subject_of(const opc_case *c, opc_profile profile)
{
    opc_model model = opc_profile_model(profile);
    subject s = {.tier = opc_best_tier()};
    MUST(opc_inputs_make(c, NULL, &s.inputs));
    MUST(opc_compute(c, &s.inputs, &model, s.tier, &s.result));
    int64_t sample[101], last = opc_elements(&c->dst.shape) - 1;
    for (int i = 0; i < OPC_COUNT(sample); i++)
        sample[i] = last * i / (OPC_COUNT(sample) - 1);
    bool agrees;
    MUST(opc_result_confirm(s.result, &s.inputs, sample, OPC_COUNT(sample), &agrees));
    if (!agrees)
        error(EXIT_FAILURE, 0, "the scalar code disagrees on %s", c->line);
    return s;
}

static void release(subject *s)
{
    opc_inputs_release(&s->inputs);
    opc_result_free(s->result);
    free(s->packed);
    free(s->dense);
}

static void report(double ratio, double target, const char *peer, double ours, const char *unit,
                   const char *work)
{
    printf("%8.2f %-9s %6.2f%-7s %8.1f %-7s %s\n", ratio, peer, target,
           ratio < target ? " missed" : "", ours, unit, work);
    fflush(stdout);
}

typedef struct {
    const char *name;
    const char *keys; /* in place of the layers' post-ops; NULL keeps those */
    double target, ours, theirs, operations;
} conv_row;

static opc_status time_layer(void *context, const opc_case *layer)
{
    conv_row *row = context;
    opc_case c = *layer;
    if (row->keys) {
        char line[OPC_MAX_LINE + 1];
        opc_text text = opc_text_over(line, sizeof line);
        c.post.count = 0;
        opc_text_add_case(&text, &c);
        opc_text_add(&text, " %s", row->keys);
        OPC_TRY(opc_case_read(line, &c));
    }
    subject s = subject_of(&c, OPC_STRICT);
    onednn_conv *peer = onednn_conv_new(&c);
    double ours = median_seconds(compute, &s), theirs = median_seconds(onednn_conv_run, peer);
    double operations = 2 * (double)opc_elements(&c.dst.shape) * (double)c.terms;
    if (verbose)
        report(theirs / ours, row->target, "oneDNN", operations / ours * 1e-9, "Gop/s", c.line);
    row->ours += ours;
    row->theirs += theirs;
    row->operations += operations;
    onednn_conv_free(peer);
    release(&s);
    return OPC_OK;
}

static void conv_section(void)
{
    conv_row rows[] = {
        {.name = "ResNet-50's layers, f32, with intervals", .keys = "", .target = 0.2},
        {.name = "the same with their post-ops", .target = 0.2},
        {.name = "ResNet-50's layers, u8 to s32", .keys = "type=u8 dst_type=s32", .target = 0.3},
    };
    for (conv_row *row = rows; row < rows + OPC_COUNT(rows); row++) {
        MUST(opc_network_cases("resnet50", time_layer, row));
        report(row->theirs / row->ours, row->target, "oneDNN", row->operations / row->ours * 1e-9,
               "Gop/s", row->name);
    }
}

static void binary_section(void)
{
    opc_case c;
    MUST(opc_case_read("binary_conv src=1x64x14x14 weights=64x64x3x3 pad=1", &c));
    subject s = subject_of(&c, OPC_STRICT);
    double ours = median_seconds(compute, &s);
    s.tier = NULL;
    report(median_seconds(compute, &s) / ours, 50, "scalar", 2 * opc_case_work(&c) / ours * 1e-9,
           "Gop/s", c.line);
    release(&s);
}

#define COPY_BYTES ((size_t)128 << 20)

static void copy(void *buffer)
{
#pragma omp parallel
    {
        size_t share = COPY_BYTES / (size_t)omp_get_num_threads();
        char *from = (char *)buffer + share * (size_t)omp_get_thread_num();
        memcpy(from + COPY_BYTES, from, share);
    }
}

/*
 * Bytes read and written, with lo and hi where a result has them. The copy is timed beside each
 * line, since a shared machine's bandwidth drifts.
 */
static void stream_section(void)
{
    static const char *const lines[] = {
        "eltwise src=16x256x56x56,16x256x56x56",
        "eltwise src=16x256x56x56,1x256x1x1 mode=prod post=relu",
        "eltwise src=32x256x56x56,32x256x56x56 type=s8",
        "eltwise src=8x256x56x56,8x256x56x56 coeffs=0.3,0.7",
        "broadcast src=256x1x56 dst=32x256x56x56",
        "broadcast src=4194304x1 dst=4194304x4",
        "convert src=16x256x56x56",
        "convert src=16x256x56x56 dst_type=f16",
        "convert src=16x256x56x56 dst_type=s8 post=scale:100",
        "resample src=8x256x56x56 dst=8x256x112x112",
        "resample src=4x256x56x56 dst=4x256x112x112 mode=linear",
        "resample_bwd src=4x256x112x112 dst=4x256x56x56 mode=linear",
    };
    void *buffer = allocate(2 * COPY_BYTES);
    for (int i = 0; i < OPC_COUNT(lines); i++) {
        opc_case c;
        MUST(opc_case_read(lines[i], &c));
        subject s = subject_of(&c, OPC_STRICT);
        double bytes = (double)opc_bytes(&c.dst) * (s.result->lo ? 3 : 1);
        for (int input = 0; input < c.inputs; input++)
            bytes += (double)opc_bytes(&c.input[input]);
        double ours = bytes / median_seconds(compute, &s);
        double peer = 2 * (double)COPY_BYTES / median_seconds(copy, buffer);
        report(ours / peer, 0.5, "memcpy", ours * 1e-9, "GB/s", lines[i]);
        release(&s);
    }
    free(buffer);
}

static void fill(void *context)
{
    subject *s = context;
    opc_fill_input(&s->result->c, 0, s->inputs.owned[0]);
}

static void poison(void *context)
{
    subject *s = context;
    MUST(opc_initial_output(s->result, s->packed));
}

static void pack(void *context)
{
    subject *s = context;
    opc_pack_output(&s->result->c.dst, opc_result_hi(s->result), s->packed);
}

static void unpack(void *context)
{
    subject *s = context;
    opc_gather(&s->result->c.dst, s->packed, s->dense);
}

static void compare(void *context)
{
    subject *s = context;
    opc_verdict verdict;
    opc_judge_dense(s->result, s->dense, &verdict);
    if (verdict.fault)
        error(EXIT_FAILURE, 0, "a right answer was refused: %s", s->result->c.line);
}

/* Bytes of the one tensor, on one thread. The output is each interval's upper end. */
static void host_section(void)
{
    static const char *const keys[] = {"f32", "f16", "bf16", "s8"};
    static const struct {
        const char *name;
        void (*run)(void *);
    } jobs[] = {{"fill", fill},
                {"poison", poison},
                {"pack", pack},
                {"unpack", unpack},
                {"compare", compare}};
    omp_set_num_threads(1);
    for (int i = 0; i < OPC_COUNT(keys); i++) {
        char text[128];
        snprintf(text, sizeof text, "convert src=4x256x56x56 type=%s layout=c16 post=hardswish",
                 keys[i]);
        opc_case c;
        MUST(opc_case_read(text, &c));
        subject s = subject_of(&c, OPC_STRICT);
        s.packed = allocate(opc_packed_size(&c.dst));
        s.dense = allocate(opc_bytes(&c.dst));
        for (int j = 0; j < OPC_COUNT(jobs); j++) {
            double rate = (double)opc_bytes(&c.dst) / median_seconds(jobs[j].run, &s) * 1e-9;
            snprintf(text, sizeof text, "%s %s, c16, one core", jobs[j].name, keys[i]);
            report(rate, 1, "1 GB/s", rate, "GB/s", text);
        }
        release(&s);
    }
}

static void fills_section(void)
{
    static const char *const fills[] = {"exact", "wide", "special", "sparse", "ties", "binades"};
    omp_set_num_threads(1);
    for (int i = 0; i < 2 * OPC_COUNT(fills); i++) {
        char text[64];
        snprintf(text, sizeof text, "convert src=1000000 type=%s fill=%s", i % 2 ? "s8" : "f32",
                 fills[i / 2]);
        opc_case c;
        MUST(opc_case_read(text, &c));
        subject s = subject_of(&c, OPC_STRICT);
        double rate = (double)opc_bytes(&c.input[0]) / median_seconds(fill, &s) * 1e-9;
        report(rate, 1, "1 GB/s", rate, "GB/s", c.line);
        release(&s);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } sections[] = {{"conv", conv_section},
                    {"binary", binary_section},
                    {"stream", stream_section},
                    {"host", host_section},
                    {"fills", fills_section}};
    unsigned chosen = 0;
    for (int i = 1; i < argc; i++) {
        int j = 0;
        while (j < OPC_COUNT(sections) && strcmp(argv[i], sections[j].name) != 0)
            j++;
        if (j < OPC_COUNT(sections))
            chosen |= 1u << j;
        else if (!strcmp(argv[i], "-v"))
            verbose = true;
        else
            error(2, 0, "'%s' is not -v, conv, binary, stream, host or fills", argv[i]);
    }
    printf("%s on %d threads, oneDNN %s\n%8s %-9s %6s %15s %-7s %s\n",
           opc_best_tier() ? opc_best_tier()->name : "scalar", omp_get_max_threads(),
           onednn_version(), "ratio", "to", "target", "ours", "", "work");
    for (int j = 0; j < OPC_COUNT(sections); j++)
        if (!chosen || chosen >> j & 1)
            sections[j].run();
    return EXIT_SUCCESS;
}
