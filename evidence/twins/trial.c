#include "evidence/twins/trial.h"

#include <stdlib.h>

#include "ref/core/judge.h"
#include "ref/core/scalar.h"
#include "ref/tests/device.h"

/* Element operations for each case: at first, and then for a fault that has not failed. */
#define GLANCE_WORK 2e3
#define SEARCH_WORK 1e5
/* Up to so many, the SIMD reference finds the largest output. Past them, a sample does. */
#define WHOLE_WORK 2e7

/* The widest intervals that a full-profile device gets. */
static const opc_model model = {.flushes = true};

/* A case with its inputs, and the reference's answer for one output. */
typedef struct {
    solved s;
    opc_job job;
    opc_element *row;
    int64_t row_start;
    opc_element element;
    opc_answer answer;
    opc_result result; /* holds `answer` as its element 0 */
} probe;

static opc_status open_probe(probe *p, const opc_case *c)
{
    *p = (probe){.s.c = *c, .row_start = -1};
    p->result = (opc_result){.c = *c,
                             .model = model,
                             .expected = &p->answer.expected,
                             .lo = &p->answer.lo,
                             .hi = &p->answer.hi};
    p->s.result = &p->result;
    if (!(p->row = malloc((size_t)c->row.length * sizeof *p->row)))
        return opc_no_memory();
    OPC_TRY(opc_inputs_make(c, NULL, &p->s.inputs));
    return opc_job_start(&p->result, &p->s.inputs, &p->job);
}

static void close_probe(probe *p)
{
    free(p->row);
    free(p->job.state);
    opc_inputs_release(&p->s.inputs);
}

static opc_status move_probe(probe *p, int64_t index)
{
    const opc_case *c = &p->s.c;
    int64_t place = index / c->row.step % c->row.length;
    if (p->row_start != index - place * c->row.step)
        OPC_TRY(opc_job_row(&p->job, index, &p->row_start, p->row));
    p->element = p->row[place];
    p->answer = opc_scalar_answer(&p->job, index, p->element);
    return OPC_OK;
}

static bool passes(const probe *p, double output)
{
    return opc_accepts(&p->result, 0, opc_encode(p->s.c.dst_type, output));
}

static int64_t samples_within(const opc_case *c, double work, int64_t least)
{
    int64_t each = opc_max(c->terms, c->work * c->row.length);
    return opc_min(opc_elements(&c->dst.shape), opc_max((int64_t)work / each, least));
}

/* Steps of a large prime visit every output once. The first is one that sparse fills keep. */
static int64_t sampled_index(const opc_case *c, int64_t sample)
{
    return sample * INT64_C(2654435761) % opc_elements(&c->dst.shape);
}

/* What the op gives before its post-ops, and the trace of how. */
typedef struct {
    double value;
    uint64_t trace;
} attempt;

static attempt simulate(device d, const probe *p, int64_t index)
{
    int64_t at[OPC_MAX_RANK] = {0};
    opc_coordinates(&p->s.c.dst.shape, index, at);
    device_start(&d, &p->s.c);
    d.precise = true; /* so that nothing but the fault changes a sum */
    double value = simulated_kernels[p->s.c.op->index](&d, &p->s, at).value;
    return (attempt){value, d.trace};
}

static attempt with_fault(fault f, const probe *p, int64_t index, attempt honest)
{
    switch (f) {
    case LOST_LAST_TERM: return simulate((device){.loses = 1}, p, index);
    case LOST_MIDDLE_TERM: return simulate((device){.loses = 0.5}, p, index);
    case HALF_SUMS: return simulate((device){.halves = true}, p, index);
    case TF32_FACTORS: return simulate((device){.tf32 = true}, p, index);
    default: break;
    }
    double value = f == SCALED ? 1.01 * honest.value : 0;
    value = p->s.c.integer ? rint(value) : opc_to_f32(value);
    return (attempt){value, honest.trace + (value != honest.value)};
}

/* The simulated kernels work in f32, so an integer sum takes only the fault's effect from them. */
static double output_of(const probe *p, int64_t index, attempt honest, attempt tried)
{
    double value = tried.value;
    if (p->s.c.integer)
        value = fmax(fmin(p->element.value + rint(value - honest.value), INT32_MAX), INT32_MIN);
    device d = {0};
    device_start(&d, &p->s.c);
    return device_finish(&d, &p->s, value, index);
}

/* Sets of faults. */
typedef struct {
    unsigned pending;
    unsigned changed, moved; /* an operand or a sum; an output */
} hunt;

static opc_status try_output(probe *p, int64_t index, hunt *h)
{
    OPC_TRY(move_probe(p, index));
    attempt honest = simulate((device){0}, p, index);
    if (!passes(p, output_of(p, index, honest, honest)))
        return opc_fail("%s: the device fails output %lld without a fault", p->s.c.line,
                        (long long)index);
    for (fault f = 0; f < LARGEST_OFF; f++) {
        if (!(h->pending >> f & 1))
            continue;
        attempt tried = with_fault(f, p, index, honest);
        h->changed |= (unsigned)(tried.trace != honest.trace) << f;
        h->moved |= (unsigned)(tried.value != honest.value) << f;
        if (!passes(p, f == ALL_ZERO ? 0 : output_of(p, index, honest, tried)))
            h->pending &= ~(1u << f);
    }
    return OPC_OK;
}

static opc_status try_samples(const opc_case *c, int64_t samples, hunt *h)
{
    static probe p;
    if (!simulated_kernels[c->op->index] || c->terms > MAX_TERMS)
        return opc_fail("%s: the simulated device cannot run this case", c->line);
    opc_status status = open_probe(&p, c);
    for (int64_t i = 0; i < samples && h->pending && status == OPC_OK; i++)
        status = try_output(&p, sampled_index(c, i), h);
    close_probe(&p);
    return status;
}

/* Whether some source or weight has more bits than TF32. */
static bool has_long_factors(const opc_case *c)
{
    bool found = false;
    for (const opc_tensor *t = c->input; t < c->input + c->inputs; t++)
        if (t->role == OPC_SOURCE || t->role == OPC_WEIGHTS)
            found |= t->format || opc_size_of(t->type) == 4;
    return found;
}

static unsigned faults_to_try(const opc_case *c, outcome outcomes[FAULTS])
{
    unsigned faults = 0;
    for (fault f = 0; f < LARGEST_OFF; f++) {
        outcomes[f] = UNCHANGED;
        if ((f == HALF_SUMS && c->accumulate) ||
            (f == TF32_FACTORS && (c->precision || c->accumulate)))
            outcomes[f] = ALLOWED;
        else if (f != TF32_FACTORS || has_long_factors(c))
            faults |= 1u << f;
    }
    return faults;
}

opc_status try_faulty_sums(const opc_case *c, opc_twin_mode mode, outcome outcomes[FAULTS])
{
    static opc_case twins[OPC_MAX_TWINS];
    int count = opc_twins_of(c, mode, twins);
    hunt h = {.pending = faults_to_try(c, outcomes)};
    unsigned zero_terms = 0;
    for (int search = 0; search < 2; search++)
        for (int i = -1; i < count && h.pending; i++) {
            const opc_case *tried = i < 0 ? c : &twins[i];
            hunt before = h;
            h.changed = h.moved = 0;
            OPC_TRY(try_samples(
                tried, samples_within(c, search ? SEARCH_WORK : GLANCE_WORK, search ? 64 : 4), &h));
            if (tried->fill == OPC_EXACT)
                zero_terms = ~h.changed & (1u << LOST_LAST_TERM | 1u << LOST_MIDDLE_TERM);
            h.changed = before.changed | (i < 0 && count ? 0 : h.changed);
            h.moved = before.moved | (i < 0 && count ? 0 : h.moved);
            for (fault f = 0; f < LARGEST_OFF; f++)
                if ((before.pending & ~h.pending) >> f & 1)
                    outcomes[f] = i < 0 ? FAILS_CASE : FAILS_TWIN;
        }
    for (fault f = 0; f < LARGEST_OFF; f++)
        if ((h.pending & h.changed) >> f & 1)
            outcomes[f] = !(h.moved >> f & 1)   ? NO_EFFECT
                          : zero_terms >> f & 1 ? ZERO_TERM
                                                : ESCAPES;
    return OPC_OK;
}

static opc_status find_largest(probe *p, int64_t *largest)
{
    const opc_case *c = &p->s.c;
    opc_result *whole = NULL;
    if (opc_case_work(c) <= WHOLE_WORK)
        OPC_TRY(opc_compute(c, &p->s.inputs, &model, opc_best_tier(), &whole));
    int64_t samples = whole ? opc_elements(&c->dst.shape) : samples_within(c, GLANCE_WORK, 64);
    double most = -1;
    for (int64_t i = 0; i < samples; i++) {
        int64_t index = whole ? i : sampled_index(c, i);
        if (!whole)
            OPC_TRY(move_probe(p, index));
        double size = fabs(opc_load(OPC_F32, whole ? whole->expected : &p->answer, whole ? i : 0));
        if (size > most && isfinite(size)) {
            most = size;
            *largest = index;
        }
    }
    opc_result_free(whole);
    return move_probe(p, *largest);
}

static opc_status try_largest(const opc_case *c, bool *fails, bool *changes)
{
    static probe p;
    int64_t largest = 0;
    opc_status status = open_probe(&p, c);
    if (status == OPC_OK)
        status = find_largest(&p, &largest);
    double value = opc_decode(OPC_F32, p.answer.expected);
    *fails = status == OPC_OK && !passes(&p, 1.001 * value) && !passes(&p, 0.999 * value);
    *changes |= value != 0 && isfinite(value);
    close_probe(&p);
    return status;
}

opc_status try_largest_off(const opc_case *c, opc_twin_mode mode, outcome *result)
{
    static opc_case twins[OPC_MAX_TWINS];
    bool fails, changes = false;
    OPC_TRY(try_largest(c, &fails, &changes));
    *result = FAILS_CASE;
    for (int i = 0, count = fails ? 0 : opc_twins_of(c, mode, twins); i < count && !fails; i++) {
        OPC_TRY(try_largest(&twins[i], &fails, &changes));
        *result = FAILS_TWIN;
    }
    if (!fails)
        *result = changes ? ESCAPES : UNCHANGED;
    return OPC_OK;
}
