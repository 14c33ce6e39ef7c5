/* Other ways to compute an index or an address. */
#include "ocl/generator/rewrites/rewrites.h"

bool opc_is_element(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_INDEX && NODE(CHILD(node, 1))->type.scalar == OPC_C_INT;
}

/* Of an array that work-items share. A private one must stay an array for the rewrites after. */
bool opc_is_shared_element(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_INDEX && NODE(CHILD(node, 0))->type.pointer != OPC_PRIVATE;
}

void opc_add_opaque_zero(opc_builder *b, opc_ref site)
{
    int axis = b->work.lane_axis;
    opc_ref me = QUERY(LOCAL_ID, axis),
            size = CHOSEN("groups") ? QUERY(LOCAL_SIZE, axis) : INT(b->work.lanes);
    opc_ref zero = IS("quotient")   ? OP(MUL, OP(DIV, me, size), size)
                   : IS("shift")    ? OP(SHR, me, INT(16))
                   : IS("argument") ? OP(MUL, me, opc_never(b))
                                    : QUERY(LOCAL_ID, b->work.grid_axis);
    opc_tree_replace(b->tree, CHILD(site, 1), OP(ADD, zero, CHILD(site, 1)));
}

bool opc_is_index_quotient(const opc_builder *b, opc_ref node)
{
    return NODE(node)->role == OPC_ROLE_INDEX && NODE(node)->operation != OPC_FN_MUL;
}

/* Right for any x and d below 2^16, but for a d of 1, whose multiplier would need 33 bits. */
static opc_ref by_mul_hi(opc_builder *b, opc_ref x, opc_ref d)
{
    opc_ref divisor = CAST(UINT, d),
            multiplier = OP(ADD, OP(DIV, LIKE(divisor, UINT32_MAX), divisor), LIKE(divisor, 1));
    return OP(CHOOSE, OP(EQ, d, INT(1)), x, CAST(INT, OP(MUL_HI, CAST(UINT, x), multiplier)));
}

void opc_respell_quotient(opc_builder *b, opc_ref site)
{
    opc_ref x = CHILD(site, 0), d = CHILD(site, 1), result;
    bool is_remainder = NODE(site)->operation == OPC_FN_REM;
    int64_t number = NODE(d)->kind == OPC_NODE_LITERAL ? NODE(d)->value : 0;
    if (IS("unsigned") && number > 0 && !(number & (number - 1))) {
        result = is_remainder ? OP(AND, x, INT(number - 1))
                              : OP(SHR, x, INT(__builtin_ctzll((uint64_t)number)));
    } else if (IS("unsigned")) {
        result = CAST(
            INT, opc_operate(b, NODE(site)->operation, (opc_ref[3]){CAST(UINT, x), CAST(UINT, d)}));
    } else {
        /* Half a unit keeps a float's quotient far enough from whole numbers for any error. */
        opc_ref real = CAST(FLOAT, x);
        result = IS("mul_hi")  ? by_mul_hi(b, x, d)
                 : IS("float") ? CAST(INT, OP(DIV, OP(ADD, real, LIKE(real, 0.5)), CAST(FLOAT, d)))
                               : OP(DIV, OP(SUB, x, OP(REM, x, d)), d);
        result = is_remainder ? OP(SUB, x, OP(MUL, result, d)) : result;
    }
    opc_tree_replace(b->tree, site, result);
}

bool opc_is_index_product(const opc_builder *b, opc_ref node)
{
    if (IS("mad24"))
        node =
            opc_is_operation(b, node, OPC_FN_ADD) && !NODE(node)->type.pointer ? CHILD(node, 0) : 0;
    return NODE(node)->role == OPC_ROLE_INDEX && NODE(node)->operation == OPC_FN_MUL;
}

void opc_respell_product(opc_builder *b, opc_ref site)
{
    opc_ref product = IS("mad24") ? CHILD(site, 0) : site, x = CHILD(product, 0),
            y = CHILD(product, 1), result;
    if (IS("shifts")) {
        opc_ref wide = CAST(UINT, x), by = CAST(UINT, y), two = LIKE(by, 2);
        result = CAST(INT, OP(ADD, OP(MUL, OP(SHL, wide, two), OP(SHR, by, two)),
                              OP(MUL, wide, OP(AND, by, LIKE(by, 3)))));
    } else {
        result = IS("mul24") ? OP(MUL24, x, y) : OP(MAD24, x, y, CHILD(site, 1));
    }
    opc_tree_replace(b->tree, site, result);
}

/* A difference stays an int, since an unsigned short that wraps would overflow in a product. */
static opc_ref retyped(opc_builder *b, opc_scalar scalar, opc_ref ref)
{
    if (!opc_is_operation(b, ref, OPC_FN_ADD) && !opc_is_operation(b, ref, OPC_FN_MUL))
        return opc_convert(b, scalar, ref);
    return opc_operate(
        b, NODE(ref)->operation,
        (opc_ref[3]){retyped(b, scalar, CHILD(ref, 0)), retyped(b, scalar, CHILD(ref, 1))});
}

void opc_retype_index(opc_builder *b, opc_ref site)
{
    opc_tree_replace(b->tree, CHILD(site, 1),
                     retyped(b, opc_scalar_named(b->value), CHILD(site, 1)));
}

void opc_respell_address(opc_builder *b, opc_ref site)
{
    opc_ref pointer = CHILD(site, 0), index = CHILD(site, 1);
    if (IS("bytes")) {
        index = opc_scalar_size(NODE(index)->type.scalar) < 4 ? CAST(INT, index) : index;
        opc_ref offset = OP(MUL, index, LIKE(index, opc_ctype_size(b->tree, NODE(site)->type)));
        pointer = opc_point_as(b, NODE(site)->type,
                               OP(ADD, opc_point_as(b, TYPE(CHAR), pointer), offset));
        index = INT(0);
    } else {
        opc_ref half = OP(DIV, index, LIKE(index, 2));
        pointer = OP(ADD, pointer, half);
        index = OP(SUB, index, half);
    }
    opc_tree_replace(b->tree, site, AT(pointer, index));
}
