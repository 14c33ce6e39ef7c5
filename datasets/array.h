/* An array in a .npy or safetensors file, and how it becomes a case's tensor. */
#ifndef OPC_ARRAY_H
#define OPC_ARRAY_H

#include <stdio.h>

#include "ref/core/tensor.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tensors are written to files as they lie in memory, which must be little-endian"
#endif

#define OPC_MAX_HEADER (16 << 20)

/* A file may hold these besides the opc_type values. */
enum { OPC_F64 = OPC_TYPES, OPC_S64, OPC_BOOL, OPC_FILE_TYPES };

typedef struct {
    int type;
    opc_shape shape;
    bool big_endian, fortran_order;
} opc_array;

size_t opc_array_element_size(int type);

/* It must have the tensor's shape, and its type or one that users' tools default to. */
opc_status opc_array_check(const opc_array *array, const opc_tensor *tensor);

/* Reads a checked array from the file's position. Refuses a value that the tensor cannot hold. */
opc_status opc_array_read(FILE *file, const opc_array *array, const opc_tensor *tensor,
                          void *dense);

/* `part` names what is read, for the message about a file that ends too soon. */
opc_status opc_read_exactly(FILE *file, void *data, size_t bytes, const char *part);

#endif
