/*
 * dst[n, c, o] = the maximum or the mean, over the taps t, of
 *     src[n, c, o * stride + t * dilation - pad]
 * A padded tap is left out, but counts in a mean's divisor with count_pad=1.
 */
#include "ref/ops/pool/pool.h"

static opc_element mean(const opc_job *job, const int64_t *at)
{
    const opc_case *c = job->c;
    const opc_pool_bound *bound = job->state;
    double sum = 0, total = 0, lost = 0, count = 0;
    for (int64_t tap = 0; tap < c->terms; tap++) {
        int64_t index = opc_conv_source_index(c, at, tap);
        double x = index < 0 ? 0 : opc_load(c->type, job->input[0], index);
        count += index >= 0 || opc_pool_of(c)->count_pad;
        sum += x;
        total += isfinite(x) ? fabs(x) : 0;
        lost += fabs(x) < opc_storage_flush(job, c->type) ? fabs(x) : 0;
    }
    /* In no order does a partial sum pass that of all the terms of one sign. */
    double net = fmin(fabs(sum), total), partial = (total + net) / 2;
    double error = partial * bound->mean.gamma + (bound->exact_sum ? net : total) * bound->scaling;
    /* The sum may overflow, although the mean would not. */
    if (!(total + error < bound->mean.max))
        return (opc_element){sum / count, OPC_OPEN};
    error = error / count + bound->mean.underflow + lost / count;
    return (opc_element){sum / count, {sum / count - error, sum / count + error}};
}

opc_element opc_pool_maximum(const opc_job *job, const opc_pool_window *window)
{
    const opc_case *c = job->c;
    const opc_pool_bound *bound = job->state;
    opc_element e = opc_exactly(window->has_number ? window->largest : NAN);
    e.range = opc_flushed_below(e.range, opc_storage_flush(job, c->type));
    /* A device that compares subnormals as zeros may pass on any of them. */
    if (bound && bound->flushes && fabs(e.value) < FLT_MIN)
        e.range = (opc_range){-FLT_MIN, fmax(e.value, 0)};
    if (window->has_signalling_nan || (!window->has_number && c->nan != OPC_NAN_PROPAGATE) ||
        (job->model.finite_only && (window->has_nan || window->has_infinity)))
        e.range = OPC_OPEN;
    return window->has_nan ? opc_met_nan(c, e) : e;
}

static opc_element maximum(const opc_job *job, const int64_t *at)
{
    opc_type type = job->c->type;
    opc_pool_window window = {.largest = -INFINITY};
    for (int64_t tap = 0; tap < job->c->terms; tap++) {
        int64_t index = opc_conv_source_index(job->c, at, tap);
        if (index < 0)
            continue;
        uint32_t bits = opc_load_bits(type, job->input[0], index);
        double x = opc_decode(type, bits);
        if (x > window.largest)
            window.largest = x;
        window.has_number |= !isnan(x);
        window.has_nan |= isnan(x) != 0;
        window.has_signalling_nan |= isnan(x) && opc_is_signalling(type, bits);
        window.has_infinity |= isinf(x) != 0;
    }
    return opc_pool_maximum(job, &window);
}

opc_element opc_pool_scalar(const opc_job *job, const int64_t *at)
{
    return opc_pool_of(job->c)->mode == OPC_POOL_MEAN ? mean(job, at) : maximum(job, at);
}
