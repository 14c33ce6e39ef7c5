#include "ocl/generator/arithmetic.h"

#include <float.h>

static int bits_of(opc_scalar scalar)
{
    return 8 * opc_scalar_size(scalar);
}

static bool is_less(opc_scalar scalar, opc_cell a, opc_cell b)
{
    return opc_is_signed(scalar) ? (int64_t)a < (int64_t)b : a < b;
}

static opc_cell clamped(opc_scalar scalar, opc_cell x, opc_cell low, opc_cell high)
{
    return is_less(scalar, x, low) ? low : is_less(scalar, high, x) ? high : x;
}

static opc_cell largest(opc_scalar scalar)
{
    return UINT64_MAX >> (64 - bits_of(scalar) + opc_is_signed(scalar));
}

static opc_cell smallest(opc_scalar scalar)
{
    return opc_is_signed(scalar) ? ~largest(scalar) : 0;
}

static opc_cell saturated(opc_scalar scalar, int64_t x)
{
    if (x < 0)
        return (opc_cell)opc_max(x, (int64_t)smallest(scalar));
    return (opc_cell)x > largest(scalar) ? largest(scalar) : (opc_cell)x;
}

/* Two ushorts multiply as ints, so they too can overflow. */
static opc_definedness ring(opc_operation f, opc_scalar scalar, opc_cell a, opc_cell b, opc_cell *y)
{
    int64_t whole;
    bool past = f == OPC_FN_ADD   ? __builtin_add_overflow((int64_t)a, (int64_t)b, &whole)
                : f == OPC_FN_SUB ? __builtin_sub_overflow((int64_t)a, (int64_t)b, &whole)
                                  : __builtin_mul_overflow((int64_t)a, (int64_t)b, &whole);
    *y = opc_wrap(scalar, (opc_cell)whole);
    past = opc_is_signed(scalar) ? past || *y != (opc_cell)whole
                                 : scalar == OPC_C_USHORT && whole > INT32_MAX;
    return past ? OPC_UNDEFINED : OPC_DEFINED;
}

static opc_definedness divide(opc_operation f, opc_scalar scalar, opc_cell a, opc_cell b,
                              opc_cell *y)
{
    if (!b || (opc_is_signed(scalar) && a == smallest(scalar) && (int64_t)b == -1))
        return OPC_UNDEFINED;
    opc_cell quotient = opc_is_signed(scalar) ? (opc_cell)((int64_t)a / (int64_t)b) : a / b;
    *y = f == OPC_FN_DIV ? quotient : a - quotient * b;
    return OPC_DEFINED;
}

static opc_definedness shift(opc_operation f, opc_scalar scalar, opc_cell a, opc_cell b,
                             opc_cell *y)
{
    if (b >= (opc_cell)bits_of(scalar))
        return OPC_UNDEFINED;
    if (f == OPC_FN_SHR) {
        *y = opc_is_signed(scalar) ? (opc_cell)((int64_t)a >> b) : a >> b;
        return OPC_DEFINED;
    }
    *y = opc_wrap(scalar, a << b);
    return opc_is_signed(scalar) && a > largest(scalar) >> b ? OPC_UNDEFINED : OPC_DEFINED;
}

static opc_definedness multiply_24(opc_scalar scalar, const opc_cell x[3], opc_cell added,
                                   opc_cell *y)
{
    opc_cell bias = opc_is_signed(scalar) ? 1 << 23 : 0;
    if ((x[0] + bias) >> 24 || (x[1] + bias) >> 24 || ring(OPC_FN_MUL, scalar, x[0], x[1], y))
        return OPC_UNDEFINED;
    return ring(OPC_FN_ADD, scalar, *y, added, y);
}

/* Those that are computed in 64 bits take no 64-bit operand. */
static opc_definedness integer_function(const opc_node *n, opc_scalar scalar, const opc_cell x[3],
                                        opc_cell *y)
{
    int bits = bits_of(scalar), turn = (int)(x[1] & (opc_cell)(bits - 1));
    opc_cell a = x[0], b = x[1], own = a & UINT64_MAX >> (64 - bits);
    switch (n->operation) {
    case OPC_FN_MIN: *y = is_less(scalar, b, a) ? b : a; return OPC_DEFINED;
    case OPC_FN_MAX: *y = is_less(scalar, a, b) ? b : a; return OPC_DEFINED;
    case OPC_FN_CLAMP:
        *y = clamped(scalar, a, b, x[2]);
        return is_less(scalar, x[2], b) ? OPC_UNDEFINED : OPC_DEFINED;
    case OPC_FN_ROTATE:
        *y = turn ? opc_wrap(scalar, own << turn | own >> (bits - turn)) : a;
        return OPC_DEFINED;
    case OPC_FN_POPCOUNT: *y = (opc_cell)__builtin_popcountll(own); return OPC_DEFINED;
    case OPC_FN_CLZ:
        *y = (opc_cell)(own ? __builtin_clzll(own) - 64 + bits : bits);
        return OPC_DEFINED;
    case OPC_FN_MUL24: return multiply_24(scalar, x, 0, y);
    case OPC_FN_MAD24: return multiply_24(scalar, x, x[2], y);
    case OPC_FN_MUL_HI: *y = opc_wrap(scalar, a * b >> bits % 64); break;
    case OPC_FN_ADD_SAT: *y = saturated(scalar, (int64_t)(a + b)); break;
    case OPC_FN_SUB_SAT: *y = saturated(scalar, (int64_t)(a - b)); break;
    case OPC_FN_HADD: *y = (opc_cell)((int64_t)(a + b) >> 1); break;
    case OPC_FN_RHADD: *y = (opc_cell)((int64_t)(a + b + 1) >> 1); break;
    case OPC_FN_MAD_SAT:
        *y = clamped(scalar, a * b + x[2], smallest(scalar), largest(scalar));
        break;
    case OPC_FN_ABS_DIFF: *y = is_less(scalar, a, b) ? b - a : a - b; break;
    case OPC_FN_MAD_HI:
        if (ring(OPC_FN_ADD, scalar, opc_wrap(scalar, a * b >> bits % 64), x[2], y))
            return OPC_UNDEFINED;
        break;
    case OPC_FN_UPSAMPLE: *y = opc_wrap(n->type.scalar, a << bits % 64 | b); break;
    default: return OPC_UNDEFINED;
    }
    return bits < 64 ? OPC_DEFINED : OPC_UNDEFINED;
}

static opc_definedness on_integers(const opc_node *n, opc_scalar scalar, const opc_cell x[3],
                                   opc_cell *y)
{
    opc_cell a = x[0], b = x[1];
    switch (n->operation) {
    case OPC_FN_ADD:
    case OPC_FN_SUB:
    case OPC_FN_MUL: return ring(n->operation, scalar, a, b, y);
    case OPC_FN_NEGATE: return ring(OPC_FN_SUB, scalar, 0, a, y);
    case OPC_FN_DIV:
    case OPC_FN_REM: return divide(n->operation, scalar, a, b, y);
    case OPC_FN_SHL:
    case OPC_FN_SHR: return shift(n->operation, scalar, a, b, y);
    case OPC_FN_NOT: *y = !a; break;
    case OPC_FN_BOTH: *y = a && b; break;
    case OPC_FN_EITHER: *y = a || b; break;
    case OPC_FN_COMPLEMENT: *y = opc_wrap(scalar, ~a); break;
    case OPC_FN_AND: *y = a & b; break;
    case OPC_FN_XOR: *y = a ^ b; break;
    case OPC_FN_OR: *y = a | b; break;
    default: return integer_function(n, scalar, x, y);
    }
    return OPC_DEFINED;
}

static double rounded(opc_scalar scalar, double x)
{
    return scalar == OPC_C_HALF ? opc_decode(OPC_F16, opc_encode(OPC_F16, x)) : opc_to_f32(x);
}

/* Not a NaN, whose bits vary, nor a subnormal, which may be flushed. */
static bool is_portable(opc_scalar scalar, double x)
{
    return x == 0 || fabs(x) >= (scalar == OPC_C_HALF ? 0x1p-14 : FLT_MIN);
}

static opc_definedness give(opc_scalar scalar, double x, bool exact, opc_cell *y)
{
    double kept = rounded(scalar, x);
    *y = opc_bits_from_float((float)kept);
    return exact && kept == x && is_portable(scalar, x) ? OPC_DEFINED : OPC_INEXACT;
}

static opc_definedness give_sum(opc_scalar scalar, double a, double b, bool exact, opc_cell *y)
{
    double sum = a + b;
    return give(scalar, sum, exact && sum - a == b && sum - b == a, y);
}

static opc_definedness on_reals(const opc_node *n, opc_scalar scalar, const opc_cell x[3],
                                opc_cell *y)
{
    double a = opc_real(x[0]), b = opc_real(x[1]), c = opc_real(x[2]);
    bool exact = is_portable(scalar, a) && is_portable(scalar, b) && is_portable(scalar, c);
    bool two_zeros = a == b && x[0] != x[1];
    switch (n->operation) {
    case OPC_FN_ADD: return give_sum(scalar, a, b, exact, y);
    case OPC_FN_SUB: return give_sum(scalar, a, -b, exact, y);
    case OPC_FN_MUL: return give(scalar, a * b, exact, y);
    case OPC_FN_FMA:
    case OPC_FN_MAD: return give_sum(scalar, a * b, c, !give(scalar, a * b, exact, y), y);
    case OPC_FN_NEGATE: return give(scalar, -a, exact, y);
    case OPC_FN_DIV: return give(scalar, a / b, false, y);
    case OPC_FN_FMIN: return give(scalar, opc_apply2(OPC_MIN, a, b), exact && !two_zeros, y);
    case OPC_FN_FMAX: return give(scalar, opc_apply2(OPC_MAX, a, b), exact && !two_zeros, y);
    case OPC_FN_FMOD: return give(scalar, fmod(a, b), exact, y);
    case OPC_FN_FABS: return give(scalar, fabs(a), exact, y);
    case OPC_FN_COPYSIGN: return give(scalar, copysign(a, b), exact, y);
    case OPC_FN_RINT: return give(scalar, rint(a), exact, y);
    case OPC_FN_ROUND: return give(scalar, round(a), exact, y);
    case OPC_FN_FLOOR: return give(scalar, floor(a), exact, y);
    case OPC_FN_MATH: {
        opc_primitive f = (opc_primitive)n->value;
        return give(scalar, f < OPC_ADD ? opc_apply1(f, a, false) : opc_apply2(f, a, b), false, y);
    }
    default: return OPC_UNDEFINED;
    }
}

static opc_definedness compare(const opc_node *n, opc_scalar scalar, const opc_cell x[3],
                               opc_cell *y)
{
    bool real = opc_is_real(scalar);
    float a = opc_real(x[0]), b = opc_real(x[1]);
    bool less = real ? a < b : is_less(scalar, x[0], x[1]), equal = real ? a == b : x[0] == x[1];
    bool more = real ? a > b : !less && !equal;
    const bool holds[] = {less, less || equal, more, more || equal, equal, !equal};
    *y = !holds[n->operation - OPC_FN_LT] ? 0 : n->type.width == 1 ? 1 : UINT64_MAX;
    return real && !(is_portable(scalar, a) && is_portable(scalar, b)) ? OPC_INEXACT : OPC_DEFINED;
}

static opc_definedness convert(const opc_node *n, opc_scalar from, opc_cell x, opc_cell *y)
{
    opc_scalar to = n->type.scalar;
    bool saturates = n->operation == OPC_FN_SATURATE;
    if (!opc_is_real(from) && !opc_is_real(to)) {
        bool huge = !opc_is_signed(from) && (int64_t)x < 0;
        *y = !saturates ? opc_wrap(to, x)
             : huge     ? clamped(from, x, 0, largest(to))
                        : saturated(to, (int64_t)x);
        return OPC_DEFINED;
    }
    double value = opc_is_real(from)     ? opc_real(x)
                   : opc_is_signed(from) ? (double)(int64_t)x
                                         : (double)x;
    if (opc_is_real(to))
        return give(to, value, opc_is_real(from) ? is_portable(from, value) : fabs(value) < 0x1p53,
                    y);
    double whole = saturates ? rint(value) : trunc(value);
    bool below = whole < (double)(int64_t)smallest(to), above = whole >= (double)largest(to) + 1;
    *y = below       ? smallest(to)
         : above     ? largest(to)
         : whole < 0 ? (opc_cell)(int64_t)whole
         : whole > 0 ? (opc_cell)whole
                     : 0;
    if (!saturates && (below || above || isnan(value)))
        return OPC_UNDEFINED;
    return isnan(value) ? OPC_INEXACT : OPC_DEFINED;
}

opc_definedness opc_calculate(const opc_node *n, opc_scalar from, const opc_cell x[3],
                              opc_cell *result)
{
    switch (n->operation) {
    case OPC_FN_LT:
    case OPC_FN_LE:
    case OPC_FN_GT:
    case OPC_FN_GE:
    case OPC_FN_EQ:
    case OPC_FN_NE: return compare(n, from, x, result);
    case OPC_FN_CAST:
    case OPC_FN_CONVERT:
    case OPC_FN_SATURATE: return convert(n, from, x[0], result);
    case OPC_FN_SELECT:
        *result = x[n->type.width == 1 ? x[2] != 0 : x[2] >> (bits_of(from) - 1) & 1];
        return OPC_DEFINED;
    case OPC_FN_BITSELECT: *result = (x[0] & ~x[2]) | (x[1] & x[2]); return OPC_DEFINED;
    default: return (opc_is_real(from) ? on_reals : on_integers)(n, from, x, result);
    }
}

opc_definedness opc_add_cells(opc_scalar scalar, const opc_cell *x, int count, opc_cell *sum)
{
    double total = 0, magnitude = 0;
    bool whole = true;
    *sum = 0;
    for (int i = 0; i < count; i++) {
        double term = opc_is_real(scalar) ? opc_real(x[i]) : (double)(int64_t)x[i];
        *sum = opc_wrap(scalar, *sum + x[i]);
        total += term;
        magnitude += fabs(term);
        whole &= term == rint(term);
    }
    if (opc_is_real(scalar))
        return give(scalar, total, whole && magnitude <= (scalar == OPC_C_HALF ? 0x1p11 : 0x1p24),
                    sum);
    return opc_is_signed(scalar) && magnitude > (double)largest(scalar) ? OPC_UNDEFINED
                                                                        : OPC_DEFINED;
}

opc_cell opc_cell_load(opc_scalar scalar, const uint8_t *bytes)
{
    opc_cell x = 0;
    for (int i = opc_scalar_size(scalar); i--;)
        x = x << 8 | bytes[i];
    return scalar == OPC_C_HALF ? opc_bits_from_float(opc_half_to_float((uint32_t)x))
                                : opc_wrap(scalar, x);
}

void opc_cell_store(opc_scalar scalar, uint8_t *bytes, opc_cell x)
{
    if (scalar == OPC_C_HALF)
        x = opc_encode(OPC_F16, opc_real(x));
    for (int i = 0, size = opc_scalar_size(scalar); i < size; i++, x >>= 8)
        bytes[i] = (uint8_t)x;
}

int opc_cells_of(const opc_tree *tree, opc_ctype type)
{
    if (type.pointer || type.scalar != OPC_C_STRUCT)
        return type.pointer ? 1 : type.width;
    int cells = 0;
    for (int i = 0; i < tree->structure[type.width].count; i++)
        cells += opc_cells_of(tree, tree->structure[type.width].member[i].type);
    return cells;
}

/* Copies a value from cells to bytes, or back. Returns the number of its cells. */
static int move_cells(const opc_tree *tree, opc_ctype type, uint8_t *bytes, opc_cell *value,
                      bool stores)
{
    int count = 0;
    for (; type.scalar != OPC_C_STRUCT && count < type.width;
         count++, bytes += opc_scalar_size(type.scalar))
        if (stores)
            opc_cell_store(type.scalar, bytes, value[count]);
        else
            value[count] = opc_cell_load(type.scalar, bytes);
    for (int i = 0; type.scalar == OPC_C_STRUCT && i < tree->structure[type.width].count; i++)
        count += move_cells(tree, tree->structure[type.width].member[i].type,
                            bytes + opc_member_offset(tree, type.width, i), value + count, stores);
    return count;
}

void opc_cells_from_bytes(const opc_tree *tree, opc_ctype type, const uint8_t *bytes,
                          opc_cell *value)
{
    move_cells(tree, type, (uint8_t *)bytes, value, false);
}

void opc_cells_to_bytes(const opc_tree *tree, opc_ctype type, uint8_t *bytes, const opc_cell *value)
{
    move_cells(tree, type, bytes, (opc_cell *)value, true);
}
