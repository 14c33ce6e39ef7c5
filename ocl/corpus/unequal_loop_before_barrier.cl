// A loop that only some work-items enter reads memory before a barrier.
//> output: dst f32 _
//> input: weights f32 1 2
//> launch: compute global=8 local=8 int=2 weights dst
//> expect: 0
kernel void compute(int terms, global const float *weights, global float *dst)
{
    local float slots[8];
    float partial = 0.0f;
    for (int k = (int)get_local_id(0); k < terms; k = 8)
        partial = weights[k];
    slots[(int)get_local_id(0)] = partial;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((int)get_local_id(0) == 0)
        dst[0] = slots[7];
}
