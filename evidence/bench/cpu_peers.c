/*
 * Times the best SIMD tier beside oneDNN, the scalar code and memcpy, on the same threads.
 *
 *     cpu_peers [-v] [layers] [host] [TABLE]...
 *
 * `layers` is ResNet-50's convolutions, which -v shows singly, and `host` is the work around a
 * kernel. A table is a file of ops/, with rows of "PEER TARGET CASE": see `peers` below. A time is
 * a median after a warm-up, and counts only once the scalar code has confirmed a sample of the
 * result.
 */
#include <error.h>
#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "datasets/lines.h"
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
    printf("%8.2f %-9s %6.2f%-7s %8.2f %-7s %s\n", ratio, peer, target,
           ratio < target ? " missed" : "", ours, unit, work);
    fflush(stdout);
}

/* Our speed and the peer's, in the unit of the peer's row. */
typedef struct {
    double ours, theirs;
} speeds;

static double giga_operations(const opc_case *c)
{
    return 2e-9 * opc_case_work(c);
}

static speeds beside_onednn(subject *s)
{
    const opc_case *c = &s->result->c;
    onednn_op *peer = onednn_new(c);
    double ours = median_seconds(compute, s), theirs = median_seconds(onednn_run, peer);
    onednn_free(peer);
    return (speeds){giga_operations(c) / ours, giga_operations(c) / theirs};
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
    if (c.op != &opc_conv_op)
        return OPC_OK;
    if (row->keys) {
        char line[OPC_MAX_LINE + 1];
        opc_text text = opc_text_over(line, sizeof line);
        c.post.count = 0;
        opc_text_add_case(&text, &c);
        opc_text_add(&text, " %s", row->keys);
        OPC_TRY(opc_case_read(line, &c));
    }
    subject s = subject_of(&c, OPC_STRICT);
    speeds rate = beside_onednn(&s);
    if (verbose)
        report(rate.ours / rate.theirs, row->target, "onednn", rate.ours, "Gop/s", c.line);
    row->ours += giga_operations(&c) / rate.ours;
    row->theirs += giga_operations(&c) / rate.theirs;
    row->operations += giga_operations(&c);
    release(&s);
    return OPC_OK;
}

static void time_layers(void)
{
    conv_row rows[] = {
        {.name = "ResNet-50's layers, f32, with intervals", .keys = "", .target = 0.2},
        {.name = "the same with their post-ops", .target = 0.2},
        {.name = "ResNet-50's layers, u8 to s32", .keys = "type=u8 dst_type=s32", .target = 0.3},
    };
    for (conv_row *row = rows; row < rows + OPC_COUNT(rows); row++) {
        MUST(opc_network_cases("resnet50", time_layer, row));
        report(row->theirs / row->ours, row->target, "onednn", row->operations / row->ours, "Gop/s",
               row->name);
    }
}

static speeds beside_scalar(subject *s)
{
    double work = giga_operations(&s->result->c), ours = median_seconds(compute, s);
    s->tier = NULL;
    return (speeds){work / ours, work / median_seconds(compute, s)};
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
static speeds beside_memcpy(subject *s)
{
    static void *buffer;
    if (!buffer)
        buffer = allocate(2 * COPY_BYTES);
    const opc_case *c = &s->result->c;
    double bytes = (double)opc_bytes(&c->dst) * (s->result->lo ? 3 : 1);
    for (int input = 0; input < c->inputs; input++)
        bytes += (double)opc_bytes(&c->input[input]);
    double ours = 1e-9 * bytes / median_seconds(compute, s);
    return (speeds){ours, 2e-9 * (double)COPY_BYTES / median_seconds(copy, buffer)};
}

static void fill(void *context)
{
    subject *s = context;
    opc_fill_input(&s->result->c, 0, s->inputs.owned[0]);
}

static double fill_rate(subject *s)
{
    return 1e-9 * (double)opc_elements(&s->result->c.input[0].shape) / median_seconds(fill, s);
}

/* Filling the first input, beside filling as many f32 elements with fill=uniform. */
static speeds beside_uniform(subject *s)
{
    char line[64];
    snprintf(line, sizeof line, "convert src=%" PRId64, opc_elements(&s->result->c.input[0].shape));
    opc_case c;
    MUST(opc_case_read(line, &c));
    subject uniform = subject_of(&c, OPC_STRICT);
    speeds rate = {fill_rate(s), fill_rate(&uniform)};
    release(&uniform);
    return rate;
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
static void time_host(void)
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
    int threads = omp_get_max_threads();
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
    omp_set_num_threads(threads);
}

static const struct {
    const char *name, *unit;
    speeds (*time)(subject *s);
} peers[] = {
    {"onednn", "Gop/s", beside_onednn},
    {"scalar", "Gop/s", beside_scalar},
    {"memcpy", "GB/s", beside_memcpy},
    {"uniform", "Gel/s", beside_uniform},
    {.name = "copy"}, /* these two are gpu_peers.py's */
    {.name = "torch"},
};

static opc_status time_row(void *context, char *line, int64_t number)
{
    (void)context, (void)number;
    const char *name = strsep(&line, " ");
    int i = 0;
    while (i < OPC_COUNT(peers) && strcmp(peers[i].name, name) != 0)
        i++;
    if (i == OPC_COUNT(peers) || !line)
        return opc_fail("a row is a peer, a target and a case, such as: memcpy 0.5 convert src=9");
    double target = strtod(line, &line);
    opc_case c;
    OPC_TRY(opc_case_read(line, &c));
    if (!peers[i].time)
        return OPC_OK;
    subject s = subject_of(&c, OPC_STRICT);
    speeds rate = peers[i].time(&s);
    report(rate.ours / rate.theirs, target, name, rate.ours, peers[i].unit, c.line);
    release(&s);
    return OPC_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        error(2, 0, "usage: cpu_peers [-v] [layers] [host] [TABLE]...");
    printf("%s on %d threads, oneDNN %s\n%8s %-9s %6s %15s %-7s %s\n",
           opc_best_tier() ? opc_best_tier()->name : "scalar", omp_get_max_threads(),
           onednn_version(), "ratio", "to", "target", "ours", "", "work");
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "-v"))
            verbose = true;
        else if (!strcmp(argv[i], "layers"))
            time_layers();
        else if (!strcmp(argv[i], "host"))
            time_host();
        else
            MUST(opc_read_lines(argv[i], time_row, NULL));
    return EXIT_SUCCESS;
}
