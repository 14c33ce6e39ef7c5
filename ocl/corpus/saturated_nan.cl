// A saturating conversion turns NaN into 0.
//> output: dst s32 _
//> input: src f32 0x7fc00000
//> launch: k global=1 local=1 dst src
//> expect: 0
kernel void k(global int *dst, global const float *src)
{
    dst[0] = convert_int_sat(src[0]);
}
