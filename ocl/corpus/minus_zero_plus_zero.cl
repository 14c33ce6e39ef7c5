// -0 + 0 is +0, unless a program is built with -cl-no-signed-zeros.
//> output: dst s32 _
//> input: src f32 0x80000000
//> launch: k global=1 local=1 dst src
//> expect: 0
kernel void k(global int *dst, global const float *src)
{
    dst[0] = as_int(src[0] + 0.0f);
}
