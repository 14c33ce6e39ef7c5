// A kernel takes a struct that ends in padding.
//> output: dst f32 _
//> launch: compute global=1 local=1 bytes=040002000200020002000200
//> expect: _
typedef struct {
    uchar jobs;
    ushort i1s;
    short terms;
    short src_size1;
    short src_size2;
    uchar dst_size1;
} sizes_a;
kernel void compute(sizes_a sizes)
{
    if ((int)sizes.jobs)
        return;
}
