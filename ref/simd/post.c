/* The post-ops of ref/core/scalar.c, over an epilogue's block. */
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

/* Returns whether the operand's words are integers. */
static bool read_operand(opc_epilogue *epilogue, const opc_post *step)
{
    const opc_job *job = epilogue->pass->job;
    const void *data = job->input[step->input];
    opc_type type = job->c->input[step->input].type;
    opc_post_scope scope = opc_form_of(step) == OPC_POST_TENSOR ? step->scope : OPC_PER_ELEMENT;
    int32_t *out = epilogue->exact_operand.word;
    for (const opc_span *span = epilogue->span; span < epilogue->span + epilogue->spans; span++) {
        if (scope == OPC_PER_ELEMENT)
            opc_read_elements(type, data, span->index, span->count, out);
        else if (scope == OPC_PER_CHANNEL)
            opc_view_read(&epilogue->pass->channels, type, data, span->index, span->count, out);
        else
            for (int i = 0; i < span->count; i += WORDS)
                store_words(out + i, words((int32_t)opc_load_bits(type, data, 0)));
        out += span->count;
    }
    store_words(out, words(0));
    return opc_is_integer(type);
}

static opc_block_step block_step(const opc_epilogue *epilogue, const opc_post *step)
{
    const opc_job *job = epilogue->pass->job;
    return (opc_block_step){opc_post_formula(step->kind),
                            job,
                            step->a,
                            step->b,
                            job->c->round == OPC_AWAY,
                            epilogue->count};
}

static void to_floats(opc_exact_block *block, int count)
{
    for (int i = 0; i < count; i += WORDS)
        store_words(block->word + i, (vi) __builtin_convertvector(load_words(block->word + i), vf));
}

static bool exact_step(opc_epilogue *epilogue, const opc_post *step, bool integer)
{
    if (integer)
        to_floats(&epilogue->exact, epilogue->count);
    if (step->input >= 0 && read_operand(epilogue, step))
        to_floats(&epilogue->exact_operand, epilogue->count);
    opc_block_step s = block_step(epilogue, step);
    return opc_exact_formula(&s, &epilogue->exact, &epilogue->exact_operand);
}

static void as_operand(opc_bounded_block *x, int count, const opc_model *model, bool integer)
{
    bool odd = model->truncates || model->finite_only;
    for (int i = 0; i < count && odd; i += DOUBLES) {
        vrange r = load_range(&x->range, i);
        store_range(&x->range, i, integer ? rounded(r, model) : fusable(r, model));
    }
    for (int i = 0; i < count; i += DOUBLES) {
        store_doubles(x->value + i, to_f32(load_doubles(x->value + i)));
        vrange r = load_range(&x->range, i), nearest = {to_f32(r.lo), to_f32(r.hi)};
        if (!odd)
            store_range(&x->range, i, integer ? nearest : hull(r, nearest));
    }
}

/* `fresh` says that x comes from the op, and not from a step, whose ranges hold their roundings. */
static void bounded_step(opc_epilogue *epilogue, const opc_post *step, bool integer, bool fresh)
{
    const opc_job *job = epilogue->pass->job;
    opc_bounded_block *x = &epilogue->bounded, *t = &epilogue->operand;
    int count = epilogue->count;
    if (fresh || integer || job->model.finite_only)
        as_operand(x, count, &job->model, integer);
    if (step->input >= 0) {
        bool integer_operand = read_operand(epilogue, step);
        opc_block_widen(job, &epilogue->exact_operand, integer_operand, count, t);
        if (integer_operand || job->model.finite_only)
            as_operand(t, count, &job->model, true);
    }
    opc_block_step s = block_step(epilogue, step), other = s;
    opc_range_block textbook;
    other.formula = opc_post_textbook(step->kind);
    if (other.formula)
        opc_block_ranges(&other, &x->range, &t->range, &textbook);
    _Alignas(VECTOR_BYTES) double values[BLOCK_ROOM];
    opc_block_values(&s, x->value, t->value, values);
    opc_block_ranges(&s, &x->range, &t->range, &x->range);
    for (int i = 0; i < count; i += DOUBLES) {
        vd before = load_doubles(x->value + i), value = to_f32(load_doubles(values + i));
        vrange own = load_range(&x->range, i), r = hull(point(value), own);
        vmask met = {0};
        if (job->c->nan != OPC_NAN_IGNORE) {
            met = unordered(before, step->input >= 0 ? load_doubles(t->value + i) : before);
            met = s.formula->selects ? met : met & is_nan(value);
            r = choose_range(met, own, r);
        }
        store_doubles(x->value + i, value);
        store_range(&x->range, i, other.formula ? hull(r, load_range(&textbook, i)) : r);
        if (any(met))
            met_nan(job->c, met, x, i);
    }
}

static bool finish(opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    const opc_case *c = job->c;
    bool bounded = epilogue->pass->bounded, integer = c->integer, fresh = epilogue->ranges,
         exact = true;
    /* What lies past the count must not make an exact pass give up. */
    store_words(epilogue->exact.word + epilogue->count, words(0));
    if (bounded && !epilogue->ranges)
        opc_block_widen(job, &epilogue->exact, integer, epilogue->count, &epilogue->bounded);
    for (int i = 0; i < c->post.count && exact; i++) {
        const opc_post *step = &c->post.step[i];
        if (opc_form_of(step) != OPC_POST_NARROW) {
            if (bounded)
                bounded_step(epilogue, step, integer, fresh);
            else
                exact = exact_step(epilogue, step, integer);
            integer = fresh = false;
        } else if (c->dst_type != OPC_F32) {
            if (bounded)
                opc_bounded_narrow(epilogue, integer);
            else
                exact = opc_exact_narrow(epilogue, integer);
            integer = opc_is_integer(c->dst_type);
        }
    }
    if (!bounded)
        return exact && opc_exact_store(epilogue, integer);
    opc_bounded_store(epilogue, integer);
    return true;
}

void opc_epilogue_flush(opc_epilogue *epilogue)
{
    if (epilogue->count && !finish(epilogue))
        opc_epilogue_give_up(epilogue);
    epilogue->count = epilogue->spans = 0;
}
