#include "ref/core/post.h"

#include <pthread.h>
#include <string.h>

#define SOFTPLUS "max(x, 0) + log1p(exp(-abs(x)))"
/* The second operand takes over where exp overflows. It is max(|x|, 88.72), but keeps a NaN. */
#define TEXTBOOK_SOFTPLUS "min(log(1 + exp(x)), abs(x) + max(88.72 - abs(x), 0))"
#define HARDSIGMOID "min(max(x / 6 + 0.5, 0), 1)"
#define GELU_CUBIC "(x + 0.044715 * x * x * x)"

const opc_post_info opc_posts[] = {
    {"relu", OPC_POST_UNARY, 0, "max(x, 0)", NULL, true},
    {"leaky_relu", OPC_POST_UNARY, 1, "x > 0 ? x : A * x", NULL, false},
    {"clamp", OPC_POST_UNARY, 2, "min(max(x, A), B)", NULL, true},
    {"scale", OPC_POST_UNARY, 1, "A * x", NULL, false},
    {"linear", OPC_POST_UNARY, 2, "A * x + B", NULL, false},
    {"abs", OPC_POST_UNARY, 0, "abs(x)", NULL, false},
    {"square", OPC_POST_UNARY, 0, "sqr(x)", NULL, false},
    {"sqrt", OPC_POST_UNARY, 0, "sqrt(x)", NULL, false},
    {"not", OPC_POST_UNARY, 0, "eq(x, 0)", NULL, false},
    {"round", OPC_POST_UNARY, 0, "round(x)", NULL, false},
    {"pow", OPC_POST_UNARY, 1, "pow(x, A)", NULL, true},
    {"exp", OPC_POST_UNARY, 0, "exp(x)", NULL, false},
    {"log", OPC_POST_UNARY, 0, "log(x)", NULL, false},
    {"log2", OPC_POST_UNARY, 0, "log2(x)", NULL, false},
    {"logistic", OPC_POST_UNARY, 0, "exp(min(x, 0)) / (1 + exp(-abs(x)))", "1 / (1 + exp(-x))",
     false},
    {"tanh", OPC_POST_UNARY, 0, "tanh(x)", NULL, false},
    {"elu", OPC_POST_UNARY, 1, "x > 0 ? x : A * expm1(x)", "x > 0 ? x : A * (exp(x) - 1)", false},
    {"softplus", OPC_POST_UNARY, 0, SOFTPLUS, TEXTBOOK_SOFTPLUS, false},
    {"swish", OPC_POST_UNARY, 1, "x * (exp(min(A * x, 0)) / (1 + exp(-abs(A * x))))",
     "x * (1 / (1 + exp(-(A * x))))", false},
    {"mish", OPC_POST_UNARY, 0, "x * tanh(" SOFTPLUS ")", "x * tanh(log(1 + exp(x)))", false},
    {"hardsigmoid", OPC_POST_UNARY, 0, HARDSIGMOID, "min(max((x + 3) / 6, 0), 1)", true},
    {"hardswish", OPC_POST_UNARY, 0, "x * " HARDSIGMOID, "x * min(max(x + 3, 0), 6) / 6", false},
    {"gelu_erf", OPC_POST_UNARY, 0, "0.5 * x * erfc(-x * 0.7071067811865476)",
     "0.5 * x * (1 + erf(x * 0.7071067811865476))", false},
    {"gelu_tanh", OPC_POST_UNARY, 0, "x / (1 + exp(-1.5957691216057308 * " GELU_CUBIC "))",
     "0.5 * x * (1 + tanh(0.7978845608028654 * " GELU_CUBIC "))", false},
    {"sin", OPC_POST_UNARY, 0, "sin(x)", NULL, false},
    {"cos", OPC_POST_UNARY, 0, "cos(x)", NULL, false},
    {"asin", OPC_POST_UNARY, 0, "asin(x)", NULL, false},
    {"acos", OPC_POST_UNARY, 0, "acos(x)", NULL, false},
    {"sinh", OPC_POST_UNARY, 0, "sinh(x)", NULL, false},
    {"cosh", OPC_POST_UNARY, 0, "cosh(x)", NULL, false},
    {"add", OPC_POST_TENSOR, 0, "x + t", NULL, false},
    {"sub", OPC_POST_TENSOR, 0, "x - t", NULL, false},
    {"mul", OPC_POST_TENSOR, 0, "x * t", NULL, false},
    {"div", OPC_POST_TENSOR, 0, "x / t", NULL, false},
    {"min", OPC_POST_TENSOR, 0, "min(x, t)", NULL, true},
    {"max", OPC_POST_TENSOR, 0, "max(x, t)", NULL, true},
    {"eq", OPC_POST_TENSOR, 0, "eq(x, t)", NULL, false},
    {"ne", OPC_POST_TENSOR, 0, "ne(x, t)", NULL, false},
    {"lt", OPC_POST_TENSOR, 0, "lt(x, t)", NULL, false},
    {"le", OPC_POST_TENSOR, 0, "le(x, t)", NULL, false},
    {"gt", OPC_POST_TENSOR, 0, "gt(x, t)", NULL, false},
    {"ge", OPC_POST_TENSOR, 0, "ge(x, t)", NULL, false},
    {"prelu", OPC_POST_TENSOR, 0, "x > 0 ? x : t * x", NULL, false},
    {"sum", OPC_POST_SUM, 1, "x + A * t", NULL, false},
    {"narrow", OPC_POST_NARROW, 0, "x", NULL, false},
};

const int opc_post_count = OPC_COUNT(opc_posts);

static const char *const scopes[] = {"scalar", "channel", "full"};

static opc_formula formulas[OPC_COUNT(opc_posts)], textbooks[OPC_COUNT(opc_posts)];
static pthread_once_t compiled = PTHREAD_ONCE_INIT;

static void compile_all(void)
{
    for (int kind = 0; kind < opc_post_count; kind++) {
        opc_formula_compile(opc_posts[kind].formula, &formulas[kind]);
        if (opc_posts[kind].textbook)
            opc_formula_compile(opc_posts[kind].textbook, &textbooks[kind]);
    }
}

const opc_formula *opc_post_formula(int kind)
{
    pthread_once(&compiled, compile_all);
    return &formulas[kind];
}

const opc_formula *opc_post_textbook(int kind)
{
    pthread_once(&compiled, compile_all);
    return opc_posts[kind].textbook ? &textbooks[kind] : NULL;
}

int opc_post_find(const char *name)
{
    for (int kind = 0; kind < opc_post_count; kind++)
        if (!strcmp(opc_posts[kind].name, name))
            return kind;
    return -1;
}

static opc_status parse_scope(const char *name, const char *text, opc_post *step)
{
    for (int scope = 0; text && scope < OPC_COUNT(scopes); scope++)
        if (!strcmp(text, scopes[scope])) {
            step->scope = (opc_post_scope)scope;
            return OPC_OK;
        }
    return opc_fail("step %s must end in :scalar, :channel or :full", name);
}

opc_status opc_post_parse(char *text, opc_post *step)
{
    const char *name = strsep(&text, ":");
    *step = (opc_post){.kind = opc_post_find(name), .input = -1};
    if (step->kind < 0)
        return opc_fail("'%s' is not a post-op; `opcert help post` lists them", name);
    const opc_post_info *info = &opc_posts[step->kind];
    if (info->form == OPC_POST_TENSOR)
        return parse_scope(name, text, step);

    int given = 0;
    for (; text && given < info->parameters; given++) {
        const char *number = strsep(&text, ":");
        if (!opc_parse_real(number, given ? &step->b : &step->a))
            return opc_fail("'%s' in step %s is not a finite f32 number", number, name);
    }
    if (text || given < info->parameters)
        return opc_fail("step %s takes %d number%s, as in %s%.*s", name, info->parameters,
                        info->parameters == 1 ? "" : "s", name, 2 * info->parameters, ":1:2");
    if (!strcmp(name, "clamp") && step->a > step->b)
        return opc_fail("clamp's low end %g is above its high end %g", step->a, step->b);
    return OPC_OK;
}

void opc_text_add_post(opc_text *text, const opc_post *step)
{
    const opc_post_info *info = &opc_posts[step->kind];
    opc_text_add(text, "%s", info->name);
    if (info->form == OPC_POST_TENSOR)
        opc_text_add(text, ":%s", scopes[step->scope]);
    for (int i = 0; i < info->parameters; i++) {
        opc_text_add(text, ":");
        opc_text_add_real(text, i ? step->b : step->a);
    }
}
