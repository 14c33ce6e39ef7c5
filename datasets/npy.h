/* NumPy's .npy files. Errors name the file. */
#ifndef OPC_NPY_H
#define OPC_NPY_H

#include "ref/core/tensor.h"

/* The file must hold the tensor's shape, and values of its type. `dense` has opc_bytes(tensor). */
opc_status opc_npy_read(const char *path, const opc_tensor *tensor, void *dense);

/* NumPy has no bf16, so that is written as the float32 of the same value. */
opc_status opc_npy_write(const char *path, const opc_tensor *tensor, const void *dense);

#endif
