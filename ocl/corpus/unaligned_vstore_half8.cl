// vstore_half8 needs only the alignment of a half.
//> options: -cl-opt-disable
//> output: dst f16 _*9
//> input: src f32 1 2 3 4 5 6 7 8
//> launch: k global=1 local=1 dst src
//> expect: _ 1 2 3 4 5 6 7 8
kernel void k(global half *dst, global const float8 *src)
{
    vstore_half8_rte(src[0], 0, dst + 1);
}
