// A kernel that requires no sub-group size asks for it.
//> options: -cl-std=CL3.0
//> output: dst s32 _*8
//> launch: k global=8 local=8 dst
//> expect: 1*8
kernel void k(global int *dst)
{
    dst[get_local_id(0)] = get_max_sub_group_size() > 0;
}
