/* Calls every function of release 1.0, through that release's own header. */
#include <stdio.h>
#include <string.h>

#include "opcert.h"

#define REQUIRE(condition)                                            \
    do {                                                              \
        if (!(condition))                                             \
            return printf("line %d: %s\n", __LINE__, opc_error()), 1; \
    } while (0)

int main(void)
{
    opc_case *c;
    REQUIRE(opc_version()[0]);
    REQUIRE(opc_case_parse("convert src=0", &c) == OPC_INVALID && opc_error()[0]);
    REQUIRE(opc_case_parse("CONVERT src=1x2x2 type=s8 dst_type=u8 layout=nhwc fill=sweep seed=254",
                           &c) == OPC_OK);
    REQUIRE(
        !strcmp(opc_case_line(c),
                "convert src=1x2x2 type=s8 dst_type=u8 layout=channels_last fill=sweep seed=254"));
    REQUIRE(!strcmp(opc_case_id(c), "convert-2349e3af5a82"));

    int64_t dims[OPC_MAX_RANK];
    REQUIRE(opc_case_inputs(c) == 1 && !strcmp(opc_tensor_name(c, 0), "src"));
    REQUIRE(opc_tensor_type(c, 0) == OPC_S8 && opc_tensor_type(c, OPC_DST) == OPC_U8);
    REQUIRE(opc_tensor_shape(c, OPC_DST, dims) == 3 && dims[1] == 2);
    REQUIRE(opc_dense_bytes(c, 0) == 4 && opc_packed_bytes(c, OPC_DST) == 4);

    char dense[4], packed[4];
    REQUIRE(opc_fill(c, 0, dense) == OPC_OK && !memcmp(dense, "\376\377\0\1", 4));
    REQUIRE(opc_pack(c, 0, dense, packed) == OPC_OK && !memcmp(packed, "\376\0\377\1", 4));
    REQUIRE(opc_unpack(c, 0, "\1\3\2\4", dense) == OPC_OK && !memcmp(dense, "\1\2\3\4", 4));

    opc_result *result;
    REQUIRE(opc_reference(c, (const void *[]){"\377\2\3\4"}, OPC_STRICT, &result) == OPC_OK);
    REQUIRE(!memcmp(opc_result_expected(result), "\0\2\3\4", 4));
    REQUIRE(!memcmp(opc_result_lo(result), opc_result_hi(result), 4));
    REQUIRE(opc_prepare_output(result, packed, 4) == OPC_OK);
    REQUIRE(opc_judge(result, packed, 4) == OPC_WRONG);
    REQUIRE(opc_judge(result, "\0\3\2\4", 4) == OPC_OK);
    opc_result_free(result);
    opc_case_free(c);
    return 0;
}
