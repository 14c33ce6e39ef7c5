// Each product rounds, so constants must not be multiplied together first.
//> output: dst f32 _
//> input: src f32 7
//> launch: k global=1 local=1 dst src
//> expect: 2.1
kernel void k(global float *dst, global const float *src)
{
    float tenth = 0.1f * src[0];
    dst[0] = 3.0f * tenth;
}
