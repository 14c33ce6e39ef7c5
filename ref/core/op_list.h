/* The one list of ops. Each layer defines OPC_OP and includes this file to build its table. */
OPC_OP(conv)
OPC_OP(binary_conv)
OPC_OP(eltwise)
OPC_OP(resample)
OPC_OP(resample_bwd)
OPC_OP(broadcast)
OPC_OP(convert)
OPC_OP(permute)
