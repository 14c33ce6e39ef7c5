// Outside an image that has no alpha channel, the border's alpha is 1.
//> output: dst f32 _
//> input: src f32 1 2 3 4
//> launch: k global=1 local=1 dst src.image2d=1x2
//> expect: 1
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void k(global float *dst, read_only image2d_t src)
{
    dst[0] = read_imagef(src, border, (int2)(-1, 0)).w;
}
