// A broadcast value is used in a loop whose length could differ between work-items.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=1 local=1 dst int=0
//> expect: 1
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void compute(global float *dst, int zero)
{
    float heard = sub_group_broadcast(1.0f, 0u);
    for (int once = (int)get_global_id(0) < 1; once; once = zero)
        dst[0] = heard;
}
