/*
 * Arithmetic on blocks of elements, in two forms. An exact block holds words (element.h), each the
 * only right answer. A bounded block holds what the scalar code does: an f64 value and a range.
 * Functions work on whole vectors, so they also read and write what follows `count`.
 */
#ifndef OPC_BLOCK_H
#define OPC_BLOCK_H

#include "ref/core/op.h"
#include "ref/simd/vec.h"

#define opc_are_ordinary TIERED(opc_are_ordinary)
#define opc_exact_formula TIERED(opc_exact_formula)
#define opc_vector_function TIERED(opc_vector_function)
#define opc_vector_pair_function TIERED(opc_vector_pair_function)
#define opc_block_values TIERED(opc_block_values)
#define opc_block_ranges TIERED(opc_block_ranges)
#define opc_block_widen TIERED(opc_block_widen)

#define BLOCK 512
#define BLOCK_ROOM (BLOCK + 2 * WORDS)

typedef struct {
    _Alignas(VECTOR_BYTES) int32_t word[BLOCK_ROOM];
} opc_exact_block;

typedef struct {
    _Alignas(VECTOR_BYTES) double lo[BLOCK_ROOM];
    double hi[BLOCK_ROOM];
} opc_range_block;

typedef struct {
    _Alignas(VECTOR_BYTES) double value[BLOCK_ROOM];
    opc_range_block range;
} opc_bounded_block;

/* A formula, with all that it needs but x and t. */
typedef struct {
    const opc_formula *formula;
    const opc_job *job;
    float a, b;
    bool away;
    int count;
} opc_block_step;

/* Whether the model treats all these f32 values as IEEE 754 does, and none is a NaN. */
bool opc_are_ordinary(const opc_model *model, const int32_t *word, int count);

/* Replaces x. Returns false if some element may have more than one right answer. */
bool opc_exact_formula(const opc_block_step *step, opc_exact_block *x, const opc_exact_block *t);

/* opc_formula_value() and opc_formula_range(). `out` may be x; t holds an input's elements, as f32.
 */
void opc_block_values(const opc_block_step *step, const double *x, const double *t, double *out);
void opc_block_ranges(const opc_block_step *step, const opc_range_block *x,
                      const opc_range_block *t, opc_range_block *out);

/* opc_input_element(), from words. */
void opc_block_widen(const opc_job *job, const opc_exact_block *from, bool integer, int count,
                     opc_bounded_block *to);

/* The primitives that SLEEF computes. */
vd opc_vector_function(opc_primitive f, vd x);
vd opc_vector_pair_function(opc_primitive f, vd x, vd y);

/* opc_apply1() and opc_apply2(). */
INLINE vd apply_unary(opc_primitive f, vd x, bool away)
{
    switch (f) {
    case OPC_NEG: return -x;
    case OPC_ABS: return absolute(x);
    case OPC_ROUND: return whole(x, away);
    case OPC_SQR: return x * x;
    case OPC_SQRT: return square_root(x);
    default: return opc_vector_function(f, x);
    }
}

INLINE vd apply_binary(opc_primitive f, vd x, vd y)
{
    vd yes = doubles(1), no = doubles(0);
    switch (f) {
    case OPC_ADD: return x + y;
    case OPC_SUB: return x - y;
    case OPC_MUL: return x * y;
    case OPC_DIV: return x / y;
    case OPC_MIN: return choose(is_nan(x), y, lower(x, y));
    case OPC_MAX: return choose(is_nan(x), y, higher(x, y));
    case OPC_EQ: return choose(eq(x, y), yes, no);
    case OPC_NE: return choose(eq(x, y), no, yes);
    case OPC_LT: return choose(lt(x, y), yes, no);
    case OPC_LE: return choose(le(x, y), yes, no);
    case OPC_GT: return choose(lt(y, x), yes, no);
    case OPC_GE: return choose(le(y, x), yes, no);
    default: return opc_vector_pair_function(f, x, y);
    }
}

/* The value of OPC_A, OPC_B or OPC_NUMBER at place i of the code. */
static inline double opc_step_constant(const opc_block_step *step, int i)
{
    opc_primitive f = step->formula->code[i].primitive;
    return f == OPC_A ? step->a : f == OPC_B ? step->b : step->formula->code[i].number;
}

/* Calls an inline function with `f` as its first argument: a constant, for the common ones. */
#define FOR_PRIMITIVE(f, function, ...)                      \
    do {                                                     \
        switch (f) {                                         \
        case OPC_ADD: function(OPC_ADD, __VA_ARGS__); break; \
        case OPC_SUB: function(OPC_SUB, __VA_ARGS__); break; \
        case OPC_MUL: function(OPC_MUL, __VA_ARGS__); break; \
        case OPC_MIN: function(OPC_MIN, __VA_ARGS__); break; \
        case OPC_MAX: function(OPC_MAX, __VA_ARGS__); break; \
        default: function(f, __VA_ARGS__);                   \
        }                                                    \
    } while (0)

#endif
