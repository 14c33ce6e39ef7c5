// A kernel with a broadcast also has a loop, of no turns.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=1 local=1 dst int=0
//> expect: 1
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void compute(global float *dst, int zero)
{
    while (zero) {
    }
    dst[0] = sub_group_broadcast(1.0f, 0u);
}
