#include "ref/ops/pool/pool.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) OPC_PARAM(opc_pool_params, name)

static const char *const modes[] = {"max", "mean", NULL};

static const opc_key keys[] = {
    OPC_CONV_KEY(src, OPC_KEY_SHAPE, "N x C x 1 to 3 spatial sizes", .fallback = NULL),
    {"mode", OPC_KEY_CHOICE, FIELD(mode), "What is taken of each window", .fallback = "max",
     .choices = modes, .always_shown = true},
    {"kernel", OPC_KEY_SPATIAL, FIELD(kernel), "Taps of a window on each spatial axis", .min = 1,
     .max = OPC_MAX_STEP},
    OPC_CONV_WINDOW_KEYS,
    {"count_pad", OPC_KEY_INT, FIELD(count_pad), "1 counts padded taps in a mean's divisor",
     .fallback = "0", .max = 1},
    {0},
};

static bool misses_input(const opc_contraction_shape *g, int i, int64_t o)
{
    int64_t start = o * g->stride[i] - g->pad[i];
    int64_t tap = start < 0 ? opc_ceil_div(-start, g->dilation[i]) : 0;
    return tap >= g->kernel[i] || start + tap * g->dilation[i] >= g->in[i];
}

/*
 * Between the first window and the last, one can miss the input only by stepping over it. Where its
 * first tap past the padding falls then repeats, after at most as many windows as there are inputs.
 */
static opc_status check_windows(const opc_conv_params *p, int axis)
{
    const opc_contraction_shape *g = &p->geometry;
    int i = 5 - p->src.rank + axis;
    int64_t o = 0, last = g->out[i] - 1;
    int64_t stepping = g->dilation[i] > g->in[i] ? opc_min(g->in[i], last) : 0;
    while (o <= stepping && !misses_input(g, i, o))
        o++;
    if (o > stepping && !misses_input(g, i, o = last))
        return OPC_OK;
    return opc_fail("window %" PRId64 " of spatial axis %d lies wholly in the padding (pad=%" PRId64
                    " pad_end=%" PRId64 "), and each must hold an input",
                    o, axis, g->pad[i], g->pad_end[i]);
}

static opc_status check_geometry(opc_case *c, opc_pool_params *p)
{
    opc_conv_params *conv = &p->conv;
    int axes = conv->src.rank - 2;
    if (axes >= 1 && axes <= 3)
        OPC_TRY(opc_fit_spatial("kernel", &p->kernel, &conv->src));
    conv->groups = opc_channels(&conv->src);
    conv->weights = (opc_shape){conv->src.rank, {conv->groups, 1}};
    for (int axis = 0; axis < axes && axes <= 3; axis++)
        conv->weights.dim[2 + axis] = opc_spatial(&p->kernel, axes, axis);
    if (axes >= 1 && axes <= 3 && opc_elements(&conv->weights) < 0)
        return opc_fail("kernel=%s, over all channels, is past the limit of 2^48 taps",
                        opc_shape_text(&p->kernel).text);
    OPC_TRY(opc_conv_check_geometry(c));
    for (int axis = 0; axis < axes; axis++)
        OPC_TRY(check_windows(conv, axis));
    return OPC_OK;
}

/* Up to so many terms in f32 or in f16, a lost one is far outside the bound of their sum. */
#define SHORT_WINDOW 1024
#define SHORT_HALF_WINDOW 11

static opc_status check(opc_case *c)
{
    opc_pool_params *p = (opc_pool_params *)c->params;
    OPC_TRY(check_geometry(c, p));
    opc_add_source(c, "src", &p->conv.src);
    if (p->mode == OPC_POOL_MAX) {
        p->count_pad = 0;
        c->drops_nan = true;
        return opc_refuse_accumulate(c, "mode=max");
    }
    c->sums = true;
    c->integer = false;
    if (c->terms > SHORT_WINDOW && opc_plane(&c->dst.shape) == 1) {
        c->sparse.input = 0;
        c->sparse.axes = ~3u;
    }
    return OPC_OK;
}

/* Adding a zero is exact. Only a window that is a whole plane is worth the count. */
static int64_t most_terms(const opc_job *job)
{
    const opc_case *c = job->c;
    if (c->sparse.input < 0 || opc_is_integer(c->type))
        return c->terms;
    int64_t plane = opc_plane(&c->input[0].shape), most = 0;
    for (int64_t first = 0; first < opc_elements(&c->input[0].shape); first += plane)
        most = opc_max(most, opc_census_of(c->type, job->input[0], first, plane).nonzero);
    return opc_min(most, c->terms);
}

/*
 * A kernel may divide the sum, or multiply it or each term by the count's reciprocal. Beside the
 * additions, a term then meets a division, a product and the conversions of itself and of the
 * count. Scaled terms never add exactly. So where their bound could hide a lost term, and the plain
 * sum cannot round, the kernel must add first.
 */
static void bound_mean(const opc_job *job, opc_pool_bound *bound)
{
    const opc_tensor *src = &job->c->input[0];
    opc_format format = opc_sum_format(job->c, &job->model);
    double terms = (double)most_terms(job), scaling = 2 * opc_ulps(OPC_DIV, &job->model) + 3;
    bound->scaling = opc_gamma_of(scaling, format.unit);
    bound->mean = opc_sum_bound_of(&format, terms + scaling, 0);
    bound->mean.gamma = opc_gamma_of(terms, format.unit) * (1 + bound->scaling);
    if (terms <= (job->c->accumulate ? SHORT_HALF_WINDOW : SHORT_WINDOW))
        return;
    opc_grid grid = opc_grid_of(src, job->input[0]);
    bound->exact_sum = opc_format_holds(&format, grid.quantum, terms * grid.largest);
    if (!bound->exact_sum)
        return;
    bound->mean.gamma = 0;
    bound->mean.underflow = format.underflow + scaling * opc_underflow(&job->model);
}

static opc_status prepare(opc_job *job)
{
    const opc_case *c = job->c;
    if (c->integer)
        return OPC_OK;
    opc_pool_bound *bound = job->state = calloc(1, sizeof *bound);
    if (!bound)
        return opc_no_memory();
    if (opc_pool_of(c)->mode == OPC_POOL_MEAN) {
        bound_mean(job, bound);
        job->exact = false;
        return OPC_OK;
    }
    opc_census census = opc_census_of(c->type, job->input[0], 0, opc_elements(&c->input[0].shape));
    bound->flushes = census.subnormal && job->model.flushes;
    job->exact = !census.non_finite && !bound->flushes;
    return OPC_OK;
}

const opc_op opc_pool_op = {
    .index = OPC_OP_pool,
    .name = "pool",
    .summary = "The maximum or the mean of each window",
    .example = "pool src=1x8x13x13 mode=max kernel=3 stride=2 pad=1",
    .keys = keys,
    .accumulates = true,
    .check = check,
    .prepare = prepare,
    .scalar = opc_pool_scalar,
};
