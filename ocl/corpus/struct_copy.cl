// A private struct is copied, and then the original changes.
//> output: dst f32 _
//> launch: compute global=1 local=1 dst
//> expect: 1
typedef struct {
    int4 a;
    float b;
    uchar c;
    char4 d;
} parcel_a;
kernel void compute(global float *dst)
{
    parcel_a parcel;
    parcel.a = (int4)0;
    parcel.b = 1.0f;
    parcel.c = (uchar)0;
    parcel.d = (char4)0;
    parcel_a copy = parcel;
    parcel.b = 0.0f;
    dst[0] = copy.b;
}
