#include "ref/ops/rope/rope.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) OPC_PARAM(opc_rope_params, name)

static const char *const modes[] = {"halves", "pairs", NULL};

static double row_length(const opc_case *c)
{
    const opc_shape *src = &opc_rope_of(c)->src;
    return (double)src->dim[src->rank - 1];
}

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "... x T x D: rows of D elements at T positions",
     .fallback = NULL},
    {"mode", OPC_KEY_CHOICE, FIELD(mode), "Element i turns with i + dims/2, or with its neighbour",
     .fallback = "halves", .choices = modes, .always_shown = true},
    {"dims", OPC_KEY_INT, FIELD(dims), "The elements of a row that turn; by default all",
     .fallback = "auto", .min = 2, .max = INT32_MAX, .derive = row_length},
    {0},
};

static opc_status check(opc_case *c)
{
    opc_rope_params *p = (opc_rope_params *)c->params;
    if (p->src.rank < 2)
        return opc_fail("src=%s must end in two axes, T x D", opc_shape_text(&p->src).text);
    int64_t positions = p->src.dim[p->src.rank - 2], length = p->src.dim[p->src.rank - 1];
    p->rotated = p->dims == OPC_AUTO ? length : p->dims;
    p->dims = p->rotated == length ? OPC_AUTO : p->rotated;
    if (p->rotated % 2 || p->rotated > length)
        return opc_fail("dims=%" PRId64 " must be even, and at most the last size of src=%s",
                        p->rotated, opc_shape_text(&p->src).text);
    if (length > INT32_MAX)
        return opc_fail("src=%s has rows past the limit of 2^31 - 1 elements",
                        opc_shape_text(&p->src).text);
    opc_shape table = {2, {positions, p->rotated / 2}};
    opc_add_source(c, "src", &p->src);
    opc_add_input(c, "cos", OPC_F32, &table, OPC_WEIGHTS);
    opc_add_input(c, "sin", OPC_F32, &table, OPC_WEIGHTS);
    c->dst.shape = p->src;
    c->terms = 2;
    c->sums = true;
    c->sparse.input = -1; /* two terms are few enough */
    return OPC_OK;
}

/* Each product rounds once, unless it is fused, and their sum once more. */
static opc_status prepare(opc_job *job)
{
    const opc_case *c = job->c;
    opc_rope_bound *bound = job->state = malloc(sizeof *bound);
    if (!bound)
        return opc_no_memory();
    opc_format sums = opc_sum_format(c, &job->model);
    opc_format src = opc_factor_format(c, &job->model, c->type);
    *bound = (opc_rope_bound){
        opc_sum_bound_of(&sums, 2, 0),
        fmax(src.flushes ? src.normal : 0, opc_storage_flush(job, c->type)),
        job->model.flushes ? FLT_MIN : 0,
    };
    opc_grid grid[3];
    for (int i = 0; i < OPC_COUNT(grid); i++)
        grid[i] = opc_grid_of(&c->input[i], job->input[i]);
    double quantum = fmin(grid[OPC_ROPE_COS].quantum, grid[OPC_ROPE_SIN].quantum);
    double both = grid[OPC_ROPE_COS].largest + grid[OPC_ROPE_SIN].largest;
    if (opc_format_holds(&sums, grid->quantum * quantum, grid->largest * both))
        bound->sum.gamma = bound->sum.underflow = 0;
    job->exact = false;
    return OPC_OK;
}

/* x * u + y * v, for elements x and y of src. A product is lost if a factor is flushed. */
static opc_element products(const opc_rope_bound *bound, double x, double u, double y, double v)
{
    const double factors[2][2] = {{x, u}, {y, v}};
    double sum = x * u + y * v, total = 0, lost = 0;
    for (int i = 0; i < 2; i++) {
        double a = fabs(factors[i][0]), b = fabs(factors[i][1]);
        total += isfinite(a * b) ? a * b : 0;
        if ((a > 0 && a < bound->src_flush) || (b > 0 && b < bound->table_flush))
            lost += a * b;
    }
    return (opc_element){sum, opc_with_loss(opc_bounded_sum(sum, total, &bound->sum), lost)};
}

/*
 * Pair i of the row at position t is (a, b). It becomes (a * cos - b * sin, a * sin + b * cos),
 * with cos[t, i] and sin[t, i]. The elements past `dims` are copied.
 */
static opc_element scalar(const opc_job *job, const int64_t *at)
{
    const opc_rope_params *p = opc_rope_of(job->c);
    int64_t t = at[p->src.rank - 2], d = at[p->src.rank - 1], pairs = p->rotated / 2;
    int64_t row = opc_dense_index(&p->src, at) - d;
    if (d >= p->rotated)
        return opc_input_element(job, OPC_ROPE_SRC, row + d);
    bool halves = p->mode == OPC_ROPE_HALVES;
    int64_t i = halves ? d % pairs : d / 2;
    int64_t first = halves ? i : 2 * i, second = halves ? i + pairs : 2 * i + 1;
    double a = opc_load(job->c->type, job->input[OPC_ROPE_SRC], row + first);
    double b = opc_load(job->c->type, job->input[OPC_ROPE_SRC], row + second);
    double cosine = opc_load(OPC_F32, job->input[OPC_ROPE_COS], t * pairs + i);
    double sine = opc_load(OPC_F32, job->input[OPC_ROPE_SIN], t * pairs + i);
    return d == first ? products(job->state, a, cosine, -b, sine)
                      : products(job->state, a, sine, b, cosine);
}

const opc_op opc_rope_op = {
    .index = OPC_OP_rope,
    .name = "rope",
    .summary = "Turns pairs of a row's elements by their position (rotary embedding)",
    .example = "rope src=2x4x5x16 mode=halves dims=8",
    .keys = keys,
    .refused_types = 1u << OPC_S32 | 1u << OPC_S8 | 1u << OPC_U8,
    .accumulates = true,
    .check = check,
    .prepare = prepare,
    .scalar = scalar,
};
