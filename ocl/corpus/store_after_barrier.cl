// A work-item reads what it has just stored, over what it stored before a barrier.
//> output: dst f32 _
//> input: src f32 1
//> launch: compute global=1 local=1 src dst
//> expect: 0
kernel void compute(global const float *src, global float *dst)
{
    local float slots[8];
    int lane = (int)get_local_id(0);
    float partial = 0.0f;
    for (int k = lane; k < 2; k += 8)
        partial = 1 + k ? src[k] : 0.0f;
    slots[lane] = partial;
    barrier(CLK_LOCAL_MEM_FENCE);
    slots[lane] = 0.0f;
    dst[0] = slots[0];
}
