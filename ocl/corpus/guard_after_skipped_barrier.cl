// A guarded store follows a barrier that later turns of its loop skip.
//> output: dst f32 _
//> launch: compute global=2 local=2 dst
//> expect: 0
kernel void compute(global float *dst)
{
    for (int first = 0; first < 8; first += (int)get_num_groups(0)) {
        if (first >= 1)
            continue;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (first + (int)get_local_id(0) < 1)
            dst[first + (int)get_local_id(0)] = 0.0f;
    }
}
