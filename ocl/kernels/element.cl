/*
 * Loads and stores of every type, singly and WIDTH at a time. A "value" is an int: an integer
 * itself, or the bits of an f32, so that copying one cannot flush it.
 */

#ifndef WIDTH
#define WIDTH 1
#endif
#ifndef ALIGNED /* every whole run of WIDTH neighbours starts at a multiple of WIDTH */
#define ALIGNED 0
#endif
#ifndef HALF_BITS /* aligned halves move as ushorts, since NVIDIA splits vloada_half into scalars \
                   */
#define HALF_BITS 0
#endif
#ifndef NATIVE_HALF
#define NATIVE_HALF 0
#endif

#if NATIVE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#if WIDTH == 1
#define V(name) name
#define ANY(x) (x)
#define VLOAD(p) (*(p))
#define VSTORE(x, p) (*(p) = (x))
#else
#define V(name) PASTE(name, WIDTH)
#define ANY(x) any(x)
#define VLOAD(p) V(vload)(0, p)
#define VSTORE(x, p) V(vstore)(x, 0, p)
#endif

typedef V(float) floatv;
typedef V(int) intv;
typedef V(uint) uintv;

#define AS(type, x) PASTE(as_, V(type))(x)
#define CONVERT(type, x) PASTE(convert_, V(type))(x)
#define CONVERT_WITH(type, mode, x) PASTE(PASTE(convert_, V(type)), mode)(x)

#if ALIGNED && WIDTH > 1
#define READ(type, p, at) (*(global const V(type) *)((global const type *)(p) + (at)))
#define WRITE(type, x, p, at) (*(global V(type) *)((global type *)(p) + (at)) = (x))
#define VLOAD_HALF V(vloada_half)
#define VSTORE_HALF PASTE(V(vstorea_half), _rte)
#else
#define READ(type, p, at) VLOAD((global const type *)(p) + (at))
#define WRITE(type, x, p, at) VSTORE(x, (global type *)(p) + (at))
#define VLOAD_HALF V(vload_half)
#define VSTORE_HALF PASTE(V(vstore_half), _rte)
#endif

#define IS_INTEGER(type) ((type) == S32 || (type) == S8 || (type) == U8)

STATIC floatv to_floats(intv value, bool integer)
{
    return integer ? CONVERT(float, value) : AS(float, value);
}

/* 1 where a comparison holds, which gives 1 for scalars but -1 for vectors. */
#define TRUTH(comparison) ((comparison)&1)

/* The bits of the nearest bf16, ties to even, in the high half. */
#define ROUND_TO_BF16(bits)                                                          \
    ((((bits)&0x7fffffffu) > 0x7f800000u ? (bits) | 0x400000u                        \
                                         : (bits) + 0x7fffu + ((bits) >> 16 & 1u)) & \
     0xffff0000u)

STATIC int load_value(int type, global const uchar *p, index_t at)
{
    switch (type) {
#if HAS_F16
    case F16: return as_int(vload_half(0, (global const half *)p + at));
#endif
    case BF16: return as_int((uint)((global const ushort *)p)[at] << 16);
    case S8: return ((global const char *)p)[at];
    case U8: return p[at];
    default: return ((global const int *)p)[at];
    }
}

/* An integer keeps its low bits. */
STATIC void store_value(int type, global uchar *p, index_t at, int value)
{
    switch (type) {
#if HAS_F16
    case F16: vstore_half_rte(as_float(value), 0, (global half *)p + at); break;
#endif
    case BF16: ((global ushort *)p)[at] = ROUND_TO_BF16(as_uint(value)) >> 16; break;
    case S8:
    case U8: p[at] = (uchar)value; break;
    default: ((global int *)p)[at] = value;
    }
}

#if NATIVE_HALF
/* A device without half denormals may flush them as native values, but not in vload_half. */
STATIC bool keeps_halves(floatv x)
{
    return HALF_DENORMALS || !ANY(fabs(x) < 0x1p-14f);
}
#endif

#if HAS_F16
STATIC floatv load_halves(global const uchar *p, index_t at)
{
#if NATIVE_HALF
    floatv x = CONVERT(float, READ(half, p, at));
    if (keeps_halves(x))
        return x;
#endif
#if HALF_BITS && ALIGNED
    V(ushort) bits = READ(ushort, p, at);
    return VLOAD_HALF(0, (const half *)&bits);
#else
    return VLOAD_HALF(0, (global const half *)p + at);
#endif
}

STATIC void store_halves(global uchar *p, index_t at, floatv x)
{
#if NATIVE_HALF
    if (keeps_halves(x)) {
        WRITE(half, CONVERT_WITH(half, _rte, x), p, at);
        return;
    }
#endif
#if HALF_BITS && ALIGNED
    V(ushort) bits;
    VSTORE_HALF(x, 0, (half *)&bits);
    WRITE(ushort, bits, p, at);
#else
    VSTORE_HALF(x, 0, (global half *)p + at);
#endif
}
#endif

/* WIDTH neighbours. */
STATIC intv load_vector(int type, global const uchar *p, index_t at)
{
    switch (type) {
#if HAS_F16
    case F16: return AS(int, load_halves(p, at));
#endif
    case BF16: return AS(int, CONVERT(uint, READ(ushort, p, at)) << 16);
    case S8: return CONVERT(int, READ(char, p, at));
    case U8: return CONVERT(int, READ(uchar, p, at));
    default: return READ(int, p, at);
    }
}

STATIC void store_vector(int type, global uchar *p, index_t at, intv value)
{
    switch (type) {
#if HAS_F16
    case F16: store_halves(p, at, AS(float, value)); break;
#endif
    case BF16: WRITE(ushort, CONVERT(ushort, ROUND_TO_BF16(AS(uint, value)) >> 16), p, at); break;
    case S8:
    case U8: WRITE(uchar, CONVERT(uchar, AS(uint, value)), p, at); break;
    default: WRITE(int, value, p, at);
    }
}

/* `count` elements, 1 to WIDTH, that lie `step` apart. Lanes past them repeat the last. */
STATIC intv load_run(int type, global const uchar *p, index_t at, index_t step, int count)
{
    if (WIDTH == 1 || (step == 1 && count == WIDTH))
        return load_vector(type, p, at);
    int lanes[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = load_value(type, p, at + min(lane, count - 1) * step);
    return VLOAD(lanes);
}

STATIC void store_run(int type, global uchar *p, index_t at, index_t step, int count, intv value)
{
    if (WIDTH == 1 || (step == 1 && count == WIDTH)) {
        store_vector(type, p, at, value);
        return;
    }
    int lanes[WIDTH];
    VSTORE(value, lanes);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (lane < count)
            store_value(type, p, at + lane * step, lanes[lane]);
}

/* How many of the WIDTH elements from `first`, a multiple of WIDTH, lie below `size`. */
STATIC int run_length(index_t first, index_t size)
{
    return size % WIDTH == 0 ? WIDTH : (int)min(size - first, (index_t)WIDTH);
}
