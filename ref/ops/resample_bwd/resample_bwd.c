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
    return OPC_OK;
}

static opc_status prepare(opc_job *job)
{
    const opc_case *c = job->c;
    job->exact = c->integer;
    if (!c->integer && opc_resample_of(c)->mode == OPC_NEAREST) {
        opc_grid grid = opc_grid_of(&c->input[0], job->input[0]);
        job->exact = opc_sums_exactly(grid.quantum, (double)c->terms * grid.largest);
    }
    return opc_resample_make_taps(job, true);
}

const opc_op opc_resample_bwd_op = {
    .index = OPC_OP_resample_bwd,
    .name = "resample_bwd",
    .summary = "The transpose of resample: src is the gradient, dst has the forward input's shape",
    .example = "resample_bwd src=1x3x13x16 dst=1x3x8x8 mode=linear",
    .keys = opc_resample_keys,
    .check = check,
    .prepare = prepare,
    .scalar = opc_resample_blend,
};
