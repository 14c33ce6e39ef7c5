#include "ref/ops/eltwise/eltwise.h"

#include <stdio.h>
#include <stdlib.h>

const char *const opc_eltwise_modes[OPC_MODES + 1] = {
    "sum", "sub", "prod", "div", "min", "max", "mod", "pow", "squared_diff",
    "eq",  "ne",  "lt",   "le",  "gt",  "ge",  "and", "or",  "xor",
};

static const char *const formulas[OPC_MODES] = {
    [OPC_MODE_SUM] = "x + t",
    [OPC_MODE_SUB] = "x - t",
    [OPC_MODE_PROD] = "x * t",
    [OPC_MODE_DIV] = "x / t",
    [OPC_MODE_MIN] = "min(x, t)",
    [OPC_MODE_MAX] = "max(x, t)",
    [OPC_MODE_MOD] = "fmod(x, t)",
    [OPC_MODE_POW] = "pow(x, t)",
    [OPC_MODE_SQUARED_DIFF] = "sqr(x - t)",
    [OPC_MODE_EQ] = "eq(x, t)",
    [OPC_MODE_NE] = "ne(x, t)",
    [OPC_MODE_LT] = "lt(x, t)",
    [OPC_MODE_LE] = "le(x, t)",
    [OPC_MODE_GT] = "gt(x, t)",
    [OPC_MODE_GE] = "ge(x, t)",
    [OPC_MODE_AND] = "min(ne(x, 0), ne(t, 0))",
    [OPC_MODE_OR] = "max(ne(x, 0), ne(t, 0))",
    [OPC_MODE_XOR] = "ne(ne(x, 0), ne(t, 0))",
};

#define FIELD(name) OPC_PARAM(opc_eltwise_params, name)

static bool spell_out_coeffs(const opc_case *c, opc_numbers *coeffs)
{
    const opc_eltwise_params *p = opc_eltwise_of(c);
    while (p->mode == OPC_MODE_SUM && coeffs->count < p->src.count)
        coeffs->item[coeffs->count++] = 1;
    return !c->integer;
}

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPES, FIELD(src), "2 to 8 shapes, broadcast as NumPy does", .fallback = NULL},
    {"mode", OPC_KEY_CHOICE, FIELD(mode), "How the inputs fold, from the left", .fallback = "sum",
     .choices = opc_eltwise_modes, .always_shown = true},
    {"coeffs", OPC_KEY_NUMBERS, FIELD(coeffs), "For sum: a factor for each input",
     .fallback = "none", .spell_out = spell_out_coeffs},
    {"stride", OPC_KEY_SPATIALS, FIELD(stride),
     "For each input: it is read at every stride-th spatial position", .fallback = "none", .min = 1,
     .max = OPC_MAX_STEP},
    {0},
};

static opc_status check_coeffs(const opc_case *c, opc_eltwise_params *p)
{
    if (p->coeffs.count && p->mode != OPC_MODE_SUM)
        return opc_fail("coeffs needs mode=sum, not mode=%s", opc_eltwise_modes[p->mode]);
    if (p->coeffs.count && p->coeffs.count != p->src.count)
        return opc_fail("coeffs has %d numbers, but must have one for each of the %d inputs",
                        p->coeffs.count, p->src.count);
    bool ones = true;
    for (int i = 0; i < p->coeffs.count; i++) {
        double *coeff = &p->coeffs.item[i];
        if (!c->integer)
            *coeff = opc_to_f32(*coeff);
        else if (*coeff != rint(*coeff) || *coeff < INT32_MIN || *coeff > INT32_MAX)
            return opc_fail("coeffs holds %g, but type=%s needs whole numbers that fit s32", *coeff,
                            opc_types[c->type].name);
        ones &= *coeff == 1;
    }
    if (ones)
        p->coeffs.count = 0;
    return OPC_OK;
}

static opc_status check_strides(opc_eltwise_params *p)
{
    if (p->stride.count && p->stride.count != p->src.count)
        return opc_fail("stride has %d items, but must have one for each of the %d inputs",
                        p->stride.count, p->src.count);
    bool ones = true;
    for (int i = 0; i < p->stride.count; i++) {
        opc_shape *stride = &p->stride.item[i];
        OPC_TRY(opc_fit_spatial("stride", stride, &p->src.item[i]));
        bool one = stride->rank == 1 && stride->dim[0] == 1;
        if (!one && p->src.item[i].rank < 3)
            return opc_fail("stride=%s needs a spatial axis, and src%d=%s has none",
                            opc_shape_text(stride).text, i, opc_shape_text(&p->src.item[i]).text);
        ones &= one;
    }
    if (ones)
        p->stride.count = 0;
    return OPC_OK;
}

static opc_status broadcast_shapes(const opc_eltwise_params *p, opc_shape *dst)
{
    *dst = (opc_shape){0, {1, 1, 1, 1, 1, 1}};
    for (int i = 0; i < p->src.count; i++)
        dst->rank = (int)opc_max(dst->rank, p->src.item[i].rank);
    for (int i = 0; i < p->src.count; i++) {
        const opc_shape *src = &p->src.item[i];
        for (int axis = 0; axis < src->rank; axis++) {
            int64_t size = opc_ceil_div(src->dim[axis], opc_eltwise_stride(p, i, axis));
            int64_t *common = &dst->dim[dst->rank - src->rank + axis];
            if (size != 1 && *common != 1 && size != *common)
                return opc_fail(
                    "src%d=%s does not broadcast: its axis %d gives %lld positions, and "
                    "must give 1 or %lld",
                    i, opc_shape_text(src).text, axis, (long long)size, (long long)*common);
            *common = opc_max(*common, size);
        }
    }
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_eltwise_params *p = (opc_eltwise_params *)c->params;
    if (p->src.count < 2)
        return opc_fail("src has %d shape, but needs 2 to %d, joined by commas", p->src.count,
                        OPC_MAX_SOURCES);
    if (p->mode >= OPC_MODE_POW && p->mode <= OPC_MODE_GE && p->src.count != 2)
        return opc_fail("mode=%s takes two inputs, not %d", opc_eltwise_modes[p->mode],
                        p->src.count);
    if (p->mode == OPC_MODE_POW && c->integer)
        return opc_fail("mode=pow needs a float type, not %s", opc_types[c->type].name);
    if (p->mode > OPC_MODE_SUB) {
        char setting[32];
        snprintf(setting, sizeof setting, "mode=%s", opc_eltwise_modes[p->mode]);
        OPC_TRY(opc_refuse_accumulate(c, setting));
    }
    OPC_TRY(check_coeffs(c, p));
    OPC_TRY(check_strides(p));
    OPC_TRY(broadcast_shapes(p, &c->dst.shape));

    for (int i = 0; i < p->src.count; i++) {
        char name[16];
        snprintf(name, sizeof name, "src%d", i);
        opc_tensor *source = opc_add_source(c, name, &p->src.item[i]);
        if (i && p->mode <= OPC_MODE_DIV)
            source->use = p->mode <= OPC_MODE_SUB ? OPC_ADDED : OPC_MULTIPLIED;
    }
    c->terms = p->src.count;
    c->small_range = p->mode >= OPC_MODE_EQ ? 2 : 4;
    c->drops_nan = opc_eltwise_selects(p) || p->mode == OPC_MODE_POW;
    return OPC_OK;
}

static opc_status prepare(opc_job *job)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    if (job->c->integer)
        return OPC_OK;
    opc_eltwise_plan *plan = job->state = malloc(sizeof *plan);
    if (!plan)
        return opc_no_memory();
    int roundings = 0;
    for (int i = 0; i < p->src.count; i++) {
        bool scaled = opc_eltwise_coeff(p, i) != 1;
        const char *first = scaled ? "A * t" : "t",
                   *later = scaled ? "x + A * t" : formulas[p->mode];
        opc_formula *fold = &plan->fold[i];
        opc_formula_compile(i ? later : first, fold);
        roundings += !fold->exact ? 2 : fold->adds || fold->multiplies;
        job->ends_in_product = fold->multiplies && !fold->adds;
    }
    job->exact = roundings <= 1;
    job->model.regroups |= job->model.relaxed && p->coeffs.count;
    job->scalar_only = job->c->accumulate == OPC_ACCUMULATE_F16;
    return OPC_OK;
}

const opc_op opc_eltwise_op = {
    .index = OPC_OP_eltwise,
    .name = "eltwise",
    .summary = "Folds 2 to 8 tensors, element by element",
    .example = "eltwise src=2x3x4x4,1x3x1x1 mode=sum coeffs=1,0.5",
    .keys = keys,
    .accumulates = true,
    .check = check,
    .prepare = prepare,
    .scalar = opc_eltwise_scalar,
};
