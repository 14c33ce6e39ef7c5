// Barriers stand under a condition that the whole work-group shares, in a loop.
//> output: dst s32 _
//> launch: compute global=2 local=2 dst
//> expect: 0
kernel void compute(global int *dst)
{
    int lane = (int)get_local_id(0);
    for (int turn = 0; turn < 3; turn++) {
        int job = (int)get_group_id(0) * 3 + turn;
        if (job < 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int turn_2 = 1; turn_2 < 8; turn_2++)
                barrier(CLK_LOCAL_MEM_FENCE);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lane == 0)
                dst[0L] = 0;
        }
    }
}
