/* Arithmetic that gives a small whole number back exactly. */
#include "ocl/generator/rewrites/rewrites.h"

/* The site's variable, and a variable with its value in the type that the identity works in. */
typedef struct {
    opc_ref site, x;
    int spelling, negation;
    int own; /* the component of x, if that is a vector */
} detour;

static detour begin(opc_builder *b, opc_ref statement, opc_scalar scalar, int width)
{
    detour d = {.site = opc_go_after(b, statement)};
    b->exact = true;
    opc_ref components[OPC_MAX_WIDTH] = {0};
    d.own = opc_pick(b, width);
    for (int i = 0; i < width; i++)
        components[i] = opc_convert(b, scalar, i == d.own ? d.site : INT(i));
    d.x = width > 1 ? opc_vector(b, width, components) : *components;
    d.x = opc_same_ctype(NODE(d.x)->type, NODE(d.site)->type) ? d.site : opc_declare(b, "a", d.x);
    d.spelling = opc_is_real(scalar) ? opc_pick(b, 4) : 0;
    d.negation = opc_pick(b, 4);
    return d;
}

static opc_scalar any_scalar(opc_builder *b)
{
    return opc_pick(b, 4) ? OPC_C_FLOAT : OPC_C_INT;
}

static detour begin_wide(opc_builder *b, opc_ref statement, opc_scalar scalar)
{
    return begin(b, statement, scalar, opc_chosen_number(b->choices, "wide", 1));
}

static opc_ref declare_like(opc_builder *b, const detour *d, const char *name, opc_ref number)
{
    opc_ctype type = NODE(d->x)->type;
    return opc_declare(b, name, opc_splat(b, type.width, opc_convert(b, type.scalar, number)));
}

static void finish(opc_builder *b, const detour *d, opc_ref value)
{
    if (NODE(value)->type.width > 1)
        value = opc_components(b, value, d->own, 1, 1);
    if (value != d->site)
        SET(d->site, opc_convert(b, NODE(d->site)->type.scalar, value));
}

static opc_ref small(opc_builder *b, const detour *d, const char *name)
{
    opc_ref number = opc_noise(b, 3 + opc_pick(b, 5));
    return declare_like(b, d, name, OP(ADD, number, INT(1)));
}

static opc_ref one_or_minus_one(opc_builder *b, const detour *d)
{
    return declare_like(b, d, "c", OP(SUB, INT(1), OP(MUL, opc_noise(b, 2), INT(2))));
}

/* a + c * y, or a - c * y, as the detour spells it. */
static opc_ref plus(opc_builder *b, const detour *d, opc_ref a, opc_ref c, opc_ref y)
{
    return d->spelling > 1 ? OP(FMA, c, y, a)
           : d->spelling   ? OP(MAD, c, y, a)
                           : OP(ADD, a, OP(MUL, c, y));
}

static opc_ref minus(opc_builder *b, const detour *d, opc_ref a, opc_ref c, opc_ref y)
{
    return d->negation > 1 ? plus(b, d, a, OP(NEGATE, c), y)
           : d->negation   ? plus(b, d, a, c, OP(NEGATE, y))
                           : OP(SUB, a, OP(MUL, c, y));
}

static opc_ref halved(opc_builder *b, opc_ref x)
{
    return opc_is_real(NODE(x)->type.scalar) ? OP(MUL, x, LIKE(x, 0.5)) : OP(DIV, x, LIKE(x, 2));
}

/* Rounds of (x, y) to (x + cy, x - cy), as in an FFT, and as many back. */
void opc_sum_and_difference(opc_builder *b, opc_ref site)
{
    detour d = begin_wide(b, site, any_scalar(b));
    int rounds = opc_chosen_number(b->choices, "pairs", 1);
    opc_ref x = d.x, y = small(b, &d, "b"), c = one_or_minus_one(b, &d);
    for (int i = 0; i < rounds; i++) {
        opc_ref sum = opc_declare(b, "sum", plus(b, &d, x, c, y));
        y = opc_declare(b, "difference", minus(b, &d, x, c, y));
        x = sum;
        opc_pause(b);
    }
    for (int i = 0; i < rounds; i++) {
        opc_ref mean = opc_declare(b, "mean", halved(b, OP(ADD, x, y)));
        y = opc_declare(b, "rest", OP(MUL, c, halved(b, OP(SUB, x, y))));
        x = mean;
    }
    finish(b, &d, x);
}

void opc_add_and_remove(opc_builder *b, opc_ref site)
{
    detour d = begin_wide(b, site, any_scalar(b));
    opc_ref y = small(b, &d, "b"), c = IS("term")      ? LIKE(y, 1)
                                       : IS("product") ? small(b, &d, "c")
                                                       : one_or_minus_one(b, &d);
    bool adds_first = opc_pick(b, 2);
    SET(d.x, (adds_first ? plus : minus)(b, &d, d.x, c, y));
    if (IS("lifting"))
        SET(y, (adds_first ? minus : plus)(b, &d, y, c, d.x));
    opc_pause(b);
    if (IS("lifting"))
        SET(y, (adds_first ? plus : minus)(b, &d, y, c, d.x));
    finish(b, &d, (adds_first ? minus : plus)(b, &d, d.x, c, y));
}

void opc_use_algebra(opc_builder *b, opc_ref site)
{
    detour d = begin_wide(b, site, IS("sign") || IS("round") ? OPC_C_FLOAT : any_scalar(b));
    opc_ref x = d.x, y = small(b, &d, "b"), c = one_or_minus_one(b, &d), t, back;
    if (IS("negate")) {
        t = opc_declare(b, "t", OP(NEGATE, plus(b, &d, OP(NEGATE, y), c, x)));
        back = OP(MUL, OP(NEGATE, c), OP(SUB, t, y));
    } else if (IS("distribute")) {
        t = opc_declare(b, "t", OP(MUL, OP(ADD, x, y), c));
        back = OP(MUL, minus(b, &d, t, c, y), c);
    } else if (IS("factor")) {
        t = opc_declare(b, "t", plus(b, &d, OP(MUL, x, c), c, y));
        back = minus(b, &d, OP(MUL, t, c), OP(MUL, c, c), y);
    } else if (IS("extremes")) {
        t = opc_declare(b, "t", opc_fold_step(b, OPC_FN_MIN, x, y));
        back = OP(SUB, OP(ADD, t, opc_fold_step(b, OPC_FN_MAX, y, x)), y);
    } else if (IS("sign")) {
        t = opc_declare(b, "t", OP(NEGATE, OP(FABS, OP(MUL, x, c))));
        back = OP(COPYSIGN, t, x);
    } else {
        t = opc_declare(b, "t", plus(b, &d, x, c, LIKE(x, 0.25)));
        int way = opc_pick(b, 3);
        back = !way ? OP(RINT, t) : way == 1 ? OP(ROUND, t) : OP(FLOOR, OP(ADD, t, LIKE(t, 0.5)));
    }
    opc_pause(b);
    finish(b, &d, back);
}

/* Stores floats as halves in private memory, perhaps at an odd place, and loads the last again. */
static opc_ref through_stored_halves(opc_builder *b, opc_ref x, int width)
{
    static const int widths[] = {2, 3, 4, 8, 16};
    width = width ? width : widths[opc_pick(b, OPC_COUNT(widths))];
    int first = width > 1 ? opc_pick(b, 2) : 0;
    opc_ref kept = opc_declare_unset(b, "kept", TYPE(USHORT), width > 1 ? first + width : 0);
    kept =
        OP(ADD, opc_point_as(b, TYPE(HALF), width > 1 ? kept : opc_address(b, kept, OPC_PRIVATE)),
           INT(first));
    PUT(EFFECT, 0, OP(VSTORE_HALF, opc_splat(b, width, x), INT(0), kept));
    opc_pause(b);
    x = OP_TO(opc_vector_type(OPC_C_FLOAT, width), VLOAD_HALF, INT(0), kept);
    return width > 1 ? opc_components(b, x, width - 1, 1, 1) : x;
}

/* A small part of the number goes through another type. A half must round away what is added. */
void opc_convert_and_back(opc_builder *b, opc_ref site)
{
    bool stored = IS("stored_half") || IS("stored_halves");
    detour d = begin(b, site, stored ? OPC_C_FLOAT : any_scalar(b), 1);
    opc_scalar scalar = NODE(d.x)->type.scalar;
    opc_ref y = small(b, &d, "b"), back;
    if (stored) {
        back = through_stored_halves(b, OP(ADD, y, LIKE(y, 0x1p-13)), IS("stored_half"));
    } else if (IS("saturate")) {
        opc_ref high = opc_declare(b, "t", OP_TO(TYPE(UCHAR), SATURATE, OP(MUL, y, LIKE(y, 256))));
        opc_pause(b);
        back = OP(ADD, OP(SUB, opc_convert(b, scalar, high), LIKE(y, 255)),
                  opc_convert(b, scalar, OP_TO(TYPE(CHAR), SATURATE, y)));
        opc_ref none = OP_TO(opc_pick(b, 2) ? TYPE(UINT) : TYPE(USHORT), SATURATE, OP(NEGATE, y));
        back = OP(ADD, back, opc_convert(b, scalar, none));
    } else {
        opc_ref t = opc_convert(b, opc_scalar_named(b->value), y),
                big = LIKE(t, IS("long") ? 0x1p33 : 200);
        t = opc_declare(b, "t", OP(SUB, OP(MUL, t, OP(NEGATE, big)), t));
        opc_pause(b);
        back = opc_convert(
            b, scalar,
            OP(NEGATE, OP(ADD, t, OP(MUL, opc_convert(b, NODE(t)->type.scalar, y), big))));
    }
    finish(b, &d, OP(ADD, OP(SUB, d.x, y), back));
}
