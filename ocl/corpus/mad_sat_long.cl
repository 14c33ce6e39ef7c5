// mad_sat saturates when the product passes LONG_MAX.
//> output: dst s32 _
//> input: src s32 2147483647
//> launch: k global=1 local=1 dst src
//> expect: 1
kernel void k(global int *dst, global const int *src)
{
    dst[0] = mad_sat((long)src[0] << 31, 4L, -1L) == LONG_MAX;
}
