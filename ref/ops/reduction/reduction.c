#include "ref/ops/reduction/reduction.h"

#include <stdio.h>
#include <stdlib.h>

#define FIELD(name) OPC_PARAM(opc_reduction_params, name)

const char *const opc_reduction_modes[] = {"sum", "mean",   "prod",   "min",
                                           "max", "argmin", "argmax", NULL};

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"axes", OPC_KEY_NUMBERS, FIELD(axes), "The axes to reduce, from 0; they stay, with size 1",
     .names_axes = true},
    {"mode", OPC_KEY_CHOICE, FIELD(mode), "What is taken; argmin and argmax give the first index",
     .fallback = "sum", .choices = opc_reduction_modes, .always_shown = true},
    {0},
};

static opc_status check_index(opc_case *c, const opc_reduction_params *p)
{
    const char *mode = opc_reduction_modes[p->mode];
    if (p->axes.count != 1)
        return opc_fail("mode=%s takes one axis, and axes has %d", mode, p->axes.count);
    if (c->terms > INT32_MAX)
        return opc_fail("axes=%g of src=%s is longer than an s32 index can reach", p->axes.item[0],
                        opc_shape_text(&p->src).text);
    /* The key's default, which is `type`, cannot be told from a value that was given. */
    if (c->dst_type != c->type && c->dst_type != OPC_S32)
        return opc_fail("mode=%s gives s32 indices, and not dst_type=%s", mode,
                        opc_types[c->dst_type].name);
    c->dst.type = c->dst_type = OPC_S32;
    c->integer = true;
    c->small_range = 3; /* so that there are ties */
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_reduction_params *p = (opc_reduction_params *)c->params;
    unsigned axes;
    OPC_TRY(opc_axis_set("axes", &p->axes, "src", p->src.rank, &axes));
    p->rows = opc_rows_of(&p->src, axes);
    opc_add_source(c, "src", &p->src);
    c->dst.shape = p->src;
    for (int axis = 0, count = 0; axis < p->src.rank; axis++)
        if (axes >> axis & 1) {
            p->axes.item[count++] = axis;
            c->dst.shape.dim[axis] = 1;
        }
    c->terms = p->rows.length;
    c->sums = p->mode <= OPC_REDUCTION_MEAN;
    if (c->sums) {
        c->integer &= p->mode == OPC_REDUCTION_SUM;
        c->sparse.input = 0;
        c->sparse.axes = axes;
        return OPC_OK;
    }
    char setting[16];
    snprintf(setting, sizeof setting, "mode=%s", opc_reduction_modes[p->mode]);
    OPC_TRY(opc_refuse_accumulate(c, setting));
    c->drops_nan = opc_reduction_selects(p->mode);
    return opc_reduction_gives_index(p->mode) ? check_index(c, p) : OPC_OK;
}

static opc_status prepare(opc_job *job)
{
    opc_grid *grid = job->state = calloc(1, sizeof *grid);
    if (!grid)
        return opc_no_memory();
    if (job->c->sums && !job->c->integer)
        *grid = opc_is_integer(job->c->type) ? (opc_grid){1, INFINITY}
                                             : opc_grid_of(job->c->input, job->input[0]);
    job->exact = false;
    return OPC_OK;
}

/*
 * No partial sum passes the sum of the positive terms or that of the negative ones. A mean may
 * divide the sum, or multiply it or each term by the count's reciprocal.
 */
opc_element opc_reduction_sum(const opc_job *job, const opc_row_terms *row)
{
    const opc_case *c = job->c;
    opc_format sums = opc_sum_format(c, &job->model);
    bool mean = opc_reduction_of(c)->mode == OPC_REDUCTION_MEAN;
    double scaling = mean ? opc_division_roundings(&job->model) : 0;
    double count = mean ? (double)c->terms : 1, net = isfinite(row->result) ? fabs(row->result) : 0;
    double roundings = fmax(row->terms - 1, 0) + 2 * (scaling + c->accumulate);
    double partial = isfinite(row->result) ? (row->size + net) / 2 : row->size;
    double error = opc_gamma_of(roundings, sums.unit) * partial;
    double underflow = 2 * (row->terms + scaling) * sums.underflow;
    const opc_grid *grid = job->state;
    if (row->terms > 0 && opc_format_holds(&sums, grid->quantum, row->size)) {
        double prescaled = opc_adding_error(&sums, row->terms + 2 * scaling, true) * row->size;
        error = mean ? fmin(error, prescaled + opc_gamma_of(scaling, sums.unit) * net) : 0;
        underflow = mean ? fmin(underflow, prescaled / count + 2 * sums.underflow) : 0;
    }
    opc_element e = opc_exactly(row->result / count);
    double reach = error / count + underflow;
    e.range = (opc_range){e.value - reach, e.value + reach};
    return partial + error < sums.max ? e : (opc_element){e.value, OPC_OPEN};
}

/* Whatever a partial product loses to underflow, the factors above 1 multiply. */
opc_element opc_reduction_product(const opc_job *job, const opc_row_terms *row)
{
    double gamma = opc_gamma(fmax(row->terms - 1, 0), &job->model), value = row->result;
    if (!(row->size * (1 + gamma) < FLT_MAX) || (isnan(value) && job->model.finite_only))
        return (opc_element){value, OPC_OPEN};
    double error = fabs(value) * gamma;
    if (fabs(value) / row->size * (1 - gamma) < FLT_MIN)
        error += row->terms * opc_underflow(&job->model) * row->size * (1 + gamma);
    return (opc_element){value, {value - error, value + error}};
}

static opc_element scalar(const opc_job *job, const int64_t *at)
{
    return opc_reduction_row(job, opc_dense_index(&job->c->dst.shape, at));
}

const opc_op opc_reduction_op = {
    .index = OPC_OP_reduction,
    .name = "reduction",
    .summary = "The sum, mean, product, minimum or maximum along some axes, or its index",
    .example = "reduction src=2x5x9x37 axes=2,3 mode=sum",
    .keys = keys,
    .accumulates = true,
    .check = check,
    .shape_values = opc_reduction_shape_values,
    .prepare = prepare,
    .scalar = scalar,
};
