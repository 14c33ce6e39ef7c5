#include "ref/ops/slice/slice.h"

#define FIELD(name) OPC_PARAM(opc_slice_params, name)

bool opc_slice_spell_out(const opc_case *c, opc_numbers *list)
{
    for (; list->count < c->dst.shape.rank; list->count++)
        list->item[list->count] = list->item[0];
    return false;
}

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"dst", OPC_KEY_SHAPE, FIELD(dst), "The output's shape, of that rank", .fallback = NULL},
    {"start", OPC_KEY_NUMBERS, FIELD(start),
     "Where the first output is read, on each axis or on all; outside src lie zeros",
     .fallback = "0", .spell_out = opc_slice_spell_out},
    {"step", OPC_KEY_NUMBERS, FIELD(step), "How far on the next is read; below 0 it flips",
     .fallback = "1", .spell_out = opc_slice_spell_out},
    {0},
};

/* Also makes equal numbers one. */
static opc_status check_list(const char *name, opc_numbers *list, const opc_shape *src)
{
    if (list->count != 1 && list->count != src->rank)
        return opc_fail("%s has %d numbers, but needs one, or one for each axis of src=%s", name,
                        list->count, opc_shape_text(src).text);
    bool equal = true;
    for (int i = 0; i < list->count; i++) {
        double number = list->item[i];
        if (number != rint(number) || fabs(number) > OPC_MAX_STEP)
            return opc_fail("%s holds %.10g, which is not a whole number from -%d to %d", name,
                            number, OPC_MAX_STEP, OPC_MAX_STEP);
        equal &= number == list->item[0];
    }
    list->count = equal ? 1 : list->count;
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_slice_params *p = (opc_slice_params *)c->params;
    if (p->dst.rank != p->src.rank)
        return opc_fail("dst=%s must have the rank of src=%s", opc_shape_text(&p->dst).text,
                        opc_shape_text(&p->src).text);
    OPC_TRY(check_list("start", &p->start, &p->src));
    OPC_TRY(check_list("step", &p->step, &p->src));
    for (int axis = 0; axis < p->dst.rank; axis++) {
        double step = (double)opc_slice_number(&p->step, axis);
        if (fabs(step) * (double)p->dst.dim[axis] > (double)OPC_MAX_ELEMENTS)
            return opc_fail("step=%.0f on axis %d of dst=%s reaches past the limit of 2^48", step,
                            axis, opc_shape_text(&p->dst).text);
    }
    opc_add_source(c, "src", &p->src);
    c->dst.shape = p->dst;
    c->copies = true;
    return OPC_OK;
}

/* dst[o] = src[start + o * step], or 0 where that lies outside. */
static opc_element scalar(const opc_job *job, const int64_t *at)
{
    const opc_slice_params *p = opc_slice_of(job->c);
    int64_t from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < p->src.rank; axis++) {
        from[axis] = opc_slice_source(p, axis, at[axis]);
        if (from[axis] < 0 || from[axis] >= p->src.dim[axis])
            return opc_exactly(0);
    }
    return opc_input_element(job, 0, opc_dense_index(&p->src, from));
}

const opc_op opc_slice_op = {
    .index = OPC_OP_slice,
    .name = "slice",
    .summary = "Crops, strides, flips and pads with zeros (Slice and Pad)",
    .example = "slice src=2x6x9 dst=2x3x11 start=0,5,-1 step=1,-2,1",
    .keys = keys,
    .check = check,
    .scalar = scalar,
};
