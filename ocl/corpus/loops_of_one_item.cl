// Loops that only some work-items enter stand on both sides of a barrier.
//> output: dst f32 _
//> scratch: scratch s32 _
//> launch: compute global=2 local=2 scratch dst int=0
//> expect: 0
kernel void compute(global int *scratch, global float *dst, int zero)
{
    for (int once = (int)get_local_id(0); once; once = 0)
        scratch[0] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int once = (int)get_local_id(0) == 0; once; once = zero)
        dst[0] = 0.0f;
}
