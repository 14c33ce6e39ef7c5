// A work-group that is smaller than a sub-group has one sub-group.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=1 local=1 dst
//> expect: 1
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
__attribute__((intel_reqd_sub_group_size(8))) kernel void compute(global float *dst)
{
    float total = 0.0f;
    for (int i = 0; i < (int)get_num_sub_groups(); i++)
        total = 1.0f;
    dst[0] = total;
}
