// The only work-item of a work-group is in a sub-group of one.
//> options: -cl-std=CL3.0
//> output: dst s32 _
//> launch: k global=1 local=1 dst
//> expect: 1
kernel void k(global int *dst)
{
    dst[0] = get_sub_group_size();
}
