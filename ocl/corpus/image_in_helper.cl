// A helper that is too long to be inlined reads an image.
//> output: dst s32 _
//> input: src s32 1 2 3 4
//> launch: k global=1 local=1 dst src.image2d=4x1 int=0
//> expect: 1
int f(read_only image2d_t src, int x)
{
    x = x * x / 3, x = x * x / 3, x = x * x / 3;
    x = x * x / 3, x = x * x / 3, x = x * x / 3;
    return read_imagei(src, (int2)(x, 0)).x;
}

kernel void k(global int *dst, read_only image2d_t src, int x)
{
    dst[0] = f(src, x);
}
