// A barrier lies in a helper that another calls, and neither is inlined.
//> output: dst f32 _
//> launch: compute global=32 local=32 dst
//> expect: 1
__attribute__((noinline)) void helper_1(int lane, local float *slots, global float *dst)
{
    slots[lane] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    slots[lane] += 1.0f;
    if (lane == 0)
        dst[0] = slots[0];
}
__attribute__((noinline)) void helper_2(int lane, local float *slots, global float *dst)
{
    helper_1(lane, slots, dst);
}
kernel void compute(global float *dst)
{
    local float slots[32];
    helper_2((int)get_local_id(0), slots, dst);
}
