/* The transpose of resample: the same blend, with each axis's taps turned around. */
#include "ref/ops/resample/resample.h"

static opc_status check(opc_case *c)
{
    OPC_TRY(opc_resample_check_shapes(c));
    const opc_resample_params *p = opc_resample_of(c);
    /* An element at an edge gathers the taps from up to this long a stretch of coordinates. */
    int64_t stretch = p->mode == OPC_LINEAR ? 3 : 2;
    for (int axis = 2; axis < p->src.rank; axis++) {
        opc_coordinate s = opc_resample_coordinate(p->coords, p->dst.dim[axis], p->src.dim[axis]);
        int64_t all = (stretch - 1) * p->src.dim[axis];
        c->terms *= s.slope ? opc_min(all, opc_ceil_div(stretch * s.denominator, s.slope)) : all;
    }
    c->sums = true;
    /* An element of src is a term of at most two outputs along each axis. */
    int64_t each = opc_ceil_div(opc_plane(&p->src), opc_plane(&p->dst));
    c->work = opc_min(c->terms, each << (p->mode == OPC_LINEAR ? p->src.rank - 2 : 0));
    return OPC_OK;
}

/* The bound of a longer sum hides factors cut to TF32, unless all but a few terms are zero. */
#define SHORT_SUM 1024
#define FEW_TERMS 128

/*
 * In a long sum, fill=same_sign gathers each stretch of terms in its last one. Sums in f16 can be
 * exact only if fill=exact is as thin.
 */
static void shape_values(const opc_case *c, int input, void *dense)
{
    bool gathers = c->fill == OPC_SAME_SIGN,
         thins = gathers || (c->fill == OPC_EXACT && c->accumulate);
    if (input || !thins || c->terms <= SHORT_SUM || opc_is_integer(c->type))
        return;
    const opc_shape *src = &c->input[0].shape;
    int64_t plane = opc_plane(src), stretch = 1;
    while (stretch * (FEW_TERMS - 2) < plane)
        stretch *= 2;
    for (int64_t i = 0, count = opc_elements(src); i < count; i++) {
        int64_t left = plane - 1 - i % plane;
        bool kept = !left || (left + i / plane) % stretch == 0;
        double value = kept ? opc_load(c->type, dense, i) * (double)(gathers ? stretch : 1) : 0;
        opc_store(c->type, dense, i, fmin(value, opc_types[c->type].max));
    }
}

/* Adding a zero is exact. A device reads an element twice along an axis at most. */
static void count_terms(const opc_job *job, opc_tap_table *table)
{
    const opc_case *c = job->c;
    if (c->terms <= SHORT_SUM || opc_is_integer(c->type) || job->model.first_rules)
        return;
    const opc_shape *src = &c->input[0].shape;
    int64_t plane = opc_plane(src), most = 0;
    for (int64_t first = 0; first < opc_elements(src) && most <= FEW_TERMS; first += plane)
        most = opc_max(most, opc_census_of(c->type, job->input[0], first, plane).nonzero);
    if (most <= FEW_TERMS)
        table->most_terms = most << (src->rank - 2);
}

static opc_status prepare(opc_job *job)
{
    const opc_case *c = job->c;
    OPC_TRY(opc_resample_make_taps(job, true));
    opc_tap_table *table = job->state;
    count_terms(job, table);
    job->exact = c->integer;
    if (!c->integer && opc_resample_of(c)->mode == OPC_NEAREST) {
        opc_grid grid = opc_grid_of(&c->input[0], job->input[0]);
        opc_format sum = opc_sum_format(c, &job->model);
        double terms = (double)opc_min(c->terms, table->most_terms);
        job->exact = opc_format_holds(&sum, grid.quantum, terms * grid.largest);
    }
    return OPC_OK;
}

const opc_op opc_resample_bwd_op = {
    .index = OPC_OP_resample_bwd,
    .name = "resample_bwd",
    .summary = "The transpose of resample: src is the gradient, dst has the forward input's shape",
    .example = "resample_bwd src=1x3x13x16 dst=1x3x8x8 mode=linear",
    .keys = opc_resample_keys,
    .accumulates = true,
    .check = check,
    .shape_values = shape_values,
    .prepare = prepare,
    .scalar = opc_resample_blend,
};
