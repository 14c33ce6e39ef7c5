#include "ref/ops/gather/gather.h"

#include <inttypes.h>

#include "ref/core/random.h"

#define FIELD(name) OPC_PARAM(opc_gather_params, name)

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"indices", OPC_KEY_SHAPE, FIELD(indices),
     "The shape of the s32 indices, which takes the axis's place", .fallback = NULL},
    {"axis", OPC_KEY_INT, FIELD(axis), "The axis of src that they index, from 0", .fallback = "0",
     .max = OPC_MAX_RANK - 1, .names_axes = true},
    {0},
};

static opc_status check(opc_case *c)
{
    const opc_gather_params *p = opc_gather_of(c);
    int rank = p->src.rank - 1 + p->indices.rank;
    if (p->axis >= p->src.rank)
        return opc_fail("axis=%d, but src=%s has axes 0 to %d", (int)p->axis,
                        opc_shape_text(&p->src).text, p->src.rank - 1);
    if (rank > OPC_MAX_RANK)
        return opc_fail("src=%s and indices=%s give an output of rank %d, past the limit of %d",
                        opc_shape_text(&p->src).text, opc_shape_text(&p->indices).text, rank,
                        OPC_MAX_RANK);
    if (p->src.dim[p->axis] > INT32_MAX)
        return opc_fail("axis=%d of src=%s is longer than s32 indices can reach", (int)p->axis,
                        opc_shape_text(&p->src).text);
    opc_add_source(c, "src", &p->src);
    opc_add_input(c, "indices", OPC_S32, &p->indices, OPC_INDICES);
    c->dst.shape.rank = rank;
    for (int axis = 0; axis < p->src.rank; axis++)
        if (axis != p->axis)
            c->dst.shape.dim[opc_gather_kept_axis(p, axis)] = p->src.dim[axis];
    for (int axis = 0; axis < p->indices.rank; axis++)
        c->dst.shape.dim[p->axis + axis] = p->indices.dim[axis];
    c->copies = true;
    return OPC_OK;
}

static opc_status check_values(const opc_case *c, int input, const void *dense)
{
    const opc_gather_params *p = opc_gather_of(c);
    int64_t count = input == OPC_GATHER_INDICES ? opc_elements(&p->indices) : 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t index = (int32_t)opc_load_bits(OPC_S32, dense, i);
        if (index < 0 || index >= p->src.dim[p->axis])
            return opc_fail("gather: element %" PRId64 " of indices is %" PRId32
                            ", but axis=%d of src=%s has positions 0 to %" PRId64,
                            i, index, (int)p->axis, opc_shape_text(&p->src).text,
                            p->src.dim[p->axis] - 1);
    }
    return OPC_OK;
}

/* Under every fill the indices are random, and one in eight is the first or the last position. */
static void shape_values(const opc_case *c, int input, void *dense)
{
    const opc_gather_params *p = opc_gather_of(c);
    int64_t count = input == OPC_GATHER_INDICES ? opc_elements(&p->indices) : 0;
    int64_t size = p->src.dim[p->axis];
    for (int64_t i = 0; i < count; i++) {
        uint64_t random = opc_random(c->seed, (uint64_t)c->input[input].stream, (uint64_t)i).v[0];
        int64_t end = opc_take(&random, 16);
        ((int32_t *)dense)[i] = (int32_t)(end < 2 ? end * (size - 1) : opc_take(&random, size));
    }
}

/* dst[i, j, k] = src[i, indices[j], k], where i is the axes before `axis` and k those after it. */
static opc_element scalar(const opc_job *job, const int64_t *at)
{
    const opc_gather_params *p = opc_gather_of(job->c);
    int64_t j = opc_dense_index(&p->indices, at + p->axis), from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < p->src.rank; axis++)
        from[axis] = axis == p->axis ? (int64_t)opc_load(OPC_S32, job->input[OPC_GATHER_INDICES], j)
                                     : at[opc_gather_kept_axis(p, axis)];
    return opc_input_element(job, OPC_GATHER_SRC, opc_dense_index(&p->src, from));
}

const opc_op opc_gather_op = {
    .index = OPC_OP_gather,
    .name = "gather",
    .summary = "Picks positions of an axis by index, as an embedding table does",
    .example = "gather src=50x8 indices=2x5",
    .keys = keys,
    .check = check,
    .check_values = check_values,
    .shape_values = shape_values,
    .scalar = scalar,
};
