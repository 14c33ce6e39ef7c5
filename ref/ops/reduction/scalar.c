/* Each output is the sum, mean, product, minimum or maximum of a row, or the first index of one. */
#include "ref/ops/reduction/reduction.h"

static uint32_t bits_at(const opc_job *job, int64_t row, int64_t i)
{
    return opc_load_bits(job->c->type, job->input[0],
                         opc_row_index(&opc_reduction_of(job->c)->rows, row, i));
}

static double element(const opc_job *job, int64_t row, int64_t i)
{
    return opc_decode(job->c->type, bits_at(job, row, i));
}

/* Integers wrap in s32. */
static opc_element wrapped(const opc_job *job, int64_t row, bool product)
{
    uint32_t result = product;
    for (int64_t i = 0; i < job->c->terms; i++) {
        uint32_t x = (uint32_t)(int32_t)element(job, row, i);
        result = product ? result * x : result + x;
    }
    return opc_exactly((int32_t)result);
}

static opc_element summed(const opc_job *job, int64_t row)
{
    opc_lanes sum = {{0}}, total = {{0}};
    double terms = 0, lost = 0;
    bool finite = true;
    for (int64_t i = 0; i < job->c->terms; i++) {
        double x = element(job, row, i);
        opc_lanes_add(&sum, i, x);
        opc_lanes_add(&total, i, isfinite(x) ? fabs(x) : 0);
        terms += x != 0;
        finite &= isfinite(x) != 0;
        lost += fabs(x) < opc_storage_flush(job, job->c->type) ? fabs(x) : 0;
    }
    opc_element e =
        opc_reduction_sum(job, &(opc_row_terms){opc_lanes_sum(&sum), opc_lanes_sum(&total), terms});
    bool mean = opc_reduction_of(job->c)->mode == OPC_REDUCTION_MEAN;
    e.range = opc_with_loss(e.range, 2 * lost / (mean ? (double)job->c->terms : 1));
    return finite || !job->model.finite_only ? e : (opc_element){e.value, OPC_OPEN};
}

static opc_element multiplied(const opc_job *job, int64_t row)
{
    opc_lanes product = opc_lanes_of(1), growth = opc_lanes_of(1);
    double terms = 0;
    bool may_vanish = false;
    for (int64_t i = 0; i < job->c->terms; i++) {
        double x = element(job, row, i);
        product.lane[i % OPC_ROW_LANES] *= x;
        growth.lane[i % OPC_ROW_LANES] *= fmax(fabs(x), 1);
        terms += fabs(x) != 1;
        may_vanish |= fabs(x) < opc_storage_flush(job, job->c->type);
    }
    opc_element e = opc_reduction_product(
        job, &(opc_row_terms){opc_lanes_product(&product), opc_lanes_product(&growth), terms});
    if (may_vanish && !isnan(e.range.lo))
        e.range = opc_hull(e.range, (opc_range){0, 0});
    return e;
}

/* What a row holds, with its signs changed if the least element is wanted. */
typedef struct {
    double largest;
    int64_t first, first_nan; /* or -1 */
    bool unknown;             /* it has a value that the device need not know */
    bool flushes;             /* it has a value that the device may take for zero */
} selection;

static selection survey(const opc_job *job, int64_t row, double sign)
{
    opc_type type = job->c->type;
    selection s = {NAN, -1, -1, false, false};
    for (int64_t i = 0; i < job->c->terms; i++) {
        double x = sign * element(job, row, i);
        if (isnan(x) && s.first_nan < 0)
            s.first_nan = i;
        if (!isnan(x) && (s.first < 0 || x > s.largest)) {
            s.largest = x;
            s.first = i;
        }
        s.unknown |= job->model.finite_only
                         ? !isfinite(x)
                         : isnan(x) && opc_is_signalling(type, bits_at(job, row, i));
        s.flushes |= x != 0 && fabs(x) < opc_load_error(job, type);
    }
    return s;
}

static opc_element selected(const opc_job *job, int64_t row)
{
    const opc_case *c = job->c;
    opc_reduction_mode mode = opc_reduction_of(c)->mode;
    double sign = opc_reduction_takes_least(mode) ? -1 : 1, tiny = opc_load_error(job, c->type);
    selection s = survey(job, row, sign);
    bool open = s.unknown || (s.first < 0 && c->nan != OPC_NAN_PROPAGATE);
    /* A device that compares tiny values as zeros may pass on any of them. */
    bool blurred = s.flushes && fabs(s.largest) < tiny;
    if (!opc_reduction_gives_index(mode)) {
        opc_element e = opc_exactly(sign * s.largest + 0.0);
        e.range = open ? OPC_OPEN : blurred ? (opc_range){-tiny, tiny} : e.range;
        return s.first_nan < 0 ? e : opc_met_nan(c, e);
    }
    bool nan_wins = s.first_nan >= 0 && (c->nan != OPC_NAN_IGNORE || s.first < 0);
    opc_element e = opc_exactly((double)(nan_wins ? s.first_nan : s.first));
    if (c->nan == OPC_NAN_EITHER)
        e.range = opc_hull(e.range, opc_exactly((double)s.first).range);
    return open || blurred ? (opc_element){e.value, OPC_OPEN} : e;
}

opc_element opc_reduction_row(const opc_job *job, int64_t row)
{
    opc_reduction_mode mode = opc_reduction_of(job->c)->mode;
    if (opc_reduction_selects(mode))
        return selected(job, row);
    if (job->c->integer)
        return wrapped(job, row, mode == OPC_REDUCTION_PROD);
    return mode == OPC_REDUCTION_PROD ? multiplied(job, row) : summed(job, row);
}
