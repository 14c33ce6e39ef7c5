#include "datasets/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datasets/array.h"

#define MAGIC "\x93NUMPY"

/* The ml_dtypes package saves bfloat16 as two raw bytes. */
static const char *const descrs[OPC_FILE_TYPES] = {
    [OPC_F32] = "f4", [OPC_F16] = "f2", [OPC_BF16] = "V2", [OPC_S32] = "i4",  [OPC_S8] = "i1",
    [OPC_U8] = "u1",  [OPC_F64] = "f8", [OPC_S64] = "i8",  [OPC_BOOL] = "b1",
};

/* The header is a Python literal. These move past what they accept, and the blanks before it. */
static bool accept(char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    bool found = !strncmp(*at, token, strlen(token));
    if (found)
        *at += strlen(token);
    return found;
}

static const char *accept_string(char **at)
{
    if (!accept(at, "'") && !accept(at, "\""))
        return NULL;
    char *string = *at, *end = strchr(string, string[-1]);
    if (!end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return string;
}

static opc_status damaged(const char *what)
{
    return opc_fail("the .npy header is damaged: %s", what);
}

static opc_status parse_descr(char **at, const opc_tensor *tensor, opc_array *array)
{
    const char *descr = accept_string(at);
    if (!descr)
        return opc_fail("the array is structured, and must hold plain numbers");
    array->big_endian = *descr == '>';
    for (array->type = 0; array->type < OPC_FILE_TYPES; array->type++)
        if (strspn(descr, "<>|=") == 1 && !strcmp(descr + 1, descrs[array->type]))
            return OPC_OK;
    return opc_fail("the type is '%.40s', but %s must have the type %s%s", descr, tensor->name,
                    opc_types[tensor->type].name,
                    tensor->type == OPC_BF16 ? ": save its values as float32, or its bits as 'V2'"
                                             : "");
}

static opc_status parse_shape(char **at, opc_shape *shape)
{
    *shape = (opc_shape){0};
    if (!accept(at, "("))
        return damaged("'shape' is not a tuple");
    while (!accept(at, ")")) {
        if (**at < '0' || **at > '9')
            return damaged("'shape' holds something other than sizes");
        if (shape->rank == OPC_MAX_RANK)
            return opc_fail("the rank is past the limit of %d", OPC_MAX_RANK);
        shape->dim[shape->rank++] = strtoll(*at, at, 10);
        accept(at, "L"); /* as Python 2 wrote it */
        accept(at, ",");
    }
    return OPC_OK;
}

static opc_status parse_header(char *at, const opc_tensor *tensor, opc_array *array)
{
    enum { DESCR = 1, ORDER = 2, SHAPE = 4 };
    int seen = 0;
    if (!accept(&at, "{"))
        return damaged("it is not a dictionary");
    while (!accept(&at, "}")) {
        const char *key = accept_string(&at);
        if (!key || !accept(&at, ":"))
            return damaged("a key is malformed");
        if (!strcmp(key, "descr")) {
            OPC_TRY(parse_descr(&at, tensor, array));
            seen |= DESCR;
        } else if (!strcmp(key, "shape")) {
            OPC_TRY(parse_shape(&at, &array->shape));
            seen |= SHAPE;
        } else if (!strcmp(key, "fortran_order")) {
            array->fortran_order = accept(&at, "True");
            seen |= array->fortran_order || accept(&at, "False") ? ORDER : 0;
        } else {
            return damaged("it has an unknown key");
        }
        accept(&at, ",");
    }
    return seen == (DESCR | ORDER | SHAPE) ? OPC_OK
                                           : damaged("it lacks descr, fortran_order or shape");
}

static opc_status read_header(FILE *file, const opc_tensor *tensor, opc_array *array)
{
    uint8_t start[8];
    OPC_TRY(opc_read_exactly(file, start, sizeof start, "its header"));
    if (!memcmp(start, "PK", 2))
        return opc_fail("this is a zip archive, such as .npz; save the one array with numpy.save");
    if (memcmp(start, MAGIC, 6) != 0)
        return opc_fail("this is not a .npy file: it does not start with \\x93NUMPY");
    if (start[6] < 1 || start[6] > 3 || start[7])
        return opc_fail("the .npy version is %d.%d; versions 1.0 to 3.0 are known", start[6],
                        start[7]);
    uint32_t length = 0;
    OPC_TRY(opc_read_exactly(file, &length, start[6] == 1 ? 2 : 4, "its header"));
    if (length > OPC_MAX_HEADER)
        return opc_fail("a header of %" PRIu32 " bytes is past the limit of 16 MiB", length);
    char *header = calloc(length + 1, 1);
    opc_status status =
        header ? opc_read_exactly(file, header, length, "its header") : opc_no_memory();
    if (status == OPC_OK)
        status = parse_header(header, tensor, array);
    free(header);
    return status;
}

static opc_status read_file(FILE *file, const opc_tensor *tensor, void *dense)
{
    opc_array array = {0};
    OPC_TRY(read_header(file, tensor, &array));
    OPC_TRY(opc_array_check(&array, tensor));
    OPC_TRY(opc_array_read(file, &array, tensor, dense));
    return getc(file) == EOF ? OPC_OK : opc_fail("more bytes follow the array");
}

opc_status opc_npy_read(const char *path, const opc_tensor *tensor, void *dense)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return opc_fail("%s: %s", path, strerror(errno));
    opc_status status = read_file(file, tensor, dense);
    fclose(file);
    if (status != OPC_OK)
        opc_set_error("%s: %s", path, opc_error());
    return status;
}

static void write_header(FILE *file, opc_type type, const opc_shape *shape)
{
    char buffer[320];
    opc_text header = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 opc_size_of(type) == 1 ? '|' : '<', descrs[type]);
    for (int axis = 0; axis < shape->rank; axis++)
        opc_text_add(&header, axis ? ", %" PRId64 : "%" PRId64, shape->dim[axis]);
    opc_text_add(&header, "%s), }", shape->rank == 1 ? "," : "");
    /* With the ten bytes before it and its newline, it ends at a multiple of 64. */
    int length = (int)opc_round_up((int64_t)header.length + 11, 64) - 10;
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1, buffer);
}

/* Closes the file. Returns whether all went well. */
static bool write_file(FILE *file, const opc_tensor *tensor, const void *dense)
{
    if (!file)
        return false;
    if (tensor->type == OPC_BF16) {
        write_header(file, OPC_F32, &tensor->shape);
        for (int64_t i = 0, count = opc_elements(&tensor->shape); i < count; i++)
            fwrite(&(uint32_t){opc_load_bits(OPC_BF16, dense, i) << 16}, 4, 1, file);
    } else {
        write_header(file, tensor->type, &tensor->shape);
        fwrite(dense, 1, opc_bytes(tensor), file);
    }
    bool failed = ferror(file);
    return !fclose(file) && !failed;
}

/* An earlier file is replaced only once the new one is whole. A link to it stays a link. */
static bool replace_file(const char *path, const struct stat *old, const opc_tensor *tensor,
                         const void *dense)
{
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    if (old && (access(path, W_OK) || !realpath(path, target)))
        return false;
    path = old ? target : path;
    snprintf(temporary, sizeof temporary, "%s.%d.part", path, getpid());
    bool done = write_file(fopen(temporary, "wbxe"), tensor, dense) &&
                !(old && chmod(temporary, old->st_mode & 0777)) && !rename(temporary, path);
    int why = errno;
    unlink(temporary);
    errno = why;
    return done;
}

opc_status opc_npy_write(const char *path, const opc_tensor *tensor, const void *dense)
{
    struct stat old;
    bool exists = !stat(path, &old);
    bool done = exists && !S_ISREG(old.st_mode)
                    ? write_file(fopen(path, "wbe"), tensor, dense)
                    : replace_file(path, exists ? &old : NULL, tensor, dense);
    return done ? OPC_OK : opc_fail("%s: %s", path, strerror(errno));
}
