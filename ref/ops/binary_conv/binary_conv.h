/* binary_conv has conv's parameters, with pad_value in place of bias and src_zero. */
#ifndef OPC_BINARY_CONV_H
#define OPC_BINARY_CONV_H

#include "ref/ops/conv/conv.h"

opc_element opc_binary_conv_scalar(const opc_job *job, const int64_t *at);

#endif
