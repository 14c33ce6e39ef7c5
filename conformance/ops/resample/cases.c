/* resample's generator. Most of its classes are in resample_coordinates.c. */
#include "conformance/ops/resample/coordinates.h"

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x27001x27001 dst=1x3x61x67 mode=linear coords=align_corners type=u8");
    opc_emit(d, "src=1x3x5x7 dst=1x3x9x19 type=s8 dst_halo=15000");
}

static const opc_edge_class classes[] = {OPC_HUGE_CLASS(list_huge), {0}};

const opc_case_generator opc_resample_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_resample_resize,
    .moves = opc_resample_moves,
    .result_size = opc_source_size,
    .classes = {opc_resample_coordinate_classes, classes},
};
