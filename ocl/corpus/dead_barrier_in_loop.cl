// One work-item alone goes through a loop that holds a barrier, which it does not reach.
//> output: dst f32 _
//> launch: compute global=16 local=16 dst int=0
//> expect: 0
kernel void compute(global float *dst, int zero)
{
    if ((int)get_global_id(0))
        return;
    for (int j = 0; j < 4; j++) {
        if (zero)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    dst[0] = 0.0f;
}
