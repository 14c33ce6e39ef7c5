// A guarded store lies between two barriers that only some work-groups reach.
//> output: dst f32 _*18
//> launch: compute global=32 local=16 dst
//> expect: 0*18
kernel void compute(global float *dst)
{
    int job = (int)get_global_id(0);
    if ((int)get_group_id(0))
        barrier(CLK_LOCAL_MEM_FENCE);
    if (job < 18)
        dst[job] = 0.0f;
    if ((int)get_group_id(0))
        barrier(CLK_LOCAL_MEM_FENCE);
}
