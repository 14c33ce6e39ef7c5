/* A conv case as a oneDNN primitive, in the layouts that oneDNN prefers. Any failure exits. */
#ifndef OPC_BENCH_ONEDNN_H
#define OPC_BENCH_ONEDNN_H

#include "ref/core/case.h"

typedef struct onednn_conv onednn_conv;

/* For two spatial axes, one group, a bias, and no post-ops but relu and add:full. */
onednn_conv *onednn_conv_new(const opc_case *c);
void onednn_conv_run(void *conv);
void onednn_conv_free(onednn_conv *conv);

const char *onednn_version(void);

#endif
