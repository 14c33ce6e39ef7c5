// A private array lives across a loop of no turns that holds a sub-group function.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=2 local=2 dst int=0
//> expect: 0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void compute(global float *dst, int zero)
{
    ushort kept[4];
    vstore_half3_rte((float3)((float)(int)get_global_id(0) + 0.00012207031f), 0,
                     (private half *)kept + 1);
    for (int i = 0; i < (int)get_sub_group_id(); i++) {
        sub_group_reduce_max(0);
        if (zero)
            break;
    }
    if ((int)vload_half3(0, (private half *)kept + 1).s2 < 1)
        dst[0] = 0.0f;
}
