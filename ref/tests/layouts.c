#include "ref/core/layout.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* Sizes and coordinates, with the halo included and the spatial axes made one. */
typedef struct {
    int64_t n, c, s;
} place;

static int64_t position(opc_layout layout, place size, place at)
{
    switch (layout) {
    case OPC_PLAIN: return at.s + size.s * (at.c + size.c * at.n);
    case OPC_CHANNELS_LAST: return at.c + size.c * (at.s + size.s * at.n);
    case OPC_C16: return at.c % 16 + 16 * (at.s + size.s * (at.c / 16 + (size.c + 15) / 16 * at.n));
    default:
        return at.c % 32 + 32 * (at.n % 4) +
               128 * (at.s + size.s * (at.n / 4 + (size.n + 3) / 4 * (at.c / 32)));
    }
}

/* Writes the elements one by one, and for an output the zeros of the spare lanes. */
static void pack_by_formula(const opc_tensor *tensor, const void *dense, bool output, void *packed)
{
    const opc_shape *shape = &tensor->shape;
    opc_shape blocks = {(int)opc_max(shape->rank, 2), {shape->dim[0], opc_channels(shape)}};
    place size = {blocks.dim[0], blocks.dim[1], 1};
    blocks.dim[0] = opc_round_up(size.n, tensor->layout == OPC_N4C32 ? 4 : 1);
    blocks.dim[1] = opc_round_up(size.c, (const int[]){1, 1, 16, 32}[tensor->layout]);
    for (int axis = 2; axis < shape->rank; axis++) {
        blocks.dim[axis] = shape->dim[axis];
        size.s *= shape->dim[axis] + 2 * tensor->halo[axis];
    }
    size_t bytes = (size_t)(blocks.dim[0] * blocks.dim[1] * size.s) * opc_size_of(tensor->type);
    ck_assert_uint_eq(opc_packed_size(tensor), bytes);
    memset(packed, (output ? opc_output_poison : opc_input_poison)(tensor->type), bytes);
    for (int64_t i = 0; i < opc_elements(&blocks); i++) {
        int64_t at[OPC_MAX_RANK], s = 0;
        opc_coordinates(&blocks, i, at);
        for (int axis = 2; axis < shape->rank; axis++)
            s = s * (shape->dim[axis] + 2 * tensor->halo[axis]) + tensor->halo[axis] + at[axis];
        int64_t to = position(tensor->layout, size, (place){at[0], at[1], s});
        if (at[0] < size.n && at[1] < size.c)
            opc_store_bits(tensor->type, packed, to,
                           opc_load_bits(tensor->type, dense, opc_dense_index(shape, at)));
        else if (output)
            opc_store_bits(tensor->type, packed, to, 0);
    }
}

static void check_packing(const opc_case *c, const void *dense)
{
    for (int tensor = OPC_DST; tensor <= 0; tensor++) {
        size_t bytes = opc_packed_bytes(c, tensor), dense_bytes = opc_dense_bytes(c, tensor);
        void *packed = opc_guarded_alloc(bytes), *wanted = opc_guarded_alloc(bytes);
        void *back = opc_guarded_alloc(dense_bytes);
        pack_by_formula(opc_case_tensor(c, tensor), dense, tensor == OPC_DST, wanted);
        ck_assert_ok(opc_pack(c, tensor, dense, packed));
        ck_assert_ok(opc_unpack(c, tensor, packed, back));
        ck_assert_msg(!memcmp(packed, wanted, bytes) && !memcmp(back, dense, dense_bytes), "%s",
                      c->line);
        opc_guarded_free(packed);
        opc_guarded_free(wanted);
        opc_guarded_free(back);
    }
}

START_TEST(elements_lie_where_the_formulas_say)
{
    dice d = {.seed = (uint64_t)_i};
    for (int round = 0; round < 50; round++) {
        char buffer[256];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        opc_text_add(&line, "convert type=%s", opc_types[roll(&d, 0, OPC_TYPES - 1)].name);
        for (int axis = 0; axis < _i; axis++)
            opc_text_add(&line, axis ? "x%d" : " src=%d",
                         roll(&d, 1,
                              axis == 1 ? 35
                              : axis    ? 1 + 40 / (_i * _i)
                                        : 6));
        draw_layouts(&d, &line);
        opc_case c;
        opc_test_case(&c, "%s", buffer);
        opc_inputs inputs;
        opc_guarded_inputs(&c, &inputs);
        check_packing(&c, inputs.data[0]);
        opc_guarded_inputs_release(&inputs);
    }
}
END_TEST

START_TEST(each_axis_has_its_own_halo)
{
    solved s;
    solve(&s, NULL, "convert src=5x33x2x3 layout=n4c32 halo=2x1 dst_halo=0x3");
    ck_assert_uint_eq(opc_packed_bytes(&s.c, 0), 4 * 8 * 64 * 6 * 5);
    ck_assert_uint_eq(opc_packed_bytes(&s.c, OPC_DST), 4 * 8 * 64 * 2 * 9);
    check_packing(&s.c, s.inputs.data[0]);
    solved_release(&s);
}
END_TEST

START_TEST(a_float_input_is_padded_with_nan)
{
    uint32_t word;
    memset(&word, opc_input_poison((opc_type)_i), sizeof word);
    ck_assert(isnan(opc_decode((opc_type)_i, _i == OPC_F32 ? word : word >> 16)));
}
END_TEST

START_TEST(signs_pack_lowest_bit_first)
{
    uint8_t bits[2];
    opc_pack_signs((const int8_t[]){1, -1, -1, 1, 1, -1, -1, -1, -1, 1}, 10, bits);
    ck_assert(bits[0] == 0x19 && bits[1] == 0x02);
}
END_TEST

OPC_TESTS(layouts)
{
    tcase_add_loop_test(tests, elements_lie_where_the_formulas_say, 1, OPC_MAX_RANK + 1);
    tcase_add_test(tests, each_axis_has_its_own_halo);
    tcase_add_loop_test(tests, a_float_input_is_padded_with_nan, OPC_F32, OPC_BF16 + 1);
    tcase_add_test(tests, signs_pack_lowest_bit_first);
}
