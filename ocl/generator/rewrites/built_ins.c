/*
 * An integer built-in or operator, on some type and width, must agree with its definition in 64
 * bits. The operands come from the value's bits, and the value is spoilt where they disagree.
 */
#include "ocl/generator/rewrites/rewrites.h"

typedef struct {
    opc_ref narrow[3], wide[3]; /* the same numbers */
    opc_scalar scalar;
    int bits;
} operands;

static opc_ref saturated(opc_builder *b, const operands *o, opc_ref x)
{
    double half = ldexp(1, o->bits - 1);
    bool is_signed = opc_is_signed(o->scalar);
    return OP(MAX, OP(MIN, x, LIKE(x, (is_signed ? half : 2 * half) - 1)),
              LIKE(x, is_signed ? -half : 0));
}

/* A product of two uints needs all 64 bits. */
static opc_ref product(opc_builder *b, const operands *o, opc_ref added)
{
    opc_scalar scalar = opc_is_signed(o->scalar) ? OPC_C_LONG : OPC_C_ULONG;
    return OP(ADD, OP(MUL, opc_convert(b, scalar, o->wide[0]), opc_convert(b, scalar, o->wide[1])),
              opc_convert(b, scalar, added));
}

/* Gives the result in the narrow type, and sets its definition. */
static opc_ref multiplied(opc_builder *b, const operands *o, opc_ref *definition)
{
    const opc_ref *n = o->narrow;
    opc_ref whole = product(b, o, IS("mad_sat") ? o->wide[2] : LIKE(*o->wide, 0));
    if (IS("mad_sat")) {
        *definition = saturated(b, o, whole);
        return OP(MAD_SAT, n[0], n[1], n[2]);
    }
    *definition = OP(SHR, whole, LIKE(whole, o->bits));
    if (IS("mul_hi"))
        return OP(MUL_HI, n[0], n[1]);
    opc_ref added = OP(AND, n[2], LIKE(n[2], 1)); /* so that a signed sum cannot overflow */
    *definition = OP(ADD, *definition, opc_convert(b, NODE(whole)->type.scalar, added));
    return OP(MAD_HI, n[0], n[1], added);
}

static opc_ref operated(opc_builder *b, const operands *o, opc_ref *definition)
{
    const opc_ref *n = o->narrow, *w = o->wide;
    if (IS("divide")) {
        opc_ref divisor = opc_pick(b, 2) ? LIKE(n[1], 3 + opc_pick(b, 98))
                                         : OP(OR, OP(AND, n[1], LIKE(n[1], 63)), LIKE(n[1], 2));
        opc_operation f = opc_pick(b, 2) ? OPC_FN_DIV : OPC_FN_REM;
        *definition = opc_operate(b, f, (opc_ref[3]){w[0], opc_convert(b, OPC_C_LONG, divisor)});
        return opc_operate(b, f, (opc_ref[3]){n[0], divisor});
    }
    if (IS("shift")) {
        *definition = OP(SHR, w[0], OP(AND, w[1], LIKE(w[1], o->bits - 1)));
        return OP(SHR, n[0], OP(AND, n[1], LIKE(n[1], o->bits - 1)));
    }
    if (IS("saturate")) {
        opc_ref sum = OP(ADD, w[0], OP(SUB, w[1], w[2]));
        *definition = saturated(b, o, sum);
        return OP_TO(NODE(*n)->type, SATURATE, sum);
    }
    if (IS("compare")) {
        opc_ctype truth = opc_vector_type(
            NODE(*n)->type.width > 1 ? o->scalar - !opc_is_signed(o->scalar) : OPC_C_INT,
            NODE(*n)->type.width);
        *definition = OP(MAX, w[0], w[1]);
        return OP(SELECT, n[0], n[1], opc_convert(b, o->scalar, OP_TO(truth, LT, n[0], n[1])));
    }
    *definition = OP(MIN, OP(MAX, w[0], OP(MIN, w[1], w[2])), OP(MAX, w[1], w[2]));
    return OP(CLAMP, n[0], OP(MIN, n[1], n[2]), OP(MAX, n[1], n[2]));
}

static opc_ref computed(opc_builder *b, const operands *o, opc_ref *definition)
{
    const opc_ref *n = o->narrow, *w = o->wide;
    opc_ref sum = OP(ADD, w[0], w[1]), difference = OP(SUB, w[0], w[1]), one = LIKE(sum, 1);
    if (IS("add_sat") || IS("sub_sat")) {
        *definition = saturated(b, o, IS("add_sat") ? sum : difference);
        return IS("add_sat") ? OP(ADD_SAT, n[0], n[1]) : OP(SUB_SAT, n[0], n[1]);
    }
    if (IS("hadd") || IS("rhadd")) {
        *definition = OP(SHR, IS("hadd") ? sum : OP(ADD, sum, one), one);
        return IS("hadd") ? OP(HADD, n[0], n[1]) : OP(RHADD, n[0], n[1]);
    }
    if (IS("abs_diff")) {
        /* Halved, since newer specifications leave a difference past the signed type undefined. */
        opc_ref x = OP(SHR, w[0], one), y = OP(SHR, w[1], one), narrow_one = LIKE(*n, 1);
        *definition = OP(SUB, OP(MAX, x, y), OP(MIN, x, y));
        return OP_TO(opc_vector_type(o->scalar + opc_is_signed(o->scalar), NODE(*n)->type.width),
                     ABS_DIFF, OP(SHR, n[0], narrow_one), OP(SHR, n[1], narrow_one));
    }
    return (b->value[0] == 'm' ? multiplied : operated)(b, o, definition);
}

void opc_compare_built_in(opc_builder *b, opc_ref site)
{
    static const char *const names[] = {"p", "q", "r"};
    opc_ref x = opc_go_after(b, site), factors[OPC_MAX_WIDTH] = {0}, definition;
    int width = opc_chosen_number(b->choices, "wide", 1);
    operands o = {.scalar = OPC_C_CHAR + opc_pick(b, OPC_C_UINT)};
    o.bits = 8 * opc_scalar_size(o.scalar);
    for (int i = 0; i < width; i++)
        factors[i] = opc_tree_literal(b->tree, TYPE(UINT), 0x9e3779b9 + 0x7654322u * (unsigned)i);
    opc_ref key = width > 1 ? opc_declare(b, "key", opc_vector(b, width, factors)) : *factors;
    opc_ref mixed = opc_splat(b, width, OP(ADD, AS(UINT, x), CAST(UINT, opc_noise(b, 1000))));
    for (int i = 0; i < OPC_COUNT(names); i++) {
        mixed = opc_declare(b, "mixed", OP(MUL, mixed, key));
        opc_ref top = OP(SHR, mixed, LIKE(mixed, 32 - o.bits));
        opc_scalar unsigned_scalar = o.scalar + opc_is_signed(o.scalar);
        o.narrow[i] = opc_declare(
            b, names[i],
            OP_TO(opc_vector_type(o.scalar, width), AS, opc_convert(b, unsigned_scalar, top)));
        o.wide[i] = opc_convert(b, OPC_C_LONG, o.narrow[i]);
    }
    opc_ref got = opc_declare(b, "got", computed(b, &o, &definition));
    opc_pause(b);
    opc_ref wrong = opc_convert(
        b, OPC_C_UINT, OP(XOR, opc_convert(b, NODE(definition)->type.scalar, got), definition));
    if (width > 1) {
        wrong = opc_declare(b, "wrong", wrong);
        wrong = OP(OR, opc_components(b, wrong, opc_pick(b, width - 1), 1, 1),
                   opc_components(b, wrong, width - 1, 1, 1));
    }
    SET(x, OP(CHOOSE, wrong, LIKE(x, 0), x));
}
