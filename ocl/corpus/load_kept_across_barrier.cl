// A value that was loaded before a barrier outlives a store to its place.
//> output: dst f32 _ _
//> launch: compute global=8 local=8 dst
//> expect: 1 1
kernel void compute(global float *dst)
{
    local float cells[8];
    float x;
    if ((int)get_global_id(0))
        x = 0.0f;
    else
        x = 1.0f;
    cells[(int)get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    float theirs = cells[7 - (int)get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[(int)get_local_id(0)] = theirs;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((int)get_global_id(0) < 2)
        dst[(int)get_global_id(0)] = cells[7];
}
