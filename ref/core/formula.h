/*
 * The formulas in the tables of post-ops and of ops' modes, compiled from text such as "1 / (1 +
 * exp(-x))" to postfix code. One formula gives the expected value (in f64) and the interval
 * (range.h).
 */
#ifndef OPC_FORMULA_H
#define OPC_FORMULA_H

#include "ref/core/base.h"

typedef enum {
    /* Pushed: the running value, a tensor's element, the step's parameters, a constant. */
    OPC_X,
    OPC_T,
    OPC_A,
    OPC_B,
    OPC_NUMBER,
    /* One argument. */
    OPC_NEG,
    OPC_ABS,
    OPC_ROUND,
    OPC_SQR,
    OPC_SQRT,
    OPC_EXP,
    OPC_EXPM1,
    OPC_LOG,
    OPC_LOG1P,
    OPC_LOG2,
    OPC_TANH,
    OPC_ERF,
    OPC_ERFC,
    OPC_SIN,
    OPC_COS,
    OPC_ASIN,
    OPC_ACOS,
    OPC_SINH,
    OPC_COSH,
    /* Two arguments. */
    OPC_ADD,
    OPC_SUB,
    OPC_MUL,
    OPC_DIV,
    OPC_POW,
    OPC_FMOD,
    OPC_MIN,
    OPC_MAX,
    OPC_EQ,
    OPC_NE,
    OPC_LT,
    OPC_LE,
    OPC_GT,
    OPC_GE,
    OPC_PRIMITIVES
} opc_primitive;

#define OPC_VARIABLES 4
#define OPC_FORMULA_DEPTH 8

typedef struct {
    const char *name;
    /* The error that the OpenCL C specification allows, in ULP; 0 if exact or correctly rounded. */
    double full_ulps, embedded_ulps;
} opc_primitive_info;

extern const opc_primitive_info opc_primitives[OPC_PRIMITIVES];

typedef struct {
    struct {
        opc_primitive primitive;
        double number;
    } code[32];
    int length;
    bool negative_only; /* written "x > 0 ? x : ...": the code is the part after the colon */
    bool exact;         /* at most one rounding, and a correct one: f32 and f64 agree */
    bool adds, multiplies;
    bool selects;   /* it takes a minimum or a maximum */
    int operations; /* that may round */
} opc_formula;

/* The text comes from our own tables, so it is trusted to be well formed. */
void opc_formula_compile(const char *text, opc_formula *formula);

/* One primitive in f64. `away` is the tie rule of OPC_ROUND. min and max ignore a NaN. */
double opc_apply1(opc_primitive primitive, double x, bool away);
double opc_apply2(opc_primitive primitive, double x, double y);

double opc_formula_value(const opc_formula *formula, const double variable[OPC_VARIABLES],
                         bool away);

#endif
