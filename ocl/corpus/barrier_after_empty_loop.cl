// A value lives across a barrier, after a loop of no turns that holds another.
//> output: dst f32 _ _
//> launch: compute global=2 local=2 dst int=0
//> expect: 0 1
kernel void compute(global float *dst, int zero)
{
    if ((int)get_group_id(0))
        return;
    int job = (int)get_global_id(0);
    if (zero)
        ((global uchar *)dst)[0]++;
    for (int i = 0; i < zero; i++)
        barrier(CLK_LOCAL_MEM_FENCE);
    float x = (float)job;
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[job] = x;
}
