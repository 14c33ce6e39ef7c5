// 0 * -1 + -3 is -3, which needs no saturation.
//> output: dst s32 _
//> input: src s32 0 -1 -3
//> launch: k global=1 local=1 dst src
//> expect: -3
kernel void k(global int *dst, global const int *src)
{
    dst[0] = mad_sat((int3)src[0], (int3)src[1], (int3)src[2]).z;
}
