/* safetensors files: a length, a JSON header, and the tensors' bytes. Callers name the file. */
#ifndef OPC_SAFETENSORS_H
#define OPC_SAFETENSORS_H

#include <jansson.h>
#include <stdio.h>

#include "ref/core/tensor.h"

#define OPC_SHA256_HEX 64

typedef struct {
    FILE *file;
    json_t *header;
    int64_t data_start;
} opc_safetensors;

/* Takes over `file`. Checks that the tensors fill it. Must be closed, even after a failure. */
opc_status opc_safetensors_open(opc_safetensors *reader, FILE *file);
void opc_safetensors_close(opc_safetensors *reader);

static inline bool opc_safetensors_has(const opc_safetensors *reader, const char *name)
{
    return json_object_get(reader->header, name);
}

/* Reads the tensor `name`, which must fit `tensor`, into new memory to be released with free(). */
opc_status opc_safetensors_read(const opc_safetensors *reader, const char *name,
                                const opc_tensor *tensor, void **dense);

/* The SHA-256 of the whole file. */
opc_status opc_safetensors_hash(const opc_safetensors *reader, char hex[OPC_SHA256_HEX + 1]);

typedef struct {
    const char *name; /* needs no escape in JSON */
    const opc_tensor *tensor;
    const void *dense;
} opc_named_tensor;

/* The size of the file that opc_safetensors_write() makes. */
double opc_safetensors_size(const opc_named_tensor *tensors, int count);

/* The same tensors always give the same bytes. The caller checks `file` for errors. */
void opc_safetensors_write(FILE *file, const opc_named_tensor *tensors, int count,
                           char hex[OPC_SHA256_HEX + 1]);

#endif
