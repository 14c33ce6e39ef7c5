#include "ref/ops/slice/slice.h"
#include "ref/simd/epilogue.h"

static void read_span(const void *box, opc_span span, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    opc_box_read(box, job->c->type, job->input[0], 0, span.index, span.count, epilogue->exact.word);
}

opc_status TIERED(opc_slice_simd)(opc_pass *pass)
{
    const opc_slice_params *p = opc_slice_of(pass->job->c);
    opc_box box = {.elements = opc_elements(&p->src)};
    int64_t pitch = box.elements;
    for (int axis = 0; axis < p->src.rank; axis++) {
        pitch /= p->src.dim[axis];
        opc_box_add(&box, p->dst.dim[axis], opc_slice_number(&p->start, axis),
                    opc_slice_number(&p->step, axis), p->src.dim[axis], pitch);
    }
    return opc_run_blocks(pass, false, read_span, &box);
}
