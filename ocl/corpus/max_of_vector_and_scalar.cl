// The integer max takes a vector and a scalar.
//> output: dst s32 _*4
//> input: src s32 0 1 2 3
//> launch: k global=1 local=1 dst src
//> expect: 2 2 2 3
kernel void k(global int4 *dst, global const int4 *src)
{
    dst[0] = max(src[0], 2);
}
