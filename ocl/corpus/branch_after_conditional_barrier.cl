// Work-items take different ways after a barrier that stands in one arm of a branch.
//> output: dst f32 _ _
//> input: src1 f32 1
//> launch: compute global=2 local=2 src1 dst
//> expect: 1 0
kernel void compute(global const float *src1, global float *dst)
{
    float x;
    if ((int)get_group_id(0)) {
        x = src1[0];
    } else {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((int)get_global_id(0))
            x = 0.0f;
        else
            x = src1[0];
    }
    dst[min((int)get_global_id(0), 1)] = x;
}
