#include "ref/ops/norm/norm.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) OPC_PARAM(opc_norm_params, name)

static const char *const modes[] = {"layer", "rms", "group", NULL};
static const char *const affines[] = {"none", "scale", "both", NULL};
static const char *const variances[] = {"centred centered", "one_pass", NULL};

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"mode", OPC_KEY_CHOICE, FIELD(mode),
     "rms takes the mean as 0; group covers groups of channels", .fallback = "layer",
     .choices = modes, .always_shown = true},
    {"axis", OPC_KEY_INT, FIELD(axis), "A row is this axis and all after it; by default the last",
     .fallback = "auto", .max = OPC_MAX_RANK - 1, .names_axes = true, .derive = opc_last_axis},
    {"groups", OPC_KEY_INT, FIELD(groups), "For mode=group: how many the channels divide into",
     .fallback = "1", .min = 1, .max = INT32_MAX},
    {"eps", OPC_KEY_REAL, FIELD(eps), "Added to the variance", .fallback = "1e-05"},
    {"affine", OPC_KEY_CHOICE, FIELD(affine), "Adds the f32 input scale, or both scale and shift",
     .fallback = "none", .choices = affines},
    {"variance", OPC_KEY_CHOICE, FIELD(variance),
     "one_pass also allows the mean of squares less the squared mean", .fallback = "centred",
     .choices = variances},
    {0},
};

static opc_status check_groups(opc_norm_params *p)
{
    if (p->src.rank < 2)
        return opc_fail("mode=group needs src=%s to be N x C and any spatial sizes",
                        opc_shape_text(&p->src).text);
    if (p->axis != OPC_AUTO && p->axis != p->src.rank - 1)
        return opc_fail("axis=%d is for mode=layer and mode=rms; mode=group has groups",
                        (int)p->axis);
    if (p->src.dim[1] % p->groups)
        return opc_fail("%" PRId64 " channels do not divide into groups=%" PRId64, p->src.dim[1],
                        p->groups);
    p->axis = OPC_AUTO;
    p->row.dim[0] = 1;
    p->row.dim[1] /= p->groups;
    p->spread = (opc_shape){p->src.rank - 1, {p->src.dim[1], 1, 1, 1, 1}};
    return OPC_OK;
}

static opc_status check_layers(opc_norm_params *p)
{
    if (p->groups != 1)
        return opc_fail("groups=%" PRId64 " needs mode=group", p->groups);
    int first;
    OPC_TRY(opc_check_axis(&p->src, &p->axis, &first));
    p->spread.rank = 0;
    for (int axis = 0; axis < p->src.rank; axis++)
        if (axis < first)
            p->row.dim[axis] = 1;
        else
            p->spread.dim[p->spread.rank++] = p->src.dim[axis];
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_norm_params *p = (opc_norm_params *)c->params;
    if (p->eps < 0)
        return opc_fail("eps=%g must not be negative", p->eps);
    p->eps = opc_to_f32(p->eps);
    p->row = p->src;
    OPC_TRY(p->mode == OPC_NORM_GROUP ? check_groups(p) : check_layers(p));
    if (p->mode == OPC_NORM_RMS)
        p->variance = OPC_NORM_CENTRED;
    opc_shape affine = p->mode == OPC_NORM_GROUP ? (opc_shape){1, {p->src.dim[1]}} : p->spread;
    opc_add_source(c, "src", &p->src);
    if (p->affine >= OPC_AFFINE_SCALE)
        opc_add_input(c, "scale", OPC_F32, &affine, OPC_WEIGHTS);
    if (p->affine == OPC_AFFINE_BOTH)
        opc_add_input(c, "shift", OPC_F32, &affine, OPC_BIAS);
    c->dst.shape = p->src;
    c->terms = c->row.length = opc_elements(&p->row);
    c->work = 4;
    c->sums = true;
    c->sparse.input = -1; /* its rows are thinned in fill.c */
    return OPC_OK;
}

static opc_status prepare(opc_job *job)
{
    opc_grid *grid = job->state = malloc(sizeof *grid);
    if (!grid)
        return opc_no_memory();
    *grid = opc_grid_of(job->c->input, job->input[OPC_NORM_SRC]);
    job->exact = false;
    return OPC_OK;
}

const opc_op opc_norm_op = {
    .index = OPC_OP_norm,
    .name = "norm",
    .summary = "Layer, RMS and group normalisation",
    .example = "norm src=2x5x96 mode=layer affine=both",
    .keys = keys,
    .refused_types = OPC_INTEGER_TYPES,
    .accumulates = true,
    .check = check,
    .shape_values = opc_norm_shape_values,
    .prepare = prepare,
    .scalar_row = opc_norm_row,
};
