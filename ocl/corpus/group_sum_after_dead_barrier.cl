// A work-group function follows a barrier that no work-item reaches.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=2 local=2 dst int=0
//> expect: 2
kernel void compute(global float *dst, int zero)
{
    if (zero)
        barrier(CLK_LOCAL_MEM_FENCE);
    float sum = work_group_reduce_add(1.0f);
    if ((int)get_local_id(0))
        dst[0] = sum;
}
