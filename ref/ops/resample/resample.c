#include "ref/ops/resample/resample.h"

static const char *const modes[] = {"nearest", "linear", NULL};
static const char *const coords[] = {"half_pixel", "align_corners", "asymmetric", NULL};
static const char *const nearests[] = {"round_up", "round_down", "floor", "ceil", NULL};

#define FIELD(name) OPC_PARAM(opc_resample_params, name)

const opc_key opc_resample_keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "N x C x 1 to 3 spatial sizes", .fallback = NULL},
    {"dst", OPC_KEY_SHAPE, FIELD(dst), "The same N and C, and any spatial sizes", .fallback = NULL},
    {"mode", OPC_KEY_CHOICE, FIELD(mode), "Read one element, or blend two on each axis",
     .fallback = "nearest", .choices = modes, .always_shown = true},
    {"coords", OPC_KEY_CHOICE, FIELD(coords), "Where in the forward input an output lies",
     .fallback = "half_pixel", .choices = coords},
    {"nearest", OPC_KEY_CHOICE, FIELD(nearest), "How mode=nearest rounds that coordinate",
     .fallback = "round_up", .choices = nearests},
    {0},
};

opc_status opc_resample_check_shapes(opc_case *c)
{
    opc_resample_params *p = (opc_resample_params *)c->params;
    opc_shape_string src = opc_shape_text(&p->src), dst = opc_shape_text(&p->dst);
    if (p->src.rank < 3 || p->src.rank > 5)
        return opc_fail("src=%s must be N x C and 1 to 3 spatial sizes", src.text);
    if (p->dst.rank != p->src.rank || p->dst.dim[0] != p->src.dim[0] ||
        p->dst.dim[1] != p->src.dim[1])
        return opc_fail("dst=%s must have the rank, N and C of src=%s", dst.text, src.text);
    for (int axis = 2; axis < p->src.rank; axis++)
        if (opc_max(p->src.dim[axis], p->dst.dim[axis]) > OPC_MAX_RESAMPLED)
            return opc_fail("src=%s or dst=%s has a spatial size past the limit of 2^30", src.text,
                            dst.text);
    if (p->mode == OPC_LINEAR) {
        p->nearest = OPC_ROUND_UP;
        c->integer = false;
    }
    opc_add_source(c, "src", &p->src);
    c->dst.shape = p->dst;
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    OPC_TRY(opc_resample_check_shapes(c));
    c->copies = opc_resample_of(c)->mode == OPC_NEAREST;
    c->terms = c->copies ? 1 : 1 << (c->dst.shape.rank - 2);
    return c->copies ? opc_refuse_accumulate(c, "mode=nearest") : OPC_OK;
}

static opc_status prepare(opc_job *job)
{
    job->exact = job->c->copies;
    return job->exact ? OPC_OK : opc_resample_make_taps(job, false);
}

const opc_op opc_resample_op = {
    .index = OPC_OP_resample,
    .name = "resample",
    .summary = "Resizes the spatial axes, by nearest or linear interpolation",
    .example = "resample src=1x3x8x8 dst=1x3x13x16 mode=linear",
    .keys = opc_resample_keys,
    .accumulates = true,
    .check = check,
    .prepare = prepare,
    .scalar = opc_resample_scalar,
};
