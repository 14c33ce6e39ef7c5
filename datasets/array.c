#include "datasets/array.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static const char *type_name(int type)
{
    static const char *const names[] = {"float64", "int64", "bool"};
    return type < OPC_TYPES ? opc_types[type].name : names[type - OPC_TYPES];
}

size_t opc_array_element_size(int type)
{
    return type < OPC_TYPES ? opc_size_of((opc_type)type) : type == OPC_BOOL ? 1 : 8;
}

opc_status opc_array_check(const opc_array *array, const opc_tensor *tensor)
{
    bool lone_number = !array->shape.rank && opc_elements(&tensor->shape) == 1;
    if (!lone_number && !opc_same_shape(&array->shape, &tensor->shape))
        return opc_fail("the shape is %s, but %s must have the shape %s",
                        array->shape.rank ? opc_shape_text(&array->shape).text : "()", tensor->name,
                        opc_shape_text(&tensor->shape).text);
    bool widened = array->type >= OPC_TYPES || (array->type == OPC_F32 && tensor->type == OPC_BF16);
    if (array->type != (int)tensor->type && !widened)
        return opc_fail("the type is %s, but %s must have the type %s", type_name(array->type),
                        tensor->name, type_name((int)tensor->type));
    return OPC_OK;
}

opc_status opc_read_exactly(FILE *file, void *data, size_t bytes, const char *part)
{
    if (fread(data, 1, bytes, file) == bytes)
        return OPC_OK;
    return ferror(file) ? opc_fail("%s", strerror(errno))
                        : opc_fail("truncated: the file ends inside %s", part);
}

static bool encode_exactly(opc_type type, double value, uint32_t *bits)
{
    const opc_type_info *info = &opc_types[type];
    bool in_range = value >= info->min && value <= info->max;
    if (!in_range && (info->integer || isfinite(value)))
        return false;
    *bits = opc_encode(type, value);
    return isnan(value) || opc_decode(type, *bits) == value;
}

static opc_status narrow(int from, uint64_t stored, opc_type to, uint32_t *bits)
{
    *bits = (uint32_t)stored;
    if (from == (int)to)
        return OPC_OK;
    if (from == OPC_F32 && !(stored & 0xffff)) { /* to bf16, keeping a NaN's payload */
        *bits >>= 16;
        return OPC_OK;
    }
    if (from == OPC_BOOL) {
        *bits = opc_encode(to, stored != 0);
        return OPC_OK;
    }
    if (from == OPC_S64) {
        double value = (double)(int64_t)stored;
        if (value < 0x1p63 && (int64_t)value == (int64_t)stored && encode_exactly(to, value, bits))
            return OPC_OK;
        return opc_fail("%" PRId64, (int64_t)stored);
    }
    double value = opc_float_from_bits(*bits);
    if (from == OPC_F64)
        memcpy(&value, &stored, sizeof value);
    return encode_exactly(to, value, bits) ? OPC_OK : opc_fail("%.17g", value);
}

static int64_t index_of_fortran_position(const opc_shape *shape, int64_t position)
{
    int64_t at[OPC_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++) {
        at[axis] = position % shape->dim[axis];
        position /= shape->dim[axis];
    }
    return opc_dense_index(shape, at);
}

opc_status opc_array_read(FILE *file, const opc_array *array, const opc_tensor *tensor, void *dense)
{
    if (array->type == (int)tensor->type && !array->big_endian && !array->fortran_order)
        return opc_read_exactly(file, dense, opc_bytes(tensor), "its data");

    enum { CHUNK = 4096 };
    uint8_t chunk[8 * CHUNK];
    size_t size = opc_array_element_size(array->type);
    int64_t count = opc_elements(&tensor->shape);
    for (int64_t i = 0; i < count; i++) {
        if (i % CHUNK == 0)
            OPC_TRY(opc_read_exactly(file, chunk, size * opc_min(CHUNK, count - i), "its data"));
        uint64_t stored = 0;
        for (size_t byte = 0; byte < size; byte++)
            stored = stored << 8 |
                     chunk[i % CHUNK * size + (array->big_endian ? byte : size - 1 - byte)];
        int64_t index = array->fortran_order ? index_of_fortran_position(&tensor->shape, i) : i;
        uint32_t bits;
        if (narrow(array->type, stored, tensor->type, &bits) != OPC_OK)
            return opc_fail("the %s element %" PRId64 " is %s, which %s cannot hold exactly; "
                            "convert %s to that type first",
                            type_name(array->type), index, opc_error(),
                            type_name((int)tensor->type), tensor->name);
        opc_store_bits(tensor->type, dense, index, bits);
    }
    return OPC_OK;
}
