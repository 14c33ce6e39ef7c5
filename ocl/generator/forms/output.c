/* Post-ops, the conversion to the output's type, and the store. */
#include "ocl/generator/forms.h"

opc_ref opc_math(opc_builder *b, opc_primitive primitive, opc_ref x, opc_ref y)
{
    static const struct {
        opc_primitive primitive;
        opc_operation operation;
    } exact[] = {{OPC_NEG, OPC_FN_NEGATE}, {OPC_ABS, OPC_FN_FABS}, {OPC_ADD, OPC_FN_ADD},
                 {OPC_SUB, OPC_FN_SUB},    {OPC_MUL, OPC_FN_MUL},  {OPC_DIV, OPC_FN_DIV},
                 {OPC_FMOD, OPC_FN_FMOD},  {OPC_MIN, OPC_FN_FMIN}, {OPC_MAX, OPC_FN_FMAX},
                 {OPC_EQ, OPC_FN_EQ},      {OPC_NE, OPC_FN_NE},    {OPC_LT, OPC_FN_LT},
                 {OPC_LE, OPC_FN_LE},      {OPC_GT, OPC_FN_GT},    {OPC_GE, OPC_FN_GE}};
    if (primitive == OPC_SQR)
        return OP(MUL, x, x);
    if (primitive == OPC_ROUND)
        return b->c->round == OPC_AWAY ? OP(ROUND, x) : OP(RINT, x);
    for (int i = 0; i < OPC_COUNT(exact); i++)
        if (exact[i].primitive == primitive)
            return opc_convert(b, OPC_C_FLOAT,
                               opc_operate(b, exact[i].operation, (opc_ref[3]){x, y}));
    opc_ref call = OP(MATH, x, y);
    NODE(call)->value = primitive;
    return call;
}

opc_ref opc_wrapping(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y)
{
    return AS(INT, opc_operate(b, operation, (opc_ref[3]){AS(UINT, x), AS(UINT, y)}));
}

static opc_ref apply_formula(opc_builder *b, const opc_formula *formula,
                             const opc_ref variable[OPC_VARIABLES])
{
    opc_ref stack[OPC_FORMULA_DEPTH + 1] = {0}, x = variable[OPC_X];
    int top = 0;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive primitive = formula->code[i].primitive;
        if (primitive <= OPC_NUMBER) {
            stack[++top] =
                primitive == OPC_NUMBER ? LIKE(x, formula->code[i].number) : variable[primitive];
        } else if (top > (primitive >= OPC_ADD)) {
            top -= primitive >= OPC_ADD;
            stack[top] =
                opc_math(b, primitive, stack[top], primitive >= OPC_ADD ? stack[top + 1] : 0);
        }
    }
    return formula->negative_only ? OP(CHOOSE, OP(GT, x, LIKE(x, 0)), x, stack[1]) : stack[1];
}

static opc_ref as_named(opc_builder *b, const char *name, opc_ref x)
{
    return NODE(x)->kind == OPC_NODE_VARIABLE ? x : opc_declare_as(b, OPC_ROLE_VALUE, name, x);
}

/* The nearest bf16, ties to even, in the high half. A NaN stays one. */
static opc_ref round_to_bf16(opc_builder *b, opc_ref x)
{
    x = as_named(b, "y", x);
    opc_ref bits = AS(UINT, x), odd = OP(AND, OP(SHR, bits, LIKE(bits, 16)), LIKE(bits, 1));
    return OP(CHOOSE, OP(NE, x, x), OP(OR, bits, LIKE(bits, 0x400000)),
              OP(ADD, OP(ADD, bits, LIKE(bits, 0x7fff)), odd));
}

static opc_ref to_integer(opc_builder *b, opc_ref x)
{
    const opc_case *c = b->c;
    opc_scalar stored = opc_storage_of(c->dst_type);
    if (NODE(x)->type.scalar == OPC_C_FLOAT && c->round == OPC_AWAY)
        x = OP(ROUND, x);
    opc_scalar saturated = c->overflow == OPC_WRAP ? OPC_C_INT : stored;
    if (NODE(x)->type.scalar != saturated)
        x = OP_TO(opc_scalar_type(saturated), SATURATE, x);
    return opc_convert(b, stored, x);
}

static opc_ref narrow(opc_builder *b, opc_ref x)
{
    opc_type type = b->c->dst_type;
    if (opc_is_integer(type))
        return CAST(INT, to_integer(b, x));
    if (type == OPC_F32)
        return x;
    if (type == OPC_BF16) {
        opc_ref bits = round_to_bf16(b, CAST(FLOAT, x));
        return AS(FLOAT, OP(AND, bits, LIKE(bits, 0xffff0000)));
    }
    opc_ref kept = opc_point_as(
        b, TYPE(HALF), opc_address(b, opc_declare_unset(b, "kept", TYPE(USHORT), 0), OPC_PRIVATE));
    PUT(EFFECT, 0, OP(VSTORE_HALF, CAST(FLOAT, x), INT(0), kept));
    return OP_TO(TYPE(FLOAT), VLOAD_HALF, INT(0), kept);
}

static opc_ref operand_of(opc_builder *b, const opc_post *step, const opc_ref *at)
{
    const opc_tensor *dst = &b->c->dst;
    if (step->scope == OPC_PER_TENSOR)
        return opc_load_offset(b, step->input, INT(0));
    if (step->scope == OPC_PER_ELEMENT)
        return opc_load_at(b, step->input, at);
    return opc_load_offset(b, step->input,
                           dst->matrices         ? at[dst->shape.rank - 1]
                           : dst->shape.rank > 1 ? at[1]
                                                 : INT(0));
}

static void store(opc_builder *b, opc_ref pointer, opc_ref offset, opc_ref x)
{
    opc_type type = b->c->dst_type;
    x = opc_is_integer(type) ? to_integer(b, x) : CAST(FLOAT, x);
    if (type == OPC_BF16) {
        opc_ref bits = round_to_bf16(b, x);
        x = CAST(USHORT, OP(SHR, bits, LIKE(bits, 16)));
    }
    if (type == OPC_F16) {
        PUT(EFFECT, 0, OP(VSTORE_HALF, x, offset, pointer));
        return;
    }
    int size = (int)opc_size_of(type);
    if (CHOSEN("store") && !CHOSE("store", "bytes")) {
        x = opc_declare(b, "stored", x);
        SET(AT(pointer, offset), LIKE(x, 0));
    }
    if (CHOSE("store", "bytes") && size > 1)
        PUT(EFFECT, 0,
            OP(VSTORE, OP_TO(opc_vector_type(OPC_C_UCHAR, size), AS, x), offset,
               opc_point_as(b, TYPE(UCHAR), pointer)));
    else if (CHOSE("store", "atomic"))
        PUT(EFFECT, 0,
            opc_operate(b, opc_pick(b, 2) ? OPC_FN_ATOMIC_ADD : OPC_FN_ATOMIC_XCHG,
                        (opc_ref[3]){OP(ADD, pointer, offset), x}));
    else
        SET(AT(pointer, offset), x);
}

void opc_write_output(opc_builder *b, const opc_ref *at, opc_ref value, bool by_each)
{
    const opc_case *c = b->c;
    opc_ref x = as_named(b, "result", value);
    opc_begin_if(b, OP(BOTH, b->work.is_live, by_each ? INT(1) : OP(EQ, b->work.lane, INT(0))),
                 false);
    opc_ctype element =
        c->dst_type == OPC_F16 ? TYPE(HALF) : opc_scalar_type(opc_storage_of(c->dst_type));
    opc_ref dst = opc_buffer_pointer(b, b->result, element), offset = opc_offset_in(b, &c->dst, at);
    for (const opc_post *step = c->post.step; step < c->post.step + c->post.count; step++) {
        if (opc_form_of(step) == OPC_POST_NARROW) {
            x = narrow(b, x);
            continue;
        }
        x = as_named(b, "y", CAST(FLOAT, x));
        opc_ref t = opc_form_of(step) == OPC_POST_SUM ? opc_read_stored(b, c->dst_type, dst, offset)
                    : step->input >= 0                ? operand_of(b, step, at)
                                                      : x;
        const opc_formula *textbook = opc_post_textbook(step->kind);
        x = apply_formula(b, textbook ? textbook : opc_post_formula(step->kind),
                          (opc_ref[]){x, CAST(FLOAT, t), LIKE(x, step->a), LIKE(x, step->b)});
    }
    store(b, dst, offset, x);
    opc_end(b);
}
