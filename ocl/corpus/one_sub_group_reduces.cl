// A sub-group function needs all of one sub-group to reach it, and no other sub-group.
//> output: dst s32 _*16
//> launch: k global=16 local=16 dst
//> expect: 0*16
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *dst)
{
    int count = 0;
    if (get_sub_group_id() == 1)
        count = sub_group_reduce_add(1);
    dst[get_local_id(0)] = get_sub_group_id() == 1 ? count == 0 : count;
}
