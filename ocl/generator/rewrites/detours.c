/* Ways through bits and private memory that give any 32-bit value back. */
#include "ocl/generator/rewrites/rewrites.h"

#define UINT(value) opc_tree_literal(b->tree, TYPE(UINT), value)

/* Each takes the bits in `x` and a number `n` below 32, and pauses once. */

static opc_ref kept(opc_builder *b, opc_ref value)
{
    opc_ref t = opc_declare(b, "t", value);
    opc_pause(b);
    return t;
}

static opc_ref by_rotating(opc_builder *b, opc_ref x, opc_ref n)
{
    static const opc_scalar scalars[] = {OPC_C_UINT, OPC_C_INT, OPC_C_USHORT, OPC_C_UCHAR,
                                         OPC_C_CHAR};
    opc_scalar scalar = scalars[opc_pick(b, OPC_COUNT(scalars))];
    int width = 4 / opc_scalar_size(scalar);
    opc_ref t = kept(b, OP(ROTATE, OP_TO(opc_vector_type(scalar, width), AS, x),
                           opc_splat(b, width, opc_convert(b, scalar, n))));
    return AS(UINT,
              OP(ROTATE, t, opc_splat(b, width, opc_convert(b, scalar, OP(SUB, UINT(32), n)))));
}

static opc_ref by_masks(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref low = kept(b, OP(AND, x, OP(SUB, OP(SHL, UINT(1), n), UINT(1))));
    opc_ref high = opc_pick(b, 2) ? OP(SHR, x, n) : AS(UINT, OP(SHR, AS(INT, x), AS(INT, n)));
    return OP(OR, OP(SHL, high, n), low);
}

static opc_ref by_xor(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref key = OP(MUL, n, UINT(0x9e3779b9));
    return OP(XOR, OP(COMPLEMENT, kept(b, OP(XOR, x, OP(COMPLEMENT, key)))), key);
}

static opc_ref by_bytes(opc_builder *b, opc_ref x, opc_ref n)
{
    (void)n;
    opc_ref bytes = OP_TO(opc_vector_type(opc_pick(b, 2) ? OPC_C_CHAR : OPC_C_UCHAR, 4), AS, x);
    opc_ref wide = kept(b, opc_convert(b, opc_pick(b, 2) ? OPC_C_INT : OPC_C_SHORT,
                                       opc_components(b, bytes, 3, 4, -1)));
    return AS(UINT, opc_convert(b, OPC_C_UCHAR, opc_components(b, wide, 3, 4, -1)));
}

static opc_ref by_nibbles(opc_builder *b, opc_ref x, opc_ref n)
{
    (void)n;
    opc_ref v = OP_TO(
        opc_pick(b, 2) ? opc_vector_type(OPC_C_UCHAR, 4) : opc_vector_type(OPC_C_USHORT, 2), AS, x);
    opc_ref high = opc_declare(b, "high", OP(SHR, v, LIKE(v, 4))),
            low = kept(b, OP(AND, v, LIKE(v, 15)));
    return AS(UINT, OP(OR, low, OP(SHL, high, LIKE(v, 4))));
}

static opc_ref by_upsampling(opc_builder *b, opc_ref x, opc_ref n)
{
    (void)n;
    opc_ref high = kept(b, CAST(SHORT, OP(SHR, x, UINT(16))));
    return AS(UINT, OP_TO(TYPE(INT), UPSAMPLE, high, CAST(USHORT, x)));
}

static opc_ref by_selecting(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref mask = OP(MUL, n, UINT(0x01234567)), t = kept(b, OP(BITSELECT, x, n, mask));
    opc_ref pair = opc_vector(b, 2, (opc_ref[]){OP(BITSELECT, t, x, mask), n});
    opc_ref order = OP(LT, opc_vector(b, 2, (opc_ref[]){n, UINT(32)}),
                       opc_vector(b, 2, (opc_ref[]){UINT(32), n}));
    return opc_components(b, OP(SELECT, opc_splat(b, 2, t), pair, order), 0, 1, 1);
}

/* Looks the lowest bits up in a permutation that is its own inverse. */
static opc_ref by_table(opc_builder *b, opc_ref x, opc_ref n)
{
    static const opc_scalar scalars[] = {OPC_C_CHAR, OPC_C_USHORT, OPC_C_INT, OPC_C_FLOAT};
    (void)n;
    opc_ctype type = opc_scalar_type(scalars[opc_pick(b, OPC_COUNT(scalars))]);
    opc_ref entries[8];
    for (int i = 0; i < OPC_COUNT(entries); i++)
        entries[i] = opc_tree_literal(b->tree, type, 3 * i % 8);
    opc_ref table = opc_constant_array(b, "table", OPC_COUNT(entries), entries);
    opc_ref t = kept(b, CAST(INT, AT(table, OP(AND, x, UINT(7)))));
    return OP(OR, OP(AND, x, UINT(0xfffffff8)), CAST(UINT, AT(table, t)));
}

static opc_ref by_long(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref by = CAST(ULONG, n), t = OP(SHL, CAST(ULONG, x), by);
    return CAST(UINT, OP(SHR, kept(b, OP(SUB, t, LIKE(t, 0x1p63))), by));
}

static opc_ref by_counting(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref bit = OP(SHL, UINT(1), n);
    opc_ref t = kept(b, OP(ADD, x, OP(CLZ, bit)));
    return OP(SUB, OP(ADD, t, OP(POPCOUNT, OP(SUB, bit, UINT(1)))), UINT(31));
}

static opc_ref by_averaging(opc_builder *b, opc_ref x, opc_ref n)
{
    opc_ref t = kept(b, OP(SUB_SAT, x, n));
    return OP(HADD, OP(ADD_SAT, t, OP(MIN, x, n)),
              OP(ADD, OP(MUL_HI, x, UINT(0xffffffff)), OP(MIN, x, UINT(1))));
}

void opc_shuffle_bits(opc_builder *b, opc_ref site)
{
    static const struct {
        const char *name;
        opc_ref (*take)(opc_builder *b, opc_ref x, opc_ref n);
    } ways[] = {{"rotate", by_rotating},  {"masks", by_masks},      {"xor", by_xor},
                {"bytes", by_bytes},      {"nibbles", by_nibbles},  {"upsample", by_upsampling},
                {"select", by_selecting}, {"table", by_table},      {"long", by_long},
                {"count", by_counting},   {"average", by_averaging}};
    opc_ref x = opc_go_after(b, site);
    opc_ref n =
        opc_pick(b, 3) ? opc_declare(b, "n", CAST(UINT, opc_noise(b, 32))) : UINT(opc_pick(b, 32));
    for (int i = 0; i < OPC_COUNT(ways); i++)
        if (IS(ways[i].name))
            SET(x, OP_TO(NODE(x)->type, AS, ways[i].take(b, AS(UINT, x), n)));
}

/* A few places of an array are set, at distances that the compiler cannot know. */
static opc_ref fill_array(opc_builder *b, opc_ref x, int length)
{
    int used = length > 8 ? 8 : length;
    opc_ref apart = length > 8 ? OP(ADD, opc_never(b), INT(length / 8)) : INT(1);
    opc_ref row = opc_declare_unset(b, "row", NODE(x)->type, length),
            own = opc_declare(b, "own", opc_noise(b, used));
    opc_ref j = opc_begin_count(b, "j", INT(0), INT(used), INT(1), true);
    SET(AT(row, OP(MUL, j, apart)),
        OP(CHOOSE, OP(EQ, j, own), x, opc_convert(b, NODE(x)->type.scalar, j)));
    opc_end(b);
    return AT(row, OP(MUL, own, apart));
}

static opc_ref through_array(opc_builder *b, opc_ref x)
{
    opc_ref own = fill_array(b, x, IS("array") ? 2 + opc_pick(b, 7) : 64 << 2 * opc_pick(b, 3));
    opc_pause(b);
    return own;
}

/* The largest group keeps much private memory across a barrier. */
void opc_hoard(opc_builder *b, opc_ref site)
{
    opc_ref x = opc_go_after(b, site),
            own = fill_array(b, x, opc_chosen_number(b->choices, "hoard", 0));
    opc_barrier(b, OPC_LOCAL_FENCE);
    SET(x, own);
}

static opc_ref through_vector(opc_builder *b, opc_ref x)
{
    static const int widths[] = {2, 4, 8, 16, 3};
    int width = widths[opc_pick(b, OPC_COUNT(widths) - IS("shuffle"))], own = opc_pick(b, width);
    opc_ref n = opc_noise(b, 16),
            v = opc_declare(b, "v", opc_splat(b, width, opc_convert(b, NODE(x)->type.scalar, n)));
    SET(opc_components(b, v, own, 1, 1), x);
    if (IS("vector")) {
        SET(v, opc_components(b, v, width - 1, width, -1));
        opc_pause(b);
        return opc_components(b, v, width - 1 - own, 1, 1);
    }
    opc_ref places[OPC_MAX_WIDTH] = {0};
    for (int i = 0; i < width; i++)
        places[i] = UINT(i);
    opc_ref order = opc_declare(
        b, "order", OP(XOR, opc_vector(b, width, places), opc_splat(b, width, CAST(UINT, n))));
    SET(v, OP(SHUFFLE, v, order));
    opc_pause(b);
    return opc_components(b, OP(SHUFFLE, v, order), own, 1, 1);
}

/* A padded struct is copied, and the original is then spoilt. */
static opc_ref through_struct(opc_builder *b, opc_ref x)
{
    static const opc_scalar scalars[] = {OPC_C_CHAR, OPC_C_UCHAR, OPC_C_SHORT, OPC_C_INT,
                                         OPC_C_FLOAT};
    opc_struct s = {"parcel", .count = 2 + opc_pick(b, 3)};
    int own = opc_pick(b, s.count);
    for (int i = 0; i < s.count; i++) {
        s.member[i].name[0] = (char)('a' + i);
        s.member[i].type =
            i == own ? NODE(x)->type : opc_scalar_type(scalars[opc_pick(b, OPC_COUNT(scalars))]);
        s.member[i].type.width = i == own || opc_pick(b, 4) ? 1 : (uint8_t)(2 + opc_pick(b, 3));
    }
    opc_ref parcel = opc_declare_unset(b, "parcel", opc_new_struct(b, &s), 0), n = opc_noise(b, 9);
    for (int i = 0; i < s.count; i++)
        SET(opc_member_of(b, parcel, i),
            i == own
                ? x
                : opc_splat(b, s.member[i].type.width, opc_convert(b, s.member[i].type.scalar, n)));
    opc_ref copy = opc_declare(b, "copy", parcel), other = opc_member_of(b, copy, !own);
    SET(opc_member_of(b, parcel, own), LIKE(x, 0));
    opc_pause(b);
    other = NODE(other)->type.width > 1 ? opc_components(b, other, 1, 1, 1) : other;
    return OP(CHOOSE, OP(EQ, CAST(INT, other), n), opc_member_of(b, copy, own),
              opc_member_of(b, parcel, own));
}

/* A private vector is read through a pointer to its bytes. */
static opc_ref through_cast(opc_builder *b, opc_ref x)
{
    int words = 2 << opc_pick(b, 2), own = opc_pick(b, words);
    opc_ref parts[4] = {0};
    for (int i = 0; i < words; i++)
        parts[i] = i == own ? AS(UINT, x) : UINT(i);
    opc_ctype type = opc_pick(b, 2) ? opc_vector_type(OPC_C_USHORT, 2 * words)
                                    : opc_vector_type(OPC_C_UINT, words);
    opc_ref v = opc_declare(b, "v", OP_TO(type, AS, opc_vector(b, words, parts)));
    opc_pause(b);
    opc_ref bytes = opc_point_as(b, TYPE(UCHAR), opc_address(b, v, OPC_PRIVATE));
    if (opc_pick(b, 2))
        return OP_TO(
            NODE(x)->type, AS,
            OP_TO(opc_vector_type(OPC_C_UCHAR, 4), VLOAD, OP(ADD, opc_never(b), INT(own)), bytes));
    opc_ref bits = opc_declare(b, "bits", UINT(0)),
            j = opc_begin_count(b, "j", INT(0), INT(4), INT(1), true);
    UPDATE(
        bits, OR,
        OP(SHL, CAST(UINT, AT(bytes, OP(ADD, INT(4 * own), j))), CAST(UINT, OP(MUL, j, INT(8)))));
    opc_end(b);
    return OP_TO(NODE(x)->type, AS, bits);
}

void opc_keep_privately(opc_builder *b, opc_ref site)
{
    opc_ref x = opc_go_after(b, site);
    opc_ref back = (IS("struct")                ? through_struct
                    : IS("cast")                ? through_cast
                    : strstr(b->value, "array") ? through_array
                                                : through_vector)(b, x);
    SET(x, back);
}

/* More values are alive at once than a work-item has registers: vectors that each hold a share. */
void opc_spill(opc_builder *b, opc_ref site)
{
    enum { WIDTH = 8 };
    int count = opc_chosen_number(b->choices, "spill", 0) / WIDTH;
    opc_ref x = opc_go_after(b, site), shares[64 / WIDTH] = {0}, keys[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        keys[i] = UINT(2 * i + 3);
    opc_ref key = opc_declare(
        b, "key",
        OP(MUL, opc_vector(b, WIDTH, keys), opc_splat(b, WIDTH, CAST(UINT, opc_noise(b, 1000)))));
    opc_ref rest = opc_declare(b, "rest", opc_splat(b, WIDTH, AS(UINT, x)));
    for (int i = 0; i < count; i++) {
        shares[i] = opc_declare(b, "share", OP(XOR, OP(MUL, rest, key), LIKE(key, i)));
        UPDATE(rest, SUB, shares[i]);
    }
    opc_pause(b);
    opc_begin_count(b, "once", opc_never(b), INT(1), INT(1), false);
    for (int i = 0; i < count; i++)
        UPDATE(rest, ADD, shares[i]);
    opc_end(b);
    opc_ref all = opc_components(b, rest, 0, 1, 1);
    for (int i = 1; i < WIDTH; i++)
        all = i % 2 ? OP(AND, all, opc_components(b, rest, i, 1, 1))
                    : OP(OR, all, opc_components(b, rest, i, 1, 1));
    SET(x, OP_TO(NODE(x)->type, AS, all));
}
