#define EPSILON as_float((int)EPS(0))

/* AFFINE counts the inputs of the two, scale and shift, that the case has. */
STATIC intv apply_affine(ARGS, floatv y, global const uchar *scale, global const uchar *shift,
                         const index_t *at, int count)
{
    if (AFFINE > 0)
        y *= read_broadcast(args, scale, at, count);
    if (AFFINE > 1)
        y += read_broadcast(args, shift, at, count);
    return AS(int, y);
}
