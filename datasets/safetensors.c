#include "datasets/safetensors.h"

#include <errno.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "datasets/array.h"

/* Holds the header of a case with the most tensors, each of the highest rank. */
#define HEADER_ROOM 16384

static const char *const dtypes[OPC_FILE_TYPES] = {
    [OPC_F32] = "F32", [OPC_F16] = "F16", [OPC_BF16] = "BF16", [OPC_S32] = "I32",   [OPC_S8] = "I8",
    [OPC_U8] = "U8",   [OPC_F64] = "F64", [OPC_S64] = "I64",   [OPC_BOOL] = "BOOL",
};

typedef struct {
    const char *dtype;
    json_t *shape;
    json_int_t begin, end;
} entry;

static opc_status unpack_entry(const char *name, json_t *value, entry *e)
{
    if (json_unpack(value, "{s:s, s:o, s:[II!]}", "dtype", &e->dtype, "shape", &e->shape,
                    "data_offsets", &e->begin, &e->end) ||
        !json_is_array(e->shape) || e->begin < 0 || e->end < e->begin)
        return opc_fail("the header is damaged: '%.80s' needs a dtype, a shape and two "
                        "data_offsets in order",
                        name);
    return OPC_OK;
}

static opc_status check_extent(json_t *header, int64_t data_bytes)
{
    const char *name;
    json_t *value;
    int64_t end = 0;
    uint64_t total = 0;
    json_object_foreach (header, name, value) {
        if (!strcmp(name, "__metadata__"))
            continue;
        entry e;
        OPC_TRY(unpack_entry(name, value, &e));
        end = opc_max(end, e.end);
        total += (uint64_t)(e.end - e.begin);
    }
    if (end > data_bytes)
        return opc_fail("truncated: it has %" PRId64 " of its %" PRId64 " bytes of data",
                        data_bytes, end);
    if (total != (uint64_t)data_bytes)
        return opc_fail("damaged: it has %" PRId64 " bytes of data, but its tensors take %" PRIu64,
                        data_bytes, total);
    return OPC_OK;
}

opc_status opc_safetensors_open(opc_safetensors *reader, FILE *file)
{
    *reader = (opc_safetensors){.file = file};
    uint64_t length;
    struct stat about;
    OPC_TRY(opc_read_exactly(file, &length, sizeof length, "its header"));
    if (length > OPC_MAX_HEADER)
        return opc_fail("damaged, or not a safetensors file: a header of %" PRIu64 " bytes is past "
                        "the limit of 16 MiB",
                        length);
    if (fstat(fileno(file), &about))
        return opc_fail("%s", strerror(errno));
    reader->data_start = (int64_t)(sizeof length + length);

    char *text = opc_alloc(length);
    opc_status status = text ? opc_read_exactly(file, text, length, "its header") : opc_no_memory();
    json_error_t error;
    if (status == OPC_OK)
        reader->header = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    free(text);
    OPC_TRY(status);
    if (!json_is_object(reader->header))
        return opc_fail("the header is damaged: %s",
                        reader->header ? "it is not a JSON object" : error.text);
    return check_extent(reader->header, about.st_size - reader->data_start);
}

void opc_safetensors_close(opc_safetensors *reader)
{
    if (reader->file)
        fclose(reader->file);
    json_decref(reader->header);
    *reader = (opc_safetensors){0};
}

static opc_status describe(const entry *e, const opc_tensor *tensor, opc_array *array)
{
    *array = (opc_array){0};
    while (strcmp(e->dtype, dtypes[array->type]) != 0)
        if (++array->type == OPC_FILE_TYPES)
            return opc_fail("the dtype is %.40s, and must be %s", e->dtype, dtypes[tensor->type]);
    if (json_array_size(e->shape) > OPC_MAX_RANK)
        return opc_fail("the rank is past the limit of %d", OPC_MAX_RANK);
    for (size_t axis = 0; axis < json_array_size(e->shape); axis++)
        array->shape.dim[array->shape.rank++] = json_integer_value(json_array_get(e->shape, axis));
    OPC_TRY(opc_array_check(array, tensor));
    int64_t bytes = opc_elements(&tensor->shape) * (int64_t)opc_array_element_size(array->type);
    if (e->end - e->begin != bytes)
        return opc_fail("its shape needs %" PRId64 " bytes, but its data_offsets span %lld", bytes,
                        e->end - e->begin);
    return OPC_OK;
}

opc_status opc_safetensors_read(const opc_safetensors *reader, const char *name,
                                const opc_tensor *tensor, void **dense)
{
    *dense = NULL;
    if (!opc_safetensors_has(reader, name))
        return opc_fail("there is no tensor named %s", name);
    entry e;
    opc_array array;
    OPC_TRY(unpack_entry(name, json_object_get(reader->header, name), &e));
    opc_status status = describe(&e, tensor, &array);
    if (status == OPC_OK && fseeko(reader->file, reader->data_start + e.begin, SEEK_SET))
        status = opc_fail("%s", strerror(errno));
    if (status == OPC_OK) {
        *dense = opc_alloc(opc_bytes(tensor));
        status = *dense ? opc_array_read(reader->file, &array, tensor, *dense) : opc_no_memory();
    }
    if (status != OPC_OK) {
        free(*dense);
        *dense = NULL;
        opc_set_error("tensor %s: %s", name, opc_error());
    }
    return status;
}

static void finish_hash(struct sha256_ctx *hash, char hex[OPC_SHA256_HEX + 1])
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    hex[OPC_SHA256_HEX] = '\0';
}

opc_status opc_safetensors_hash(const opc_safetensors *reader, char hex[OPC_SHA256_HEX + 1])
{
    struct sha256_ctx hash;
    uint8_t chunk[65536];
    sha256_init(&hash);
    if (fseeko(reader->file, 0, SEEK_SET))
        return opc_fail("%s", strerror(errno));
    for (size_t bytes; (bytes = fread(chunk, 1, sizeof chunk, reader->file));)
        sha256_update(&hash, bytes, chunk);
    finish_hash(&hash, hex);
    return ferror(reader->file) ? opc_fail("%s", strerror(errno)) : OPC_OK;
}

/*
 * Spelled here, so that no version of a JSON library can change a byte. Wider types come first,
 * which aligns every tensor without gaps. Returns the bytes of data.
 */
static size_t add_header(opc_text *header, const opc_named_tensor *tensors, int count)
{
    size_t offset = 0;
    for (size_t size = 4; size; size /= 2)
        for (const opc_named_tensor *t = tensors; t < tensors + count; t++) {
            if (opc_size_of(t->tensor->type) != size)
                continue;
            opc_text_add(header, "%s\"%s\":{\"dtype\":\"%s\",\"shape\":[", offset ? "," : "{",
                         t->name, dtypes[t->tensor->type]);
            for (int axis = 0; axis < t->tensor->shape.rank; axis++)
                opc_text_add(header, axis ? ",%" PRId64 : "%" PRId64, t->tensor->shape.dim[axis]);
            opc_text_add(header, "],\"data_offsets\":[%zu,%zu]}", offset,
                         offset + opc_bytes(t->tensor));
            offset += opc_bytes(t->tensor);
        }
    opc_text_add(header, "}%*s", (int)(7 - header->length % 8), "");
    return offset;
}

double opc_safetensors_size(const opc_named_tensor *tensors, int count)
{
    char buffer[HEADER_ROOM];
    opc_text header = opc_text_over(buffer, sizeof buffer);
    size_t data_bytes = add_header(&header, tensors, count);
    return (double)(sizeof(uint64_t) + header.length + data_bytes);
}

static void put(FILE *file, struct sha256_ctx *hash, const void *data, size_t bytes)
{
    sha256_update(hash, bytes, data);
    fwrite(data, 1, bytes, file);
}

void opc_safetensors_write(FILE *file, const opc_named_tensor *tensors, int count,
                           char hex[OPC_SHA256_HEX + 1])
{
    char buffer[HEADER_ROOM];
    opc_text header = opc_text_over(buffer, sizeof buffer);
    add_header(&header, tensors, count);
    struct sha256_ctx hash;
    sha256_init(&hash);
    put(file, &hash, &(uint64_t){header.length}, sizeof(uint64_t));
    put(file, &hash, buffer, header.length);
    for (size_t size = 4; size; size /= 2)
        for (const opc_named_tensor *t = tensors; t < tensors + count; t++)
            if (opc_size_of(t->tensor->type) == size)
                put(file, &hash, t->dense, opc_bytes(t->tensor));
    finish_hash(&hash, hex);
}
