// A value from a loop that only one work-item enters lives across a barrier.
//> output: dst f32 _
//> scratch: scratch s32 _
//> launch: compute global=3 local=3 scratch dst int=0
//> expect: 1.0653532e+09
kernel void compute(global int *scratch, global float *dst, int zero)
{
    int lane = (int)get_local_id(0);
    float partial = 0.0f;
    for (int k = lane; k < 1; k = 1) {
        partial = 1.0f;
        while (zero) {
        }
    }
    if (lane == 0)
        scratch[0] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int seen = 0;
    int guess;
    do {
        guess = seen;
        seen = atomic_cmpxchg(scratch, guess, as_int(as_float(guess) + partial));
    } while (seen != guess);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lane == 0)
        dst[0] = (float)scratch[0];
}
