/* slice's generator and classes. */
#include <stdlib.h>

#include "conformance/cases/draft.h"
#include "ref/ops/slice/slice.h"

static opc_slice_params *params(opc_draft *d)
{
    return (opc_slice_params *)d->c.params;
}

/* src extends `before` and `after` past what the outputs span. Less than 0 makes them padding. */
static void set_axis(opc_draft *d, int axis, int64_t step, int64_t before, int64_t after)
{
    opc_slice_params *p = params(d);
    opc_slice_spell_out(&d->c, &p->start);
    opc_slice_spell_out(&d->c, &p->step);
    int64_t span = (p->dst.dim[axis] - 1) * llabs(step);
    p->src.dim[axis] = opc_max(before + span + 1 + after, 1);
    p->start.item[axis] = (double)(step < 0 ? before + span : before);
    p->step.item[axis] = (double)step;
}

/* A third of the axes are not taken whole. Only a long one pads, or most outputs would be zero. */
static void resize(opc_draft *d, const opc_shape *dst)
{
    *params(d) = (opc_slice_params){*dst, *dst, {1, {0}}, {1, {1}}};
    for (int axis = 0; axis < dst->rank; axis++) {
        if (!opc_one_in(d, opc_min(dst->rank, 3)))
            continue;
        int64_t step = OPC_PICK(d, 1, 1, 1, 2, 3, -1, -2), least = -opc_min(dst->dim[axis] / 4, 2);
        int64_t before = opc_draw(d, least, 3);
        set_axis(d, axis, step, before, opc_draw(d, least, 3));
    }
}

/* Whether the condition holds along some axis that has several outputs. */
#define ALONG_SOME_AXIS(name, condition)               \
    static bool name(const opc_case *c)                \
    {                                                  \
        const opc_slice_params *p = opc_slice_of(c);   \
        for (int axis = 0; axis < p->dst.rank; axis++) \
            if (p->dst.dim[axis] > 1 && (condition))   \
                return true;                           \
        return false;                                  \
    }
#define STEP opc_slice_number(&p->step, axis)

ALONG_SOME_AXIS(has_offset, STEP == 1 && opc_slice_number(&p->start, axis) % 4 > 0)
ALONG_SOME_AXIS(strides, STEP > 1)
ALONG_SOME_AXIS(flips, STEP < 0)
ALONG_SOME_AXIS(repeats, STEP == 0)
ALONG_SOME_AXIS(pads, opc_slice_pads(p, axis))
ALONG_SOME_AXIS(pads_off_step, llabs(STEP) > 1 && opc_slice_pads(p, axis))

/* Kernels vectorise the last axis or the channels, so those are chosen most often. */
static void steer_axis(opc_draft *d, int64_t step, int64_t least, int64_t most)
{
    opc_shape *dst = &params(d)->dst;
    int64_t any = opc_draw(d, 0, dst->rank - 1);
    int axis = (int)OPC_PICK(d, any, dst->rank - 1, dst->rank > 1);
    d->c.dst.shape.dim[axis] = dst->dim[axis] = opc_draw(d, 7, 19);
    int64_t before = opc_draw(d, least, most);
    set_axis(d, axis, step, before, opc_draw(d, least, most));
}

static void to_offset(opc_draft *d)
{
    steer_axis(d, 1, 1, 3);
}

static void to_stride(opc_draft *d)
{
    steer_axis(d, opc_draw(d, 2, 4), 0, 2);
}

static void to_flip(opc_draft *d)
{
    steer_axis(d, OPC_PICK(d, -1, -1, -2), 0, 1);
}

static void to_repeat(opc_draft *d)
{
    steer_axis(d, 0, 0, 2);
}

static void to_pad(opc_draft *d)
{
    steer_axis(d, 1, -3, -1);
}

static void to_pad_off_step(opc_draft *d)
{
    steer_axis(d, OPC_PICK(d, 2, 3, -2, -3), -5, -1);
}

static bool reaches_far(const opc_case *c)
{
    const opc_slice_params *p = opc_slice_of(c);
    int last = p->dst.rank - 1;
    return llabs(opc_slice_source(p, last, p->dst.dim[last] - 1)) >= INT64_C(1) << 32;
}

/* In 32 bits, four of these steps would come back to where they started. */
static void list_far_steps(opc_draft *d)
{
    opc_emit(d, "src=5x3 dst=5x6 start=0,1 step=1,1073741824");
    opc_emit(d, "src=2x3x4 dst=2x3x5 start=0,0,2 step=1,1,-2147483647 type=s8");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=3x27001x27001 dst=3x40x33 start=2,26970,27000 step=-1,1,-800 type=u8");
}

static const opc_edge_class classes[] = {
    {"offset", "A crop that starts between two vectors", OPC_SMOKE, has_offset, .steer = to_offset},
    {"strided", "A step that skips elements", OPC_SMOKE, strides, .steer = to_stride},
    {"flipped", "A step below zero", OPC_SMOKE, flips, .steer = to_flip},
    {"repeated", "A step of zero", OPC_SMOKE, repeats, .steer = to_repeat},
    {"padded", "Outputs that lie outside the source, and must be +0", OPC_SMOKE, pads,
     .steer = to_pad},
    {"padded_strided", "Padding on an axis whose step skips elements", OPC_SMOKE, pads_off_step,
     .steer = to_pad_off_step},
    {"far_steps", "Coordinates past 32 bits, in a small tensor", OPC_STANDARD, reaches_far,
     .list = list_far_steps},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_slice_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
};
