#include "conformance/report/wrong_inputs.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ref/core/judge.h"
#include "ref/core/scalar.h"

/* Element operations of the scalar code: a few seconds. */
#define MOST_WORK 0x1p27
#define STEP_WORK 16

/* OpenCL's widest vector. */
#define LANES 16

/* In a mask of functions: the element has been looked at. */
#define SEEN (UINT32_C(1) << OPC_RESULT)
_Static_assert(OPC_ADD <= 32, "each function of one argument has a bit");

const char *const opc_input_kind_names[OPC_INPUT_KINDS] = {"beside_large", "inf",   "nan",  "zero",
                                                           "subnormal",    "large", "small"};
const char *const opc_input_kind_phrases[OPC_INPUT_KINDS] = {"a small value beside a large one",
                                                             "an infinity",
                                                             "a NaN",
                                                             "zero",
                                                             "a subnormal value",
                                                             "a large value",
                                                             "a small value"};

typedef struct {
    opc_job job;
    opc_element *row;
    int64_t first;   /* of the row, or -1 */
    uint32_t *large; /* for each element: the functions that get a large or infinite argument */
    double work;
} inspector;

static unsigned kinds_of(double x)
{
    x = fabs(x);
    if (!isfinite(x))
        return 1u << (isnan(x) ? OPC_INPUT_NAN : OPC_INPUT_INF);
    return (unsigned)(x >= 0x1p23) << OPC_INPUT_LARGE | (unsigned)(x < 0x1p-7) << OPC_INPUT_SMALL |
           (unsigned)(x == 0) << OPC_INPUT_ZERO |
           (unsigned)(x > 0 && x < FLT_MIN) << OPC_INPUT_SUBNORMAL;
}

/* Follows a step as a kernel computes it: in its textbook form, and overflowing as f32 does. */
static void follow_step(const opc_post *step, double x, opc_input_kinds *kinds)
{
    const opc_formula *formula = opc_post_textbook(step->kind);
    formula = formula ? formula : opc_post_formula(step->kind);
    const double variable[OPC_VARIABLES] = {x, 0, step->a, step->b};
    double stack[OPC_FORMULA_DEPTH + 1] = {0};
    for (int i = 0, top = 0; i < formula->length; i++) {
        opc_primitive p = formula->code[i].primitive;
        if (p <= OPC_NUMBER) {
            stack[++top] = p == OPC_NUMBER ? formula->code[i].number : variable[p];
        } else if (p < OPC_ADD) {
            if (p == OPC_ROUND || p >= OPC_SQRT)
                kinds->of[p] |= kinds_of(stack[top]);
            stack[top] = opc_apply1(p, stack[top], false);
        } else if (top > 1) {
            top--;
            stack[top] = opc_apply2(p, stack[top], stack[top + 1]);
        }
        stack[top] = opc_to_f32(stack[top]);
    }
}

/* A device's argument may lie anywhere in its interval, so the ends count too. */
static opc_input_kinds own_kinds(inspector *in, int64_t index)
{
    const opc_case *c = in->job.c;
    opc_input_kinds kinds = {0};
    int64_t place = index / c->row.step % c->row.length;
    if (index - place * c->row.step != in->first) {
        in->work += (double)c->row.length * (double)(c->work ? c->work : c->terms);
        if (opc_job_row(&in->job, index, &in->first, in->row) != OPC_OK) {
            in->work = INFINITY;
            return kinds;
        }
    }
    in->work += STEP_WORK * (1 + c->post.count);
    opc_element before[OPC_MAX_POST];
    opc_scalar_trace(&in->job, index, in->row[place], before);
    kinds.of[OPC_RESULT] = (uint8_t)kinds_of(opc_to_f32(in->row[place].value));
    for (int i = 0; i < c->post.count; i++) {
        const double values[] = {before[i].value, before[i].range.lo, before[i].range.hi};
        for (int j = 0; j < OPC_COUNT(values); j++)
            follow_step(&c->post.step[i], opc_to_f32(values[j]), &kinds);
    }
    return kinds;
}

static uint32_t functions_with(const opc_input_kinds *kinds, unsigned any_of)
{
    uint32_t functions = 0;
    for (int p = OPC_NEG; p < OPC_ADD; p++)
        functions |= (uint32_t)((kinds->of[p] & any_of) != 0) << p;
    return functions;
}

static uint32_t large_at(inspector *in, int64_t index)
{
    if (!in->large[index]) {
        opc_input_kinds kinds = own_kinds(in, index);
        in->large[index] =
            SEEN | functions_with(&kinds, 1u << OPC_INPUT_LARGE | 1u << OPC_INPUT_INF);
    }
    return in->large[index];
}

/*
 * Which elements share a vector is the kernel's affair. Its lanes may run along any axis, or across
 * the ends of rows with the channels first or last. This looks `distance` lanes away in each way.
 */
static uint32_t large_near(inspector *in, int64_t index, int64_t distance)
{
    const opc_tensor *dst = &in->job.c->dst;
    int64_t count = opc_elements(&dst->shape), step = 1;
    uint32_t large = 0;
    for (int axis = dst->shape.rank - 1; axis >= 0; step *= dst->shape.dim[axis--]) {
        int64_t at = index / step % dst->shape.dim[axis] + distance;
        if (at >= 0 && at < dst->shape.dim[axis])
            large |= large_at(in, index + distance * step);
    }
    if (index + distance >= 0 && index + distance < count)
        large |= large_at(in, index + distance);
    int64_t plane = opc_plane(&dst->shape), channels = opc_channels(&dst->shape);
    int64_t pixel = index / plane / channels * plane + index % plane;
    int64_t other = pixel * channels + index / plane % channels + distance;
    if (dst->layout != OPC_PLAIN && other >= 0 && other < count) {
        pixel = other / channels;
        large |=
            large_at(in, (pixel / plane * channels + other % channels) * plane + pixel % plane);
    }
    return large;
}

static opc_input_kinds all_kinds(inspector *in, int64_t index)
{
    opc_input_kinds kinds = own_kinds(in, index);
    uint32_t small = functions_with(&kinds, 1u << OPC_INPUT_SMALL), large = 0;
    for (int distance = 1; distance < LANES && small & ~large; distance++)
        large |= large_near(in, index, distance) | large_near(in, index, -distance);
    for (int p = OPC_NEG; p < OPC_ADD; p++)
        kinds.of[p] |= ((small & large) >> p & 1) << OPC_INPUT_BESIDE_LARGE;
    return kinds;
}

static int count_shared(const opc_input_kinds *a, const opc_input_kinds *b)
{
    int count = 0;
    for (int p = 0; p < OPC_PRIMITIVES; p++)
        count += __builtin_popcount(a->of[p] & b->of[p]);
    return count;
}

/* What explains a set also explains any larger one, so only the least sets are kept. */
static void add_set(opc_wrong_inputs *all, opc_input_kinds kinds)
{
    int kept = 0, nearest = 0;
    for (int i = 0; i < all->count; i++)
        if (count_shared(&all->set[i], &kinds) == count_shared(&all->set[i], &all->set[i]))
            return;
    for (int i = 0; i < all->count; i++)
        if (count_shared(&all->set[i], &kinds) < count_shared(&kinds, &kinds))
            all->set[kept++] = all->set[i];
    all->count = kept;
    if (all->count < OPC_COUNT(all->set)) {
        all->set[all->count++] = kinds;
        return;
    }
    for (int i = 1; i < all->count; i++)
        if (count_shared(&all->set[i], &kinds) > count_shared(&all->set[nearest], &kinds))
            nearest = i;
    for (int p = 0; p < OPC_PRIMITIVES; p++)
        all->set[nearest].of[p] &= kinds.of[p];
}

static bool inspect(inspector *in, const opc_result *result, const void *dense,
                    opc_wrong_inputs *all)
{
    for (int64_t i = 0, count = opc_elements(&result->c.dst.shape); i < count; i++) {
        if (opc_accepts(result, i, opc_load_bits(result->c.dst_type, dense, i)))
            continue;
        opc_input_kinds kinds = all_kinds(in, i);
        if (in->work > MOST_WORK || !count_shared(&kinds, &kinds))
            return false;
        add_set(all, kinds);
    }
    return true;
}

static const char *function_name(int p)
{
    return p == OPC_RESULT ? "result" : opc_primitives[p].name;
}

static void add_kinds(opc_text *text, const opc_input_kinds *kinds, const char *before)
{
    for (int p = 0; p < OPC_PRIMITIVES; p++)
        for (int kind = 0; kind < OPC_INPUT_KINDS; kind++)
            if (kinds->of[p] >> kind & 1) {
                opc_text_add(text, "%s%s:%s", before, function_name(p), opc_input_kind_names[kind]);
                before = " ";
            }
}

opc_wrong_inputs_text opc_find_wrong_inputs(const opc_result *result, const opc_inputs *inputs,
                                            const void *dense)
{
    OPC_DEFAULT_FLOATS;
    const opc_case *c = &result->c;
    inspector in = {.row = calloc((size_t)c->row.length, sizeof *in.row),
                    .first = -1,
                    .large = calloc((size_t)opc_elements(&c->dst.shape), sizeof *in.large)};
    opc_wrong_inputs all = {0};
    bool found = in.row && in.large && opc_job_start(result, inputs, &in.job) == OPC_OK &&
                 inspect(&in, result, dense, &all);
    free(in.job.state);
    free(in.row);
    free(in.large);

    opc_wrong_inputs_text written;
    opc_text text = opc_text_over(written.text, sizeof written.text);
    for (int i = 0; found && i < all.count; i++)
        add_kinds(&text, &all.set[i], i ? "; " : "");
    if (text.length + 1 >= text.size) /* a set that was cut off would need no excuse */
        written.text[0] = '\0';
    return written;
}

opc_wrong_inputs opc_wrong_inputs_read(const char *text)
{
    opc_wrong_inputs all = {0};
    if (!text || !*text)
        return all;
    char *sets = strdupa(text);
    for (char *set; (set = strsep(&sets, ";")); all.count++) {
        if (all.count == OPC_COUNT(all.set))
            return (opc_wrong_inputs){0};
        for (char *kind; (kind = strsep(&set, " "));) {
            const char *name = strsep(&kind, ":");
            int p = strcmp(name, function_name(OPC_RESULT)) ? opc_function_find(name) : OPC_RESULT;
            for (int i = 0; i < OPC_INPUT_KINDS && kind && p >= 0; i++)
                all.set[all.count].of[p] |= !strcmp(kind, opc_input_kind_names[i]) << i;
        }
    }
    return all;
}

uint64_t opc_functions_of_step(const opc_post *step)
{
    const opc_formula *formulas[] = {opc_post_formula(step->kind), opc_post_textbook(step->kind)};
    uint64_t functions = 0;
    for (int i = 0; i < OPC_COUNT(formulas); i++)
        for (int j = 0; formulas[i] && j < formulas[i]->length; j++)
            functions |= UINT64_C(1) << formulas[i]->code[j].primitive;
    return functions;
}

uint64_t opc_functions_of(const opc_case *c)
{
    uint64_t functions = 0;
    for (int i = 0; i < c->post.count; i++)
        functions |= opc_functions_of_step(&c->post.step[i]);
    return functions;
}

int opc_function_find(const char *name)
{
    for (int p = OPC_NEG; p < OPC_PRIMITIVES; p++)
        if (!strcasecmp(opc_primitives[p].name, name))
            return p;
    return -1;
}
