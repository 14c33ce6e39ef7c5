// Each work-item of a large work-group has 4 KiB of its own.
//> output: dst f32 _
//> launch: compute global=2048 local=2048 dst
//> expect: 0
kernel void compute(global float *dst)
{
    float row[1024];
    for (int j = 0; j < 8; j++)
        row[j * 8] = 0.0f;
    if ((int)get_global_id(0) < 1)
        dst[0] = row[0];
}
