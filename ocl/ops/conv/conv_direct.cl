/* A work-item an output, and one plain loop over all its terms. */
kernel void conv_direct(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;

    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    index_t filter = at[AXIS_C] * TAPS;
    int value = HAS_BIAS ? load_value(S32, bias, at[AXIS_C]) : 0;
    if (INTEGER_RESULT) {
        uint sum = as_uint(value);
        for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
            index_t from = tap_offset(args, at[AXIS_N], &first, &t);
            int x = from < 0 ? 0 : load_value(TYPE, src, from) - (int)SRC_ZERO;
            sum += as_uint(x * load_value(S8, weights, filter + i));
        }
        value = as_int(sum);
    } else {
        float sum = as_float(value);
        for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
            index_t from = tap_offset(args, at[AXIS_N], &first, &t);
            float x = from < 0 ? 0.0f : as_float(load_value(TYPE, src, from));
            sum += x * as_float(load_value(TYPE, weights, filter + i));
        }
        value = as_int(sum);
    }
    write_output(args, dst, operands, value, at);
    zero_spare_lanes(args, dst, at);
}
