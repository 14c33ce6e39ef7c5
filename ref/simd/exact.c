/*
 * Formulas of at most one rounding, in f32. Rounding an f32 sum or product through f64 gives the
 * same as rounding it once, so these are the scalar code's values.
 */
#include <assert.h>

#include "ref/simd/block.h"
#include "ref/simd/element.h"

bool opc_are_ordinary(const opc_model *model, const int32_t *word, int count)
{
    /* FLT_MIN itself may be the rounding of a smaller result, which a device could flush. */
    int32_t flushable = model->flushes ? 0x00800000 : 0;
    int32_t limit = model->finite_only ? 0x7f7fffff : 0x7f800000;
    vi largest = words(0), smallest = words(INT32_MAX);
    for (int i = 0; i < count; i += WORDS)
        largest = most(largest, load_words(word + i) & INT32_MAX);
    for (int i = 0; i < count && flushable; i += WORDS)
        smallest = least(smallest, (vi)((vu)load_words(word + i) - 1) & INT32_MAX);
    return !any_word((largest > limit) | (smallest < flushable));
}

INLINE vi primitive(opc_primitive f, vf x, vf y, bool away)
{
    vi one = (vi)floats(1);
    switch (f) {
    case OPC_NEG: return (vi)-x;
    case OPC_ABS: return (vi)x & INT32_MAX;
    case OPC_ROUND: return (vi)whole_floats(x, away);
    case OPC_SQR: return (vi)(x * x);
    case OPC_ADD: return (vi)(x + y);
    case OPC_SUB: return (vi)(x - y);
    case OPC_MUL: return (vi)(x * y);
    case OPC_MIN: return choose_words((y < x) | nan_words((vi)x), (vi)y, (vi)x);
    case OPC_MAX: return choose_words((y > x) | nan_words((vi)x), (vi)y, (vi)x);
    case OPC_EQ: return (x == y) & one;
    case OPC_NE: return (x != y) & one;
    case OPC_LT: return (x < y) & one;
    case OPC_LE: return (x <= y) & one;
    case OPC_GT: return (x > y) & one;
    case OPC_GE: return (x >= y) & one;
    default:
        return (vi)narrow(opc_vector_pair_function(f, widen(x, 0), widen(y, 0)),
                          opc_vector_pair_function(f, widen(x, 1), widen(y, 1)));
    }
}

/* Element i is at data[i & mask], so a constant is one vector. */
typedef struct {
    const int32_t *data;
    int mask;
} operand;

INLINE vf at(operand x, int i)
{
    return (vf)load_words(x.data + (i & x.mask));
}

INLINE void apply(opc_primitive f, operand x, operand y, bool away, int count, int32_t *out)
{
    for (int i = 0; i < count; i += WORDS)
        store_words(out + i, primitive(f, at(x, i), at(y, i), away));
}

bool opc_exact_formula(const opc_block_step *step, opc_exact_block *x, const opc_exact_block *t)
{
    const opc_formula *formula = step->formula;
    const opc_model *model = &step->job->model;
    bool departs = model->flushes || model->finite_only;
    opc_exact_block results[OPC_FORMULA_DEPTH];
    _Alignas(VECTOR_BYTES) int32_t constants[OPC_FORMULA_DEPTH][WORDS];
    operand stack[OPC_FORMULA_DEPTH];
    int top = -1, count = step->count;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive f = formula->code[i].primitive;
        if (f == OPC_X || f == OPC_T) {
            stack[++top] = (operand){f == OPC_X ? x->word : t->word, -1};
        } else if (f <= OPC_NUMBER) {
            top++;
            store_words(constants[top], (vi)floats((float)opc_step_constant(step, i)));
            stack[top] = (operand){constants[top], 0};
        } else {
            assert(top >= (f >= OPC_ADD));
            operand y = stack[top];
            top -= f >= OPC_ADD;
            bool last = i == formula->length - 1 && !formula->negative_only;
            int32_t *to = last ? x->word : results[top].word;
            FOR_PRIMITIVE(f, apply, stack[top], y, step->away, count, to);
            stack[top] = (operand){to, -1};
        }
        /* Under IEEE 754 a NaN matters if it signals, as only an input can, or if it may win. */
        bool input = f == OPC_T || (f == OPC_X && (step->job->c->copies || step->job->c->nan));
        bool watched = departs || (input && step->job->c->drops_nan);
        if (watched && !opc_are_ordinary(model, stack[top].data, stack[top].mask ? count : 1))
            return false;
    }
    assert(top == 0);
    for (int i = 0; i < count && stack[0].data != x->word; i += WORDS) {
        vi y = (vi)at(stack[0], i);
        if (formula->negative_only)
            y = choose_words((vf)load_words(x->word + i) > 0, load_words(x->word + i), y);
        store_words(x->word + i, y);
    }
    return true;
}

void opc_block_widen(const opc_job *job, const opc_exact_block *from, bool integer, int count,
                     opc_bounded_block *to)
{
    bool watched = job->c->drops_nan && !integer;
    for (int i = 0; i < count; i += WORDS) {
        vi x = load_words(from->word + i), lo = x, hi = x;
        if (watched) {
            vi signalling = nan_words(x) & ((x & 0x400000) == 0);
            lo = choose_words(signalling, (vi)floats(-INFINITY), x);
            hi = choose_words(signalling, (vi)floats(INFINITY), x);
        }
        UNROLL
        for (int half = 0; half < 2; half++) {
            int place = i + half * DOUBLES;
            vd value = as_doubles(x, half, integer);
            store_doubles(to->value + place, value);
            store_doubles(to->range.lo + place, watched ? widen((vf)lo, half) : value);
            store_doubles(to->range.hi + place, watched ? widen((vf)hi, half) : value);
        }
    }
}
