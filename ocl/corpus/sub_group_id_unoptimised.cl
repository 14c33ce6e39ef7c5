// A sub-group query in a program that is not optimised.
//> options: -cl-std=CL3.0 -cl-opt-disable
//> output: dst s32 _
//> launch: k global=1 local=1 dst
//> expect: 0
kernel void k(global int *dst)
{
    dst[0] = get_sub_group_id();
}
