// A barrier stands in one arm of a switch, in a loop.
//> output: dst f32 _
//> launch: compute global=1 local=1
//> expect: _
kernel void compute(void)
{
    int i = 0;
    int state = 1;
    while (state) {
        switch (state) {
        case 1: state = i < 1 ? 2 : 0; break;
        default:
            barrier(CLK_LOCAL_MEM_FENCE);
            i++;
            state = 1;
        }
    }
}
