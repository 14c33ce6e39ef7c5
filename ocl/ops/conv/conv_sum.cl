/* x * w + sum on four values: in wrapping integers, or in f32, where the compiler may fuse it. */
STATIC int4 multiply_add(ARGS, int4 x, int4 w, int4 sum)
{
    if (INTEGER_RESULT)
        return as_int4(as_uint4(x * w) + as_uint4(sum));
    return as_int4(as_float4(x) * as_float4(w) + as_float4(sum));
}
