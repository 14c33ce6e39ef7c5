// In each turn of a loop, some work-items store before the barrier, as in a tree reduction.
//> output: dst f32 _
//> launch: compute global=3 local=3 dst
//> expect: 1
kernel void compute(global float *dst)
{
    local float slots[8];
    slots[(int)get_local_id(0)] = 1.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 1; s < (int)get_local_size(0); s <<= 1) {
        if ((int)get_local_id(0) % (s * 2))
            slots[(int)get_local_id(0)] = 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if ((int)get_local_id(0) == 0)
        dst[0] = slots[0];
}
