// Annex F of C99, which OpenCL C adopts, gives tanh(Inf) = 1.
//> output: dst f32 _
//> input: src f32 0x7f800000
//> launch: k global=1 local=1 dst src
//> expect: 1
kernel void k(global float *dst, global const float *src)
{
    dst[0] = tanh(src[0]);
}
