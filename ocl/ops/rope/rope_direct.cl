/* A work-item an output. */
kernel void rope_direct(COMMON_BUFFERS, INPUT(src), INPUT(cosines), INPUT(sines))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(cosines);
    OPEN(sines);
    index_t at[AXES], partner[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    int value = load_value(TYPE, src, OFFSET(SRC, at));
    index_t d = at[ROW_AXIS];
    if (d < 2 * PAIRS) {
        bool second = HALVES ? d >= PAIRS : d & 1;
        index_t apart = HALVES ? PAIRS : 1, pair = HALVES ? d - second * PAIRS : d / 2;
        UNROLL
        for (int axis = 0; axis < AXES; axis++)
            partner[axis] = at[axis];
        partner[ROW_AXIS] = second ? d - apart : d + apart;
        float own = as_float(value), other = as_float(load_value(TYPE, src, OFFSET(SRC, partner)));
        index_t entry = at[POSITION_AXIS] * PAIRS + pair;
        float cosine = as_float(load_value(F32, cosines, entry));
        float sine = as_float(load_value(F32, sines, entry));
        value = as_int(second ? other * sine + own * cosine : own * cosine - other * sine);
    }
    write_output(args, dst, operands, value, at);
    zero_spare_lanes(args, dst, at);
}
