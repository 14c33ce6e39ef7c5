/* For each position of the axes before the joined one, dst holds a run of each source in turn. */
#include "ref/ops/concat/concat.h"
#include "ref/simd/epilogue.h"

typedef struct {
    int sources;
    int64_t length[OPC_MAX_SOURCES], total;
} runs;

static void read_span(const void *context, opc_span span, opc_epilogue *epilogue)
{
    const runs *r = context;
    const opc_job *job = epilogue->pass->job;
    int64_t round = span.index / r->total, at = span.index % r->total;
    int source = 0;
    while (at >= r->length[source])
        at -= r->length[source++];
    for (int done = 0; done < span.count; at = 0) {
        int count = (int)opc_min(span.count - done, r->length[source] - at);
        opc_read_elements(job->c->type, job->input[source], round * r->length[source] + at, count,
                          epilogue->exact.word + done);
        done += count;
        if (++source == r->sources) {
            source = 0;
            round++;
        }
    }
}

opc_status TIERED(opc_concat_simd)(opc_pass *pass)
{
    const opc_concat_params *p = opc_concat_of(pass->job->c);
    int64_t inner = 1;
    for (int axis = (int)p->axis + 1; axis < p->src.item[0].rank; axis++)
        inner *= p->src.item[0].dim[axis];
    runs r = {.sources = p->src.count};
    for (int i = 0; i < r.sources; i++)
        r.total += r.length[i] = opc_concat_length(p, i) * inner;
    return opc_run_blocks(pass, false, read_span, &r);
}
