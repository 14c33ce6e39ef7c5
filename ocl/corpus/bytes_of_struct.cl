// A struct is read through a pointer to the type of its first member.
//> output: dst f32 _
//> input: src f32 1
//> launch: compute global=1 local=1 src dst
//> expect: 63
typedef struct {
    uchar a;
    uchar b;
    uchar c;
    uchar d;
} record_a;
kernel void compute(global const record_a *src, global float *dst)
{
    dst[0] = (float)(uint)((global uchar *)src)[3];
}
