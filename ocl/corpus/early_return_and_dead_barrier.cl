// A work-item returns before a loop whose barrier none reaches.
//> output: dst s32 _ _
//> launch: compute global=3 local=3 dst
//> expect: 0 0
kernel void compute(global int *dst)
{
    if ((int)get_global_id(0) >= 2)
        return;
    for (int k = 0; k < 39; k++) {
        if ((int)get_local_id(0) < 0)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    dst[(int)get_global_id(0)] = 0;
}
