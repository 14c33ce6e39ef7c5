/* Whether a source value is above zero. It is read from the bits, so flushing cannot matter. */
STATIC bool is_positive(int type, int value)
{
    return value > 0 && (IS_INTEGER(type) || value <= 0x7f800000);
}
