/* The expected values of a formula, in f64: ref/core/formula.c, a block at a time. */
#include <assert.h>
#include <sleef.h>

#include "ref/simd/block.h"

vd opc_vector_function(opc_primitive f, vd x)
{
    switch (f) {
    case OPC_EXP: return SLEEF(exp, u10)(x);
    case OPC_EXPM1: return SLEEF(expm1, u10)(x);
    case OPC_LOG: return SLEEF(log, u10)(x);
    case OPC_LOG1P: return SLEEF(log1p, u10)(x);
    case OPC_LOG2: return SLEEF(log2, u10)(x);
    case OPC_TANH: return SLEEF(tanh, u10)(x);
    case OPC_ERF: return SLEEF(erf, u10)(x);
    case OPC_ERFC: return SLEEF(erfc, u15)(x);
    case OPC_SIN: return SLEEF(sin, u10)(x);
    case OPC_COS: return SLEEF(cos, u10)(x);
    case OPC_ASIN: return SLEEF(asin, u10)(x);
    case OPC_ACOS: return SLEEF(acos, u10)(x);
    case OPC_SINH: return SLEEF(sinh, u10)(x);
    default: return SLEEF(cosh, u10)(x);
    }
}

vd opc_vector_pair_function(opc_primitive f, vd x, vd y)
{
    return f == OPC_POW ? SLEEF(pow, u10)(x, y) : SLEEF(fmod, )(x, y);
}

/* Element i is at data[i & mask], so a constant is one vector. */
typedef struct {
    const double *data;
    int mask;
} operand;

INLINE vd at(operand x, int i)
{
    return load_doubles(x.data + (i & x.mask));
}

INLINE void apply(opc_primitive f, operand x, operand y, bool away, int count, double *out)
{
    for (int i = 0; i < count; i += DOUBLES)
        store_doubles(out + i, f < OPC_ADD ? apply_unary(f, at(x, i), away)
                                           : apply_binary(f, at(x, i), at(y, i)));
}

void opc_block_values(const opc_block_step *step, const double *x, const double *t, double *out)
{
    const opc_formula *formula = step->formula;
    _Alignas(VECTOR_BYTES) double results[OPC_FORMULA_DEPTH][BLOCK];
    _Alignas(VECTOR_BYTES) double constants[OPC_FORMULA_DEPTH][DOUBLES];
    operand stack[OPC_FORMULA_DEPTH];
    int top = -1, count = step->count;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive f = formula->code[i].primitive;
        if (f == OPC_X || f == OPC_T) {
            stack[++top] = (operand){f == OPC_X ? x : t, -1};
        } else if (f <= OPC_NUMBER) {
            top++;
            store_doubles(constants[top], doubles(opc_step_constant(step, i)));
            stack[top] = (operand){constants[top], 0};
        } else {
            assert(top >= (f >= OPC_ADD));
            operand y = stack[top];
            top -= f >= OPC_ADD;
            double *to = i == formula->length - 1 && !formula->negative_only ? out : results[top];
            FOR_PRIMITIVE(f, apply, stack[top], y, step->away, count, to);
            stack[top] = (operand){to, -1};
        }
    }
    assert(top == 0);
    for (int i = 0; i < count && stack[0].data != out; i += DOUBLES) {
        vd y = at(stack[0], i);
        if (formula->negative_only)
            y = choose(lt(doubles(0), load_doubles(x + i)), load_doubles(x + i), y);
        store_doubles(out + i, y);
    }
}
