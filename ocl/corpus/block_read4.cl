// Intel's block read of four words.
//> output: dst s32 _*8
//> input: src s32 1*24 2*8
//> launch: k global=8 local=8 dst src
//> expect: 2*8
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *dst, global const uint *src)
{
    dst[get_local_id(0)] = intel_sub_group_block_read4(src).w;
}
