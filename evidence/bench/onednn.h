/* A case as a oneDNN primitive, in the layouts that oneDNN prefers. Any failure exits. */
#ifndef OPC_BENCH_ONEDNN_H
#define OPC_BENCH_ONEDNN_H

#include "ref/core/case.h"

typedef struct onednn_op onednn_op;

/*
 * For conv and deconv with two spatial axes and one group, and for matmul of rank 2, whose block
 * weights become f32. No post-ops but relu and add:full.
 */
onednn_op *onednn_new(const opc_case *c);
void onednn_run(void *op);
void onednn_free(onednn_op *op);

const char *onednn_version(void);

#endif
