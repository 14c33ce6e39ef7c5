// 0 * -1 + -3 is -3, in 64 bits too.
//> output: dst s32 _
//> input: src s32 0 -1 -3
//> launch: k global=1 local=1 dst src
//> expect: -3
kernel void k(global int *dst, global const int *src)
{
    dst[0] = mad_sat((long)src[0], (long)src[1], (long)src[2]);
}
