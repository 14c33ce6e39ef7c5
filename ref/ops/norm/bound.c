/* How far a device's mean and variance may be off. docs/ops/norm.md derives this. */
#include "ref/ops/norm/norm.h"

typedef struct {
    double mean, variance;
} errors;

/* A row's true statistics, and how its additions may round. */
typedef struct {
    const opc_job *job;
    const opc_moments *row;
    double n, variance, mean_square;
    double flush; /* how far loading may move an element */
} facts;

/* A sum over n, whose terms' magnitudes have the mean `size`. */
static double mean_error(const facts *f, double size, double terms, double quantum)
{
    const opc_model *model = &f->job->model;
    opc_format sums = opc_sum_format(f->job->c, model);
    /* A term may also be a rounded difference, squared. */
    double others = opc_division_roundings(model) + 4;
    if (opc_format_holds(&sums, quantum, size * f->n))
        return size * (opc_adding_error(&sums, terms, true) + 2 * opc_gamma(others, model)) +
               2 * (terms + others) * opc_underflow(model);
    return size * opc_gamma_of(terms + others, sums.unit) + 2 * (terms + others) * sums.underflow;
}

/* Elements that each move by at most `by`, or by that in the mean square. */
static double variance_moved(const facts *f, double by)
{
    return 2 * sqrt(f->variance) * by + by * by;
}

/* The sum of the elements, and then that of their squares: about their mean, or about zero. */
static errors by_sums(const facts *f)
{
    const opc_norm_params *p = opc_norm_of(f->job->c);
    const opc_moments *row = f->row;
    double quantum = ((const opc_grid *)f->job->state)->quantum;
    /* Squares lie on a grid only if no mean is taken off. */
    double square_quantum = row->mean == 0 && quantum > f->flush ? quantum * quantum : 0;
    double plain = mean_error(f, f->mean_square, row->nonzero, square_quantum);
    if (p->mode == OPC_NORM_RMS)
        return (errors){0, plain};
    double mean = mean_error(f, row->total / f->n, row->nonzero, quantum > f->flush ? quantum : 0);
    double centred = mean * mean + mean_error(f, f->variance + mean * mean, f->n, 0);
    /* 0 / n may be a hair off, and a device that truncates then leaves the grid by a whole step. */
    if (square_quantum > 0 && plain < centred &&
        !(f->job->model.truncates && f->job->c->accumulate))
        centred = plain + mean * mean;
    if (p->variance == OPC_NORM_CENTRED)
        return (errors){mean, centred};
    double squared = fabs(row->mean) + mean;
    squared *= squared;
    double rounding = 3 * opc_sum_format(f->job->c, &f->job->model).unit * squared;
    return (errors){mean, fmax(centred, plain + squared - row->mean * row->mean + rounding)};
}

/* Welford's updates and Chan's merges, in f32. The variance feels the running mean's error. */
static errors by_updates(const facts *f)
{
    const opc_model *model = &f->job->model;
    double levels = ilogb(f->n) + 4, underflow = 4 * f->n * opc_underflow(model);
    double mean = opc_gamma(f->n, model) * f->row->total / f->n +
                  opc_gamma(2 * levels * levels, model) * sqrt(f->mean_square) + underflow;
    double moved = variance_moved(f, mean);
    double adding = opc_gamma(f->n + 2 * levels + 2 * opc_division_roundings(model), model);
    return (errors){mean, moved + adding * (f->variance + moved) + underflow};
}

static errors errors_of(const facts *f)
{
    errors e = by_sums(f);
    if (opc_norm_of(f->job->c)->mode != OPC_NORM_RMS) {
        errors other = by_updates(f);
        e = (errors){fmax(e.mean, other.mean), fmax(e.variance, other.variance)};
    }
    return (errors){e.mean + 3 * f->flush, e.variance + 2 * variance_moved(f, f->flush)};
}

opc_norm_bound opc_norm_bound_of(const opc_job *job, const opc_moments *row)
{
    const opc_norm_params *p = opc_norm_of(job->c);
    const opc_model *model = &job->model;
    facts f = {job, row, (double)job->c->terms, .flush = opc_load_error(job, job->c->type)};
    f.variance = row->squares / f.n;
    f.mean_square = f.variance + row->mean * row->mean;
    errors e = errors_of(&f);

    double divisor = f.variance + p->eps, lowest = divisor - e.variance;
    if (p->variance == OPC_NORM_CENTRED) /* its squares are never negative */
        lowest = fmax(lowest, p->eps * (1 - 0x1p-20));
    lowest -= 2 * opc_underflow(model);
    /* A root, a reciprocal, a division, and the roundings from the difference to the shift. */
    double rest = opc_relative_error(OPC_SQRT, model) +
                  opc_gamma(2 * opc_division_roundings(model) + 4, model);
    opc_norm_bound b = {.reciprocal = 1 / sqrt(divisor), .of_shift = opc_gamma(3, model)};
    double most = (1 + 2 * rest) / sqrt(lowest), least = (1 - rest) / sqrt(divisor + e.variance);
    b.relative = fmax(most / b.reciprocal - 1, 1 - least / b.reciprocal);
    /* A kernel may multiply x and the mean apart, and subtract then. */
    b.absolute = most * (e.mean + opc_gamma(8, model) * fabs(row->mean)) + opc_underflow(model);
    double largest = sqrt(f.n * f.mean_square);
    b.floor = 4 * opc_underflow(model) * (1 + most) * (1 + largest);
    b.reach = 4 * (1 + most) * (1 + largest);

    double squares = f.n * ((p->variance ? f.mean_square : f.variance) + e.variance);
    bool fits = squares + row->total < opc_sum_format(job->c, model).max &&
                f.n * f.n * f.mean_square + p->eps < FLT_MAX / 16;
    if (!fits || !(lowest > 0) || !isfinite(b.absolute))
        b.reach = NAN;
    b.must_be_nan = isnan(row->total) && !model->finite_only;
    return b;
}
