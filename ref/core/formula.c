#include "ref/core/formula.h"

#include <assert.h>
#include <locale.h>
#include <math.h>
#include <sleef.h>
#include <stdlib.h>
#include <string.h>

const opc_primitive_info opc_primitives[OPC_PRIMITIVES] = {
    [OPC_X] = {"x", 0, 0},       [OPC_T] = {"t", 0, 0},         [OPC_A] = {"A", 0, 0},
    [OPC_B] = {"B", 0, 0},       [OPC_NUMBER] = {"#", 0, 0},    [OPC_NEG] = {"neg", 0, 0},
    [OPC_ABS] = {"abs", 0, 0},   [OPC_ROUND] = {"round", 0, 0}, [OPC_SQR] = {"sqr", 0, 0},
    [OPC_SQRT] = {"sqrt", 3, 4}, [OPC_EXP] = {"exp", 3, 4},     [OPC_EXPM1] = {"expm1", 3, 4},
    [OPC_LOG] = {"log", 3, 4},   [OPC_LOG1P] = {"log1p", 2, 4}, [OPC_LOG2] = {"log2", 3, 4},
    [OPC_TANH] = {"tanh", 5, 5}, [OPC_ERF] = {"erf", 16, 16},   [OPC_ERFC] = {"erfc", 16, 16},
    [OPC_SIN] = {"sin", 4, 4},   [OPC_COS] = {"cos", 4, 4},     [OPC_ASIN] = {"asin", 4, 4},
    [OPC_ACOS] = {"acos", 4, 4}, [OPC_SINH] = {"sinh", 4, 4},   [OPC_COSH] = {"cosh", 4, 4},
    [OPC_ADD] = {"+", 0, 0},     [OPC_SUB] = {"-", 0, 0},       [OPC_MUL] = {"*", 0, 0},
    [OPC_DIV] = {"/", 2.5, 3},   [OPC_POW] = {"pow", 16, 16},   [OPC_FMOD] = {"fmod", 0, 0},
    [OPC_MIN] = {"min", 0, 0},   [OPC_MAX] = {"max", 0, 0},     [OPC_EQ] = {"eq", 0, 0},
    [OPC_NE] = {"ne", 0, 0},     [OPC_LT] = {"lt", 0, 0},       [OPC_LE] = {"le", 0, 0},
    [OPC_GT] = {"gt", 0, 0},     [OPC_GE] = {"ge", 0, 0},
};

typedef struct {
    const char *next;
    opc_formula *formula;
    locale_t locale;
} parser;

static void emit(parser *p, opc_primitive primitive, double number)
{
    opc_formula *f = p->formula;
    assert(f->length < OPC_COUNT(f->code));
    f->code[f->length].primitive = primitive;
    f->code[f->length++].number = number;
}

static bool take(parser *p, char wanted)
{
    p->next += strspn(p->next, " ");
    if (*p->next != wanted)
        return false;
    p->next++;
    return true;
}

static opc_primitive take_name(parser *p)
{
    size_t length = strcspn(p->next, " (),");
    int i = 0;
    while (strlen(opc_primitives[i].name) != length ||
           strncmp(opc_primitives[i].name, p->next, length) != 0) {
        i++;
        assert(i < OPC_PRIMITIVES);
    }
    p->next += length;
    return (opc_primitive)i;
}

static void parse_sum(parser *p);

static void parse_factor(parser *p)
{
    if (take(p, '-')) {
        parse_factor(p);
        emit(p, OPC_NEG, 0);
    } else if (take(p, '(')) {
        parse_sum(p);
        take(p, ')');
    } else if (*p->next >= '0' && *p->next <= '9') {
        char *end;
        emit(p, OPC_NUMBER, strtod_l(p->next, &end, p->locale));
        p->next = end;
    } else {
        opc_primitive primitive = take_name(p);
        if (take(p, '(')) {
            do
                parse_sum(p);
            while (take(p, ','));
            take(p, ')');
        }
        emit(p, primitive, 0);
    }
}

static void parse_product(parser *p)
{
    parse_factor(p);
    for (bool times; (times = take(p, '*')) || take(p, '/');) {
        parse_factor(p);
        emit(p, times ? OPC_MUL : OPC_DIV, 0);
    }
}

static void parse_sum(parser *p)
{
    parse_product(p);
    for (bool plus; (plus = take(p, '+')) || take(p, '-');) {
        parse_product(p);
        emit(p, plus ? OPC_ADD : OPC_SUB, 0);
    }
}

void opc_formula_compile(const char *text, opc_formula *formula)
{
    static const char branch[] = "x > 0 ? x : ";
    *formula = (opc_formula){.negative_only = !strncmp(text, branch, strlen(branch))};
    parser p = {text + (formula->negative_only ? strlen(branch) : 0), formula,
                newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    parse_sum(&p);
    freelocale(p.locale);
    assert(!*p.next);

    int roundings = 0;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive primitive = formula->code[i].primitive;
        bool adds = primitive == OPC_ADD || primitive == OPC_SUB;
        bool multiplies = primitive == OPC_MUL || primitive == OPC_SQR;
        formula->adds |= adds;
        formula->multiplies |= multiplies;
        formula->selects |= primitive == OPC_MIN || primitive == OPC_MAX;
        formula->operations += opc_primitives[primitive].full_ulps > 0 || adds || multiplies;
        roundings += opc_primitives[primitive].full_ulps > 0 ? 2 : adds || multiplies;
    }
    formula->exact = roundings <= 1;
}

/* SLEEF's cinz functions give the same bits as their vector forms on every processor. */
double opc_apply1(opc_primitive primitive, double x, bool away)
{
    switch (primitive) {
    case OPC_NEG: return -x;
    case OPC_ABS: return fabs(x);
    case OPC_ROUND: return away ? round(x) : rint(x);
    case OPC_SQR: return x * x;
    case OPC_SQRT: return sqrt(x);
    case OPC_EXP: return Sleef_cinz_expd1_u10purec(x);
    case OPC_EXPM1: return Sleef_cinz_expm1d1_u10purec(x);
    case OPC_LOG: return Sleef_cinz_logd1_u10purec(x);
    case OPC_LOG1P: return Sleef_cinz_log1pd1_u10purec(x);
    case OPC_LOG2: return Sleef_cinz_log2d1_u10purec(x);
    case OPC_TANH: return Sleef_cinz_tanhd1_u10purec(x);
    case OPC_ERF: return Sleef_cinz_erfd1_u10purec(x);
    case OPC_ERFC: return Sleef_cinz_erfcd1_u15purec(x);
    case OPC_SIN: return Sleef_cinz_sind1_u10purec(x);
    case OPC_COS: return Sleef_cinz_cosd1_u10purec(x);
    case OPC_ASIN: return Sleef_cinz_asind1_u10purec(x);
    case OPC_ACOS: return Sleef_cinz_acosd1_u10purec(x);
    case OPC_SINH: return Sleef_cinz_sinhd1_u10purec(x);
    default: return Sleef_cinz_coshd1_u10purec(x);
    }
}

double opc_apply2(opc_primitive primitive, double x, double y)
{
    switch (primitive) {
    case OPC_ADD: return x + y;
    case OPC_SUB: return x - y;
    case OPC_MUL: return x * y;
    case OPC_DIV: return x / y;
    case OPC_POW: return Sleef_cinz_powd1_u10purec(x, y);
    case OPC_FMOD: return fmod(x, y);
    case OPC_MIN: return y < x || isnan(x) ? y : x;
    case OPC_MAX: return y > x || isnan(x) ? y : x;
    case OPC_EQ: return x == y;
    case OPC_NE: return x != y;
    case OPC_LT: return x < y;
    case OPC_LE: return x <= y;
    case OPC_GT: return x > y;
    default: return x >= y;
    }
}

double opc_formula_value(const opc_formula *formula, const double variable[OPC_VARIABLES],
                         bool away)
{
    if (formula->negative_only && variable[OPC_X] > 0)
        return variable[OPC_X];
    double stack[OPC_FORMULA_DEPTH] = {0};
    int top = -1;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive primitive = formula->code[i].primitive;
        if (primitive <= OPC_NUMBER) {
            stack[++top] = primitive == OPC_NUMBER ? formula->code[i].number : variable[primitive];
        } else if (primitive < OPC_ADD) {
            assert(top >= 0);
            stack[top] = opc_apply1(primitive, stack[top], away);
        } else {
            assert(top >= 1);
            top--;
            stack[top] = opc_apply2(primitive, stack[top], stack[top + 1]);
        }
    }
    return stack[0];
}
