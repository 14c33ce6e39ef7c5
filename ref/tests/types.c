#include <math.h>

#include "ref/tests/support.h"

/* The definition of a 16-bit binary format. */
static double value_of(opc_type type, uint32_t bits)
{
    int fraction_bits = type == OPC_F16 ? 10 : 7, bias = type == OPC_F16 ? 15 : 127;
    int exponent = (int)(bits & 0x7fff) >> fraction_bits;
    double fraction = ldexp(bits & ((1u << fraction_bits) - 1), -fraction_bits);
    double size = exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
    if (exponent == 2 * bias + 1)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

START_TEST(every_pattern_decodes_and_encodes)
{
    opc_type type = (opc_type)_i;
    int signalling = 0;
    for (uint32_t bits = 0; bits < 65536; bits++) {
        double value = value_of(type, bits), decoded = opc_decode(type, bits);
        bool right = isnan(value) ? isnan(decoded) && isnan(value_of(type, opc_encode(type, value)))
                                  : decoded == value && opc_encode(type, decoded) == bits;
        if (!right)
            ck_abort_msg("%s 0x%x", opc_types[type].name, bits);
        signalling += opc_is_signalling(type, bits);
    }
    ck_assert_int_eq(signalling, type == OPC_F16 ? 2 * 511 : 2 * 63);
}
END_TEST

/* The last tie is the one between the largest number and Inf. */
START_TEST(every_tie_goes_to_even_and_its_neighbours_to_the_nearer)
{
    opc_type type = (opc_type)_i;
    for (uint32_t bits = 0; bits < 65536; bits++) {
        double low = value_of(type, bits), high = value_of(type, bits + 1);
        if (!isfinite(low))
            continue;
        if (isinf(high))
            high = 2 * low - value_of(type, bits - 1);
        float tie = (float)((low + high) / 2);
        if (opc_encode(type, tie) != bits + (bits & 1) ||
            opc_encode(type, nextafterf(tie, 0)) != bits ||
            opc_encode(type, nextafterf(tie, copysignf(INFINITY, tie))) != bits + 1)
            ck_abort_msg("%s: after 0x%x", opc_types[type].name, bits);
    }
}
END_TEST

START_TEST(steps_cross_zero_and_stop_at_the_ends)
{
    ck_assert_uint_eq(opc_step(OPC_F16, 0x0001, -2), 0x8001);
    ck_assert_uint_eq(opc_step(OPC_F16, 0x7bff, 1), 0x7bff);
    ck_assert_uint_eq(opc_step(OPC_F32, 0x80000000, 1), 1);
    ck_assert_uint_eq(opc_step(OPC_BF16, 0xff7f, -1), 0xff7f);
    ck_assert_uint_eq(opc_step(OPC_S8, 0, -1), 0xff);
    ck_assert_uint_eq(opc_step(OPC_U8, 0, -1), 0);
    ck_assert_uint_eq(opc_step(OPC_S32, 0x7fffffff, 1), 0x7fffffff);
}
END_TEST

OPC_TESTS(types)
{
    tcase_add_loop_test(tests, every_pattern_decodes_and_encodes, OPC_F16, OPC_BF16 + 1);
    tcase_add_loop_test(tests, every_tie_goes_to_even_and_its_neighbours_to_the_nearer, OPC_F16,
                        OPC_BF16 + 1);
    tcase_add_test(tests, steps_cross_zero_and_stop_at_the_ends);
}
