#include <math.h>

#include "datasets/npy.h"
#include "datasets/tests/files.h"

#define HEADER(descr, order, shape) \
    "{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape ", }\n"

static const char *make(int version, const char *header, const void *data, size_t bytes)
{
    FILE *file = fopen("a.npy", "wbe");
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(&(uint32_t){strlen(header)}, version == 1 ? 2 : 4, 1, file);
    fputs(header, file);
    fwrite(data, 1, bytes, file);
    ck_assert(!fclose(file));
    return "a.npy";
}

static opc_status read_one(const char *path, opc_type type, uint32_t *bits)
{
    *bits = 0;
    return opc_npy_read(path, &(opc_tensor){"src", type, {1, {1}}, .stream = 0}, bits);
}

START_TEST(each_version_is_read)
{
    uint32_t bits;
    ck_assert_ok(
        read_one(make(_i, HEADER("<f4", "False", "(1,)"), &(float){1}, 4), OPC_F32, &bits));
    ck_assert_uint_eq(bits, 0x3f800000);
}
END_TEST

START_TEST(fortran_order_and_big_endian_are_undone)
{
    uint8_t stored[12][4] = {{0}};
    const int32_t in_fortran_order[12] = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
    for (int i = 0; i < 12; i++)
        stored[i][3] = (uint8_t)in_fortran_order[i];
    int32_t dense[12];
    ck_assert_ok(opc_npy_read(make(1, HEADER(">i4", "True", "(2L, 3L, 2L)"), stored, sizeof stored),
                              &(opc_tensor){"src", OPC_S32, {3, {2, 3, 2}}, .stream = 0}, dense));
    for (int i = 0; i < 12; i++)
        ck_assert_int_eq(dense[i], i);
}
END_TEST

static const struct {
    double value;
    opc_type type;
    int64_t bits; /* -1 if the value would be changed */
} doubles[] = {
    {0.5, OPC_F32, 0x3f000000},  {-0.0, OPC_F16, 0x8000},   {NAN, OPC_BF16, 0x7fc0},
    {INFINITY, OPC_F16, 0x7c00}, {0x1p-149, OPC_F32, 1},    {-128, OPC_S8, 0x80},
    {0.1, OPC_F32, -1},          {1e39, OPC_F32, -1},       {1e-50, OPC_F32, -1},
    {2049, OPC_F16, -1},         {257, OPC_BF16, -1},       {1.5, OPC_S32, -1},
    {NAN, OPC_S32, -1},          {INFINITY, OPC_U8, -1},    {-1, OPC_U8, -1},
    {0x1p31, OPC_S32, -1},       {0x1p24 + 1, OPC_F32, -1}, {255, OPC_U8, 255},
};

START_TEST(wide_types_are_taken_only_where_nothing_is_lost)
{
    double value = doubles[_i].value;
    bool whole = value == trunc(value) && fabs(value) < 1e18 && value != 0;
    for (int as_integer = 0; as_integer <= whole; as_integer++) {
        const char *path = as_integer ? make(1, HEADER("<i8", "False", "()"), &(int64_t){value}, 8)
                                      : make(1, HEADER("<f8", "False", "(1,)"), &value, 8);
        uint32_t bits;
        if (doubles[_i].bits < 0) {
            ck_assert_refused(read_one(path, doubles[_i].type, &bits), "cannot hold exactly");
        } else {
            ck_assert_ok(read_one(path, doubles[_i].type, &bits));
            ck_assert_int_eq(bits, doubles[_i].bits);
        }
    }
}
END_TEST

START_TEST(an_int64_that_a_double_would_round_is_refused)
{
    uint32_t bits;
    const char *path = make(1, HEADER("<i8", "False", "(1,)"), &(int64_t){(1LL << 60) + 1}, 8);
    ck_assert_refused(read_one(path, OPC_F32, &bits), "1152921504606846977");
}
END_TEST

START_TEST(bf16_comes_as_values_or_raw_bits)
{
    uint32_t bits;
    ck_assert_ok(read_one(make(1, HEADER("<V2", "False", "(1,)"), "\xc0\x3f", 2), OPC_BF16, &bits));
    ck_assert_uint_eq(bits, 0x3fc0);
    const char *path = make(1, HEADER("<f4", "False", "(1,)"), &(float){1.001f}, 4);
    ck_assert_refused(read_one(path, OPC_BF16, &bits), "bf16 cannot hold");
    path = make(1, HEADER("<u2", "False", "(1,)"), "\xc0\x3f", 2);
    ck_assert_refused(read_one(path, OPC_BF16, &bits), "save its values as float32");
}
END_TEST

START_TEST(written_bits_come_back)
{
    opc_tensor tensor = {"dst", (opc_type)_i, {2, {256, 256}}, .stream = 0};
    static uint32_t written[65536], read[65536];
    for (uint32_t i = 0; i < 65536; i++)
        opc_store_bits(tensor.type, written, i, i * 0x10001);
    ck_assert_ok(opc_npy_write("a.npy", &tensor, written));
    ck_assert_ok(opc_npy_read("a.npy", &tensor, read));
    ck_assert(!memcmp(written, read, opc_bytes(&tensor)));
}
END_TEST

START_TEST(the_header_is_what_numpy_writes)
{
    ck_assert_ok(opc_npy_write("a.npy", &(opc_tensor){"dst", OPC_U8, {1, {2}}, .stream = 0}, "ab"));
    char wanted[131], found[131];
    snprintf(wanted, sizeof wanted, "\x93NUMPY\1%cv%c%-117s\nab", 0, 0,
             "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }");
    FILE *file = fopen("a.npy", "rbe");
    ck_assert_uint_eq(fread(found, 1, sizeof found, file), 130);
    fclose(file);
    ck_assert_mem_eq(found, wanted, 130);
}
END_TEST

static const struct {
    int version, bytes;
    const char *header, *message;
} faults[] = {
    {4, 4, HEADER("<f4", "False", "(1,)"), "a.npy: the .npy version is 4.0"},
    {1, 3, HEADER("<f4", "False", "(1,)"), "truncated"},
    {1, 5, HEADER("<f4", "False", "(1,)"), "more bytes follow"},
    {1, 8, HEADER("<f4", "False", "(1, 2)"), "the shape is 1x2, but src must have the shape 1"},
    {1, 4, HEADER("<f4", "False", "(99999999999999999999,)"), "the shape is"},
    {1, 4, HEADER("<f4", "False", "(1, 1, 1, 1, 1, 1, 1)"), "limit of 6"},
    {1, 4, HEADER("<i4", "False", "(1,)"), "the type is s32, but src must have the type f32"},
    {1, 8, HEADER("|O", "False", "(1,)"), "the type is '|O'"},
    {1, 4, "{'descr': [('a', '<f4')]}", "structured"},
    {1, 4, "{'descr': '<f4', 'shape': (1,)}", "lacks"},
    {1, 4, "{'descr': '<f4', 'shape': (1", "damaged"},
};

START_TEST(faults_are_named)
{
    uint32_t bits;
    const char *path = make(faults[_i].version, faults[_i].header, &(double){0}, faults[_i].bytes);
    ck_assert_refused(read_one(path, OPC_F32, &bits), faults[_i].message);
}
END_TEST

START_TEST(other_files_are_named)
{
    uint32_t bits;
    ck_assert_refused(read_one(opc_test_text("f", "PK\3\4 and more"), OPC_F32, &bits), ".npz");
    ck_assert_refused(read_one(opc_test_text("f", "1.0, 2.0, 3.0"), OPC_F32, &bits), "not a .npy");
    const char *path = opc_test_write("f", "\x93NUMPY\2\0\1\0\0\1", 12);
    ck_assert_refused(read_one(path, OPC_F32, &bits), "16 MiB");
}
END_TEST

OPC_TESTS(npy)
{
    opc_test_in_folder(tests);
    tcase_add_loop_test(tests, each_version_is_read, 1, 4);
    tcase_add_test(tests, fortran_order_and_big_endian_are_undone);
    tcase_add_loop_test(tests, wide_types_are_taken_only_where_nothing_is_lost, 0,
                        OPC_COUNT(doubles));
    tcase_add_test(tests, an_int64_that_a_double_would_round_is_refused);
    tcase_add_test(tests, bf16_comes_as_values_or_raw_bits);
    tcase_add_loop_test(tests, written_bits_come_back, 0, OPC_TYPES);
    tcase_add_test(tests, the_header_is_what_numpy_writes);
    tcase_add_loop_test(tests, faults_are_named, 0, OPC_COUNT(faults));
    tcase_add_test(tests, other_files_are_named);
}
