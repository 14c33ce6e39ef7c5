// vload_half8 needs only the alignment of a half.
//> output: dst f16 _
//> input: src f16 1 2 3 4 5 6 7 1 2
//> launch: compute global=1 local=1 src dst
//> expect: 7
kernel void compute(global const half *src, global half *dst)
{
    vstore_half_rte(fmax((float8)-3.4028235e+38f, vload_half8(0, src + 1)).s1357.s02.s1, 0, dst);
}
