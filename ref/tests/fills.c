#include <omp.h>

#include "ref/core/filler.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* Between them, every type and role of a tensor. */
static const char *const pinned_cases[] = {
    "conv src=1x5x9 weights=4x5x3 bias=1 post=mul:channel,add:full,sum:1",
    "conv src=1x5x9 weights=4x5x3 type=f16 dst_type=s8 post=linear:0.3:2",
    "conv src=1x5x9 weights=4x5x3 bias=1 type=u8 post=scale:0.125,max:scalar",
    "binary_conv src=1x5x9 weights=4x5x3 type=bf16",
    "eltwise src=300,300,300 type=s8 post=mul:full",
    "eltwise src=300,300 mode=prod type=s32 dst_type=f16",
    "eltwise src=300,300 type=f16",
    "resample_bwd src=1x2x50 dst=1x2x7",
    "convert src=999 dst_type=u8",
    "convert src=999 dst_type=bf16",
};

/* A case line gives the same bits in every release. Never change these: add a fill. */
static const char *const pins[][2] = {
    {"uniform", "8ef55c7b15c49d2b"},   {"exact", "4c3cdf616ac829ab"},
    {"ties", "d63866ab5c7ee088"},      {"sparse", "cad890fc59548423"},
    {"wide", "d3e45d7bccb7772d"},      {"special", "4848de81ef44e259"},
    {"sweep", "bd6ba580c3f0d75d"},     {"binades", "f758ccacc55246a1"},
    {"same_sign", "d20f3f2ab0b686df"}, {"edges", "424da763874737b9"},
};

START_TEST(bits_are_pinned)
{
    char buffer[1024], hex[17];
    opc_text hashes = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < OPC_COUNT(pinned_cases); i++) {
        solved s;
        solve(&s, NULL, "%s fill=%s seed=77", pinned_cases[i], pins[_i][0]);
        for (int input = 0; input < s.c.inputs; input++) {
            opc_sha256_hex(s.inputs.data[input], opc_bytes(&s.c.input[input]), hex, 16);
            opc_text_add(&hashes, "%s", hex);
        }
        solved_release(&s);
    }
    opc_sha256_hex(buffer, hashes.length, hex, 16);
    ck_assert_str_eq(hex, pins[_i][1]);
}
END_TEST

START_TEST(neither_threads_nor_length_change_an_element)
{
    opc_case c;
    opc_inputs inputs[3];
    for (int i = 0; i < 3; i++) {
        omp_set_num_threads(i ? 3 : 1);
        opc_test_case(&c, "convert src=%d type=f16 fill=%s", i < 2 ? 270001 : 37, pins[_i][0]);
        opc_guarded_inputs(&c, &inputs[i]);
    }
    ck_assert(!memcmp(inputs[0].data[0], inputs[1].data[0], 2 * 270001));
    ck_assert(!memcmp(inputs[0].data[0], inputs[2].data[0], 2 * 37));
    for (int i = 0; i < 3; i++)
        opc_guarded_inputs_release(&inputs[i]);
}
END_TEST

START_TEST(seeds_and_inputs_differ)
{
    solved a, b;
    solve(&a, NULL, "eltwise src=64,64 fill=%s", pins[_i][0]);
    solve(&b, NULL, "eltwise src=64,64 fill=%s seed=1", pins[_i][0]);
    ck_assert(memcmp(a.inputs.data[0], b.inputs.data[0], 256) != 0);
    bool by_position = a.c.fill == OPC_SWEEP;
    ck_assert(by_position || memcmp(a.inputs.data[0], a.inputs.data[1], 256) != 0);
    solved_release(&a);
    solved_release(&b);
}
END_TEST

START_TEST(sweep_holds_every_pattern_and_every_pair_of_bytes)
{
    static const char *const lines[] = {
        "convert src=65536 type=f16", "convert src=4x16384 type=bf16",
        "eltwise src=65536,65536 type=s8", "eltwise src=1x256x256,1x256x256 type=u8"};
    solved s;
    solve(&s, NULL, "%s fill=sweep seed=12345", lines[_i]);
    bool *seen = opc_guarded_alloc(65536);
    for (int64_t i = 0; i < 65536; i++) {
        uint32_t bits = opc_load_bits(s.c.type, s.inputs.data[0], i);
        seen[s.c.inputs == 1 ? bits : bits << 8 | opc_load_bits(s.c.type, s.inputs.data[1], i)] = 1;
    }
    ck_assert_ptr_null(memchr(seen, 0, 65536));
    ck_assert_uint_eq(opc_load_bits(s.c.type, s.inputs.data[0], 0) & 255, 12345 & 255);
    opc_guarded_free(seen);
    solved_release(&s);
}
END_TEST

START_TEST(binades_holds_every_sign_and_exponent)
{
    solved s;
    solve(&s, NULL, "convert src=512 fill=binades seed=9");
    bool seen[512] = {0};
    for (int64_t i = 0; i < 512; i++)
        seen[opc_load_bits(OPC_F32, s.inputs.data[0], i) >> 23] = true;
    ck_assert_ptr_null(memchr(seen, 0, sizeof seen));
    solved_release(&s);
}
END_TEST

START_TEST(sparse_has_a_few_weights_that_use_every_bit)
{
    solved s;
    solve(&s, NULL, "conv src=1x100x3 weights=20x100x3 type=%s fill=sparse", opc_types[_i].name);
    for (int filter = 0; filter < 20; filter++) {
        int used = 0, odd = 0;
        for (int i = 300 * filter; i < 300 * (filter + 1); i++) {
            used += input_at(&s, 1, i) != 0;
            odd += (int)(opc_load_bits(s.c.type, s.inputs.data[1], i) & 1);
        }
        ck_assert(used >= 1 && used <= 4 && odd == used);
    }
    solved_release(&s);
}
END_TEST

START_TEST(special_holds_each_kind_of_value)
{
    const opc_type_info *type = &opc_types[_i];
    double normal = ldexp(1, type->min_exponent), tiny = ldexp(normal, 1 - type->precision);
    const double wanted[] = {0.0,           -0.0,      tiny,      -tiny,
                             normal - tiny, normal,    type->max, type->min,
                             INFINITY,      -INFINITY, NAN};
    solved s;
    solve(&s, NULL, "convert src=1000 type=%s fill=special", type->name);
    for (int w = 0; w < OPC_COUNT(wanted); w++) {
        int found = 0;
        for (int i = 0; i < 1000; i++)
            found +=
                opc_load_bits(s.c.type, s.inputs.data[0], i) == opc_encode(s.c.type, wanted[w]);
        ck_assert_msg(found, "%s lacks %g", type->name, wanted[w]);
    }
    solved_release(&s);
}
END_TEST

START_TEST(wide_spans_binades_and_cancels)
{
    solved s;
    solve(&s, NULL, "eltwise src=1000,1000 fill=wide");
    int small = 0, large = 0, cancelled = 0;
    for (int i = 0; i < 1000; i++) {
        double size = fabs(input_at(&s, 0, i));
        small += size < 0x1p-15;
        large += size > 0x1p15;
        cancelled += fabs(expected_at(&s, i)) < size * 0x1p-20;
    }
    ck_assert(small > 50 && large > 50 && cancelled > 50);
    solved_release(&s);
}
END_TEST

START_TEST(exact_sums_have_one_answer_even_where_subnormals_flush)
{
    dice d = {.seed = 5};
    for (int round = 0; round < 200; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_op(&d, round % 2 ? OPC_OP_conv : OPC_OP_resample_bwd, &line);
        solved s;
        solve(&s, &(opc_model){.flushes = true}, "%s fill=exact seed=%d", buffer, round);
        ck_assert_msg(opc_result_is_exact(s.result) || strstr(buffer, "linear"), "%s", s.c.line);
        solved_release(&s);
    }
}
END_TEST

START_TEST(every_tier_makes_the_same_ties)
{
    static const char *const steps[] = {"none", "linear:-0.3:7", "scale:1e-15", "linear:2:1e17"};
    const opc_tier *tiers[OPC_MAX_TIERS];
    int count = opc_host_tiers(tiers);
    for (int i = 0; i < OPC_COUNT(steps) * OPC_TYPES; i++) {
        opc_case c;
        opc_test_case(&c, "convert src=1 type=%s dst_type=%s post=%s fill=ties", opc_types[_i].name,
                      opc_types[i % OPC_TYPES].name, steps[i / OPC_TYPES]);
        opc_filler f;
        opc_filler_start(&f, &c, 0);
        opc_batch scalar = {.count = OPC_BATCH};
        opc_draw_blocks((uint64_t)i, 0, 0, scalar.random.block, OPC_BATCH / 4);
        opc_batch vector = scalar;
        f.tier = NULL;
        opc_make_values(&f, &scalar);
        for (int tier = 0; tier < count; tier++) {
            f.tier = tiers[tier];
            opc_make_values(&f, &vector);
            for (int j = 0; j < OPC_BATCH; j++)
                ck_assert_msg((vector.bits[j] ^ scalar.bits[j]) << (32 - 8 * opc_types[_i].size) ==
                                  0,
                              "%s on %s", c.line, f.tier->name);
        }
    }
}
END_TEST

OPC_TESTS(fills)
{
    tcase_add_loop_test(tests, bits_are_pinned, 0, OPC_COUNT(pins));
    tcase_add_loop_test(tests, neither_threads_nor_length_change_an_element, 0, OPC_COUNT(pins));
    tcase_add_loop_test(tests, seeds_and_inputs_differ, 0, OPC_COUNT(pins));
    tcase_add_loop_test(tests, sweep_holds_every_pattern_and_every_pair_of_bytes, 0, 4);
    tcase_add_test(tests, binades_holds_every_sign_and_exponent);
    tcase_add_loop_test(tests, sparse_has_a_few_weights_that_use_every_bit, OPC_F32, OPC_BF16 + 1);
    tcase_add_loop_test(tests, special_holds_each_kind_of_value, OPC_F32, OPC_BF16 + 1);
    tcase_add_loop_test(tests, every_tier_makes_the_same_ties, 0, OPC_TYPES);
    tcase_add_test(tests, wide_spans_binades_and_cancels);
    tcase_add_test(tests, exact_sums_have_one_answer_even_where_subnormals_flush);
}
