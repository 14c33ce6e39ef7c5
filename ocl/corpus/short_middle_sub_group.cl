// All sub-groups of a work-group but the last must have one size.
//> output: dst s32 _*24
//> launch: k global=12x2 local=12x2 dst
//> expect: 1*24
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *dst)
{
    local uint first;
    if (get_sub_group_id() == 0 && get_sub_group_local_id() == 0)
        first = get_sub_group_size();
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[get_local_id(1) * 12 + get_local_id(0)] =
        get_sub_group_size() == first || get_sub_group_id() == get_num_sub_groups() - 1;
}
