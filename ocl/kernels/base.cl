/*
 * What every kernel starts with. Before this file stand the plan's defines, which are always
 * constants, and its arguments: literals in a specialised build, and elements of the table `args`
 * in a generic one. A function that names an argument therefore takes ARGS.
 */

/* OpenCL C 1.1 has no static functions, and Mesa's Clover stops at that version. */
#if __OPENCL_C_VERSION__ >= 120
#define STATIC static
#else
#define STATIC
#endif

/* Specialised builds put literals where generic ones have variables. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

/* For loops that only a specialised build should unroll: generic ones must compile quickly. */
#if SPECIALISED
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("unroll 1")
#endif

/* A long launch may come in pieces, each with an offset. So no kernel asks for the range's size. */
#define get_group_id(d) (get_group_id(d) + get_global_offset(d) / get_local_size(d))

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

/* A buffer is a pointer and the number of bytes, a multiple of 256, that lie before its data. */
#define INPUT(name) global const uchar *restrict name, uint name##_start
#define OUTPUT(name) global uchar *restrict name, uint name##_start
#define OPEN(name) name += name##_start

/* A kernel's first parameters, and its first statement. */
#define COMMON_BUFFERS INPUT(table), OUTPUT(dst), INPUT(operands)
#define OPEN_COMMON \
    OPEN(dst);      \
    OPEN(operands); \
    ARGS = (global const index_t *)(table + table_start)

/* For an op of up to 8 sources. SOURCE(i) points at the data of one, so it needs no OPEN. */
#define SOURCE_BUFFERS                                                                         \
    INPUT(src0), INPUT(src1), INPUT(src2), INPUT(src3), INPUT(src4), INPUT(src5), INPUT(src6), \
        INPUT(src7)
#define SOURCE_OR(i, n, other) ((i) == n ? src##n + src##n##_start : other)
#define SOURCE_OF_FOUR(i, a, b, c, d) \
    SOURCE_OR(i, a, SOURCE_OR(i, b, SOURCE_OR(i, c, src##d + src##d##_start)))
#define SOURCE(i) ((i) < 4 ? SOURCE_OF_FOUR(i, 0, 1, 2, 3) : SOURCE_OF_FOUR(i, 4, 5, 6, 7))

#define ARGS global const index_t *args

/* The fields of a tensor T, from opc_plan_tensor(). opc_geometry has the formula. */
enum { AXIS_N, AXIS_C, AXIS_W, AXIS_Z, AXIS_Y, AXIS_X, AXES };
#define SIZE(T, axis) T(axis)
#define PITCH(T, axis) T(AXES + (axis))
#define ORIGIN(T) T(2 * AXES)
#define N_SHIFT(T) T(2 * AXES + 1)
#define C_SHIFT(T) T(2 * AXES + 2)
#define TENSOR_FIELDS (2 * AXES + 3)

#define LOW_BITS(x, bits) ((x) & ((1 << (bits)) - 1))
#define BATCH_OFFSET(T, n) \
    (ORIGIN(T) + ((n) >> N_SHIFT(T)) * PITCH(T, AXIS_N) + (LOW_BITS(n, N_SHIFT(T)) << C_SHIFT(T)))
#define CHANNEL_OFFSET(T, c) (((c) >> C_SHIFT(T)) * PITCH(T, AXIS_C) + LOW_BITS(c, C_SHIFT(T)))
#define SPATIAL_OFFSET(T, z, y, x) \
    (PITCH(T, AXIS_Z) * (z) + PITCH(T, AXIS_Y) * (y) + PITCH(T, AXIS_X) * (x))

/* Where the element at six coordinates lies. */
#define OFFSET(T, at)                                                                              \
    (BATCH_OFFSET(T, at[AXIS_N]) + CHANNEL_OFFSET(T, at[AXIS_C]) + PITCH(T, AXIS_W) * at[AXIS_W] + \
     SPATIAL_OFFSET(T, at[AXIS_Z], at[AXIS_Y], at[AXIS_X]))

#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))

/* Takes the lowest digit, in base `size`, off a number that is not negative. */
STATIC index_t take_digit(index_t *number, index_t size)
{
    index_t rest = (uindex_t)*number / (uindex_t)size, digit = *number - rest * size;
    *number = rest;
    return digit;
}
