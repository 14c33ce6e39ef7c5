// A float that is stored as a half and loaded again must come back rounded.
//> output: dst f32 _
//> input: src f32 2049
//> launch: k global=1 local=1 dst src
//> expect: 2048
kernel void k(global float *dst, global const float *src)
{
    ushort bits;
    vstore_half_rte(src[0], 0, (half *)&bits);
    dst[0] = vload_half(0, (const half *)&bits);
}
