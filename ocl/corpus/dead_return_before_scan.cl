// A loop of unequal length holds a return that nothing reaches, before a work-group function.
//> options: -cl-std=CL3.0
//> output: dst f32 _
//> launch: compute global=3 local=3 dst int=0
//> expect: 1
kernel void compute(global float *dst, int zero)
{
    int lane = (int)get_local_id(0);
    float partial = 0.0f;
    for (int k = lane; k < 1; k++) {
        if (zero)
            return;
        partial += 1.0f;
    }
    float scanned = work_group_scan_inclusive_add(partial);
    if (lane == 0)
        dst[0] = scanned;
}
