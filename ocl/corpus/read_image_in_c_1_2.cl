// OpenCL C 1.2 has the image functions.
//> options: -cl-std=CL1.2
//> output: dst s32 _
//> input: src s32 1 2 3 4
//> launch: k global=1 local=1 dst src.image2d=4x1
//> expect: 1
kernel void k(global int *dst, read_only image2d_t src)
{
    dst[0] = read_imagei(src, (int2)(0, 0)).x;
}
