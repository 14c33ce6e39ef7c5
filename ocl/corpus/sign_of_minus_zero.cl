// sign(-0) is -0.
//> output: dst s32 _
//> input: src f32 0x80000000
//> launch: k global=1 local=1 dst src
//> expect: 0x80000000
kernel void k(global int *dst, global const float *src)
{
    dst[0] = as_int(sign(src[0]));
}
