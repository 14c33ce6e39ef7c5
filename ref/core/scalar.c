#include "ref/core/scalar.h"

static double clamped(double x, double min, double max)
{
    return x < min ? min : x > max ? max : x;
}

/* Rounds, saturates to s32, and then saturates or wraps to the output's type. NaN gives 0. */
static double to_s32(const opc_case *c, double x)
{
    if (isnan(x))
        return 0;
    return clamped(opc_apply1(OPC_ROUND, x, c->round == OPC_AWAY), INT32_MIN, INT32_MAX);
}

static double to_output_integer(const opc_case *c, double s32)
{
    if (c->overflow == OPC_WRAP)
        return opc_decode(c->dst_type, (uint32_t)(int32_t)s32);
    return (int32_t)clamped(s32, opc_types[c->dst_type].min, opc_types[c->dst_type].max);
}

static opc_element to_integer(const opc_case *c, opc_element e)
{
    opc_element out = {to_output_integer(c, to_s32(c, e.value)), OPC_OPEN};
    /* The specification only says that a NaN "should" become 0. */
    if (opc_is_open(e.range) || isnan(e.range.lo) || isnan(e.value))
        return out;
    double lo = to_s32(c, e.range.lo), hi = to_s32(c, e.range.hi);
    out.range = (opc_range){to_output_integer(c, lo), to_output_integer(c, hi)};
    if (c->overflow == OPC_WRAP && out.range.hi - out.range.lo != hi - lo)
        out.range = (opc_range){opc_types[c->dst_type].min, opc_types[c->dst_type].max};
    return out;
}

static double in_type(opc_type type, double x)
{
    return opc_decode(type, opc_encode(type, x));
}

/* The conversion to the output's type. `integer` says that e is an s32, and not yet an f32. */
static opc_element converted(const opc_job *job, opc_element e, bool integer)
{
    opc_type type = job->c->dst_type;
    if (!integer || !opc_is_integer(type)) {
        e.value = opc_to_f32(e.value);
        e.range = opc_rounded(e.range, &job->model);
    }
    if (opc_is_integer(type))
        return to_integer(job->c, e);
    e.range = opc_flushed_below(e.range, opc_storage_flush(job, type));
    return (opc_element){in_type(type, e.value),
                         {in_type(type, e.range.lo), in_type(type, e.range.hi)}};
}

/* An f64 or s32 on its way into f32 arithmetic. */
static opc_element as_operand(const opc_job *job, opc_element e, bool integer)
{
    e.range = integer ? opc_rounded(e.range, &job->model) : opc_fusable(e.range, &job->model);
    e.value = opc_to_f32(e.value);
    return e;
}

static opc_element operand_of(const opc_job *job, const opc_post *step, int64_t index)
{
    if (step->input < 0)
        return opc_exactly(0);
    if (opc_form_of(step) == OPC_POST_TENSOR && step->scope != OPC_PER_ELEMENT) {
        opc_shape dst = opc_as_rows(&job->c->dst).shape;
        index = step->scope == OPC_PER_CHANNEL ? index / opc_plane(&dst) % opc_channels(&dst) : 0;
    }
    return as_operand(job, opc_input_element(job, step->input, index), true);
}

static opc_element apply_step(const opc_job *job, const opc_post *step, opc_element x,
                              opc_element t)
{
    bool away = job->c->round == OPC_AWAY;
    const opc_formula *formula = opc_post_formula(step->kind);
    const opc_formula *textbook = opc_post_textbook(step->kind);
    const double values[] = {x.value, t.value, step->a, step->b};
    const opc_range ranges[] = {x.range, t.range, {step->a, step->a}, {step->b, step->b}};

    opc_element y = {opc_to_f32(opc_formula_value(formula, values, away)),
                     opc_formula_range(formula, ranges, &job->model, away)};
    /* With nan=either the value follows the reading in which NaN wins, and the range the other. */
    bool met_nan = job->c->nan != OPC_NAN_IGNORE && isunordered(x.value, t.value) &&
                   (formula->selects || isnan(y.value));
    if (!met_nan)
        y.range = opc_hull(opc_exactly(y.value).range, y.range);
    if (textbook)
        y.range = opc_hull(y.range, opc_formula_range(textbook, ranges, &job->model, away));
    return met_nan ? opc_met_nan(job->c, y) : y;
}

/* An end that equals the expected value has its bits, and any other zero is positive. */
static uint32_t encode_end(opc_type type, double end, double expected)
{
    if (opc_is_integer(type))
        end = clamped(end, opc_types[type].min, opc_types[type].max);
    return opc_encode(type, end == expected ? expected : end + 0.0);
}

opc_answer opc_scalar_trace(const opc_job *job, int64_t index, opc_element e, opc_element *before)
{
    const opc_case *c = job->c;
    bool integer = c->integer;
    for (int i = 0; i < c->post.count; i++) {
        const opc_post *step = &c->post.step[i];
        if (before)
            before[i] = e;
        if (opc_form_of(step) != OPC_POST_NARROW) {
            e = apply_step(job, step, as_operand(job, e, integer), operand_of(job, step, index));
            integer = false;
        } else if (c->dst_type != OPC_F32) {
            e = converted(job, e, integer);
            integer = opc_is_integer(c->dst_type);
        }
    }
    e = converted(job, e, integer);
    return (opc_answer){opc_encode(c->dst_type, e.value),
                        encode_end(c->dst_type, e.range.lo, e.value),
                        encode_end(c->dst_type, e.range.hi, e.value)};
}
