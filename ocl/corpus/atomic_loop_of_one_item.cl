// A work-group of one goes through a loop, a barrier and a compare-and-swap loop.
//> output: dst f32 _
//> input: src f32 1 2
//> input: weights f32 1 2
//> launch: compute global=1 local=1 int=2 src weights
//> expect: _
kernel void compute(int terms, global const float *src, global const float *weights)
{
    local int cells[1];
    float partial = 0.0f;
    for (int k = 0; k < terms; k++) {
        float x = src[k];
        float w = weights[k];
        partial += x * w;
    }
    cells[0] = as_int(0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    int seen = as_int(0.0f);
    do {
        seen = atomic_cmpxchg(cells, 0, as_int(0.0f + partial));
    } while (seen != 0);
}
