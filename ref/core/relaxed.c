#include "ref/core/relaxed.h"

#include <pthread.h>

/* A device may compute these from other functions, or else within DERIVED_ULPS. */
static const char *const derivations[OPC_PRIMITIVES] = {
    [OPC_EXPM1] = "exp(x) - 1",
    [OPC_LOG1P] = "log(x + 1)",
    [OPC_SINH] = "0.5 * (exp(x) - exp(-x))",
    [OPC_COSH] = "0.5 * (exp(x) + exp(-x))",
    [OPC_TANH] = "(exp(x) - exp(-x)) / (exp(x) + exp(-x))",
};

#define DERIVED_ULPS 8192

static opc_formula derived[OPC_PRIMITIVES];
static pthread_once_t compiled = PTHREAD_ONCE_INIT;

static void compile_all(void)
{
    for (int f = 0; f < OPC_PRIMITIVES; f++)
        if (derivations[f])
            opc_formula_compile(derivations[f], &derived[f]);
}

static double largest(opc_range r)
{
    return fmax(fabs(r.lo), fabs(r.hi));
}

static opc_range widened(opc_range r, double error)
{
    return (opc_range){r.lo - error, r.hi + error};
}

/* exp and exp2 of x. */
static opc_range exponential(opc_range x, opc_range y, const opc_model *model)
{
    return opc_within_ulps(y, opc_exp_ulps(floor(2 * largest(x)) / 2, model), model);
}

static opc_range logarithm(opc_range x, opc_range y, const opc_model *model)
{
    opc_range usual = opc_within_ulps(y, opc_ulps(OPC_LOG, model), model);
    return x.hi >= 0.5 && x.lo <= 2 ? opc_hull(usual, widened(y, 0x1p-21)) : usual;
}

opc_range opc_relaxed_function(opc_primitive f, opc_range x, opc_range y, const opc_model *model)
{
    switch (f) {
    case OPC_EXP: return exponential(x, y, model);
    case OPC_LOG:
    case OPC_LOG2: return logarithm(x, y, model);
    case OPC_SIN:
    case OPC_COS: return largest(x) <= M_PI ? widened(y, 0x1p-11) : OPC_OPEN;
    case OPC_ASIN:
    case OPC_ACOS: return opc_within_ulps(y, 4096, model);
    default: break;
    }
    if (!derivations[f])
        return opc_within_ulps(y, opc_ulps(f, model), model);
    if ((f == OPC_SINH || f == OPC_COSH) && largest(x) > 88)
        return OPC_OPEN;
    pthread_once(&compiled, compile_all);
    const opc_range variables[OPC_VARIABLES] = {x};
    opc_model unwatched = *model; /* the kernel makes one call, and not these */
    unwatched.watcher = NULL;
    return opc_hull(opc_within_ulps(y, DERIVED_ULPS, model),
                    opc_formula_range(&derived[f], variables, &unwatched, false));
}

static bool lies_within(opc_range r, double limit)
{
    return largest(r) <= limit && (r.lo >= 1 / limit || r.hi <= -1 / limit);
}

/* Division has a limit only where it cannot overflow as a product with a reciprocal. */
static bool is_divisible(opc_range x, opc_range y)
{
    if (x.lo == 1 && x.hi == 1)
        return lies_within(y, 0x1p126);
    return (lies_within(x, 0x1p62) || largest(x) == 0) && lies_within(y, 0x1p62);
}

static double exp2_of(double x)
{
    return opc_apply2(OPC_POW, 2, x);
}

/* pow may be exp2(y * log2(|x|)), with the sign of the true result. `usual` is not open. */
static opc_range power(opc_range x, opc_range y, opc_range usual, const opc_model *model)
{
    if (x.lo == 0 && x.hi == 0 && y.lo > 0)
        return usual;
    if ((x.lo <= 0 && x.hi >= 0) || (x.lo < 0 && largest(y) > 0x1p24))
        return OPC_OPEN;
    opc_range size = x.lo > 0 ? x : (opc_range){-x.hi, -x.lo};
    opc_range logs = {opc_apply1(OPC_LOG2, size.lo, false), opc_apply1(OPC_LOG2, size.hi, false)};
    opc_range exponent = opc_range_apply2(OPC_MUL, y, logarithm(size, logs, model), model);
    opc_range result =
        exponential(exponent, (opc_range){exp2_of(exponent.lo), exp2_of(exponent.hi)}, model);
    if (x.lo < 0 && fmod(y.lo, 2) != 0)
        result = (opc_range){-result.hi, -result.lo};
    return opc_hull(result, opc_within_ulps(usual, DERIVED_ULPS, model));
}

/*
 * A compiler may also regroup. Any order of n additions errs by less than n u times the sum of the
 * magnitudes, and each addition here is charged for a run of 8. A product or quotient may trade its
 * rounding for those of a folded constant or a reciprocal.
 */
static double regrouping(opc_primitive f, opc_range x, opc_range y, opc_range usual,
                         const opc_model *model)
{
    double u = model->regroups ? opc_unit_roundoff(model) : 0;
    if (f == OPC_ADD || f == OPC_SUB)
        return 8 * u * (largest(x) + largest(y));
    return f == OPC_MUL || f == OPC_DIV ? 4 * u * largest(usual) : 0;
}

opc_range opc_relaxed_operation(opc_primitive f, opc_range x, opc_range y, opc_range usual,
                                const opc_model *model)
{
    if (opc_is_open(usual) || (f == OPC_DIV && !is_divisible(x, y)))
        return OPC_OPEN;
    if (f == OPC_POW)
        return power(x, y, usual, model);
    double error = regrouping(f, x, y, usual, model);
    if (error == 0)
        return usual;
    return opc_fusable(opc_flushed_below(widened(usual, error), 0x1p-126), model);
}
