/* dst[n, c, z, y, x] = sum over each axis's taps of their weights times src, x innermost. */
#include "ref/ops/resample/resample.h"

/*
 * The sums over `axis` and those after it. `offset` is src's dense position up to that axis. If
 * `below` is not zero, only elements of a smaller magnitude count.
 */
static opc_blend blend_from(const opc_job *job, const int64_t *size, const int64_t *position,
                            int axis, int64_t offset, double below)
{
    const opc_tap_table *table = job->state;
    if (axis == 3) {
        double x = opc_load(job->c->type, job->input[0], offset);
        if (below && !(fabs(x) < below))
            x = 0;
        double magnitude = opc_resample_magnitude(x, table);
        return (opc_blend){x, magnitude, magnitude};
    }
    opc_blend blend = {0};
    opc_taps taps;
    opc_taps_start(&taps, table, axis, position[axis]);
    for (const opc_tap *tap; (tap = opc_taps_next(&taps));) {
        opc_blend inner =
            blend_from(job, size, position, axis + 1, offset * size[axis] + tap->index, below);
        if (tap->weight > 0)
            blend.sum += tap->weight * inner.sum;
        blend.total += tap->weight * inner.total;
        blend.most += tap->most * inner.most;
        /* Wrapping as it goes keeps an integer sum exact in f64, however long it is. */
        if (job->c->integer)
            blend.sum = (int32_t)(uint32_t)(int64_t)blend.sum;
    }
    return blend;
}

static opc_range range_of(const opc_job *job, opc_blend blend, int64_t terms)
{
    bool copied =
        terms == 1 && blend.most == blend.total && !job->model.flushes && !job->c->accumulate;
    if (job->exact || copied || blend.most == 0)
        return (opc_range){blend.sum, blend.sum};
    opc_sum_bound bound = opc_resample_bound(job, terms);
    double error = (blend.most - blend.total) + blend.most * bound.gamma + bound.underflow;
    return blend.total + error < bound.max ? (opc_range){blend.sum - error, blend.sum + error}
                                           : OPC_OPEN;
}

opc_element opc_resample_blend(const opc_job *job, const int64_t *at)
{
    const opc_shape *src = &opc_resample_of(job->c)->src;
    const opc_tap_table *table = job->state;
    int64_t size[3], position[3] = {0}, terms = 1;
    opc_spatial_sizes(src, size);
    for (int axis = 2; axis < src->rank; axis++)
        position[axis + 3 - src->rank] = at[axis];
    if (!opc_has_taps(table, position, 3))
        return opc_exactly(0);
    for (int axis = 0; axis < 3; axis++)
        terms *= opc_taps_count(table, axis, position[axis]);

    int64_t plane = at[0] * src->dim[1] + at[1];
    opc_blend blend = blend_from(job, size, position, 0, plane, 0);
    double normal = opc_storage_flush(job, job->c->type);
    double lost = normal ? blend_from(job, size, position, 0, plane, normal).most : 0;
    return (opc_element){blend.sum, opc_with_loss(range_of(job, blend, terms), lost)};
}

opc_element opc_resample_scalar(const opc_job *job, const int64_t *at)
{
    const opc_resample_params *p = opc_resample_of(job->c);
    if (p->mode == OPC_LINEAR)
        return opc_resample_blend(job, at);
    int64_t from[OPC_MAX_RANK] = {at[0], at[1]};
    for (int axis = 2; axis < p->src.rank; axis++)
        from[axis] = opc_resample_nearest(p, p->src.dim[axis], p->dst.dim[axis], at[axis]);
    return opc_input_element(job, 0, opc_dense_index(&p->src, from));
}
