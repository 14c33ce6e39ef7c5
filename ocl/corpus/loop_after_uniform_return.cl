// A return that no work-item takes comes before a barrier and a loop that only some enter.
//> output: dst f32 _ _
//> input: src f32 1
//> launch: compute global=6 local=6 src dst
//> expect: 1 1
kernel void compute(global const float *src, global float *dst)
{
    local float slots[12];
    if ((int)get_group_id(0))
        return;
    slots[(int)get_local_id(0)] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = (int)get_local_id(0); k < 2; k += 6)
        dst[k] = src[0] - slots[0];
}
