#include "ref/tests/tiers.h"

#include <inttypes.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "ref/tests/draw.h"
#include "ref/tests/support.h"

static void check_same(const opc_result *scalar, const opc_result *got, const opc_tier *tier)
{
    int64_t i = opc_result_difference(scalar, got);
    if (i < 0)
        return;
    opc_type type = got->c.dst_type;
    const opc_model *m = &got->model;
    ck_abort_msg(
        "%s, model %d%d%d%d%d%d, %s: element %" PRId64 " is %x in [%x, %x], not %x in [%x, %x]",
        tier->name, m->flushes, m->truncates, m->finite_only, m->embedded, m->f32_coordinates,
        m->relaxed, got->c.line, i, opc_load_bits(type, got->expected, i),
        opc_load_bits(type, opc_result_lo(got), i), opc_load_bits(type, opc_result_hi(got), i),
        opc_load_bits(type, scalar->expected, i), opc_load_bits(type, scalar->lo, i),
        opc_load_bits(type, scalar->hi, i));
}

static void set_threads(int count)
{
#ifdef _OPENMP
    omp_set_num_threads(count);
#else
    (void)count;
#endif
}

void check_tiers(const opc_case *c, opc_model model, int threads)
{
    opc_inputs inputs;
    opc_result *scalar, *got;
    set_threads(1);
    opc_guarded_inputs(c, &inputs);
    ck_assert_ok(opc_compute(c, &inputs, &model, NULL, &scalar));
    const opc_tier *tiers[OPC_MAX_TIERS];
    for (int i = opc_host_tiers(tiers); i--;)
        for (int count = 1; count <= threads; count += 2) {
            set_threads(count);
            ck_assert_ok(opc_compute(c, &inputs, &model, tiers[i], &got));
            check_same(scalar, got, tiers[i]);
            opc_result_free(got);
        }
    opc_result_free(scalar);
    opc_guarded_inputs_release(&inputs);
}

void opc_random_simd_case(const opc_op *op, uint64_t number, opc_case *c, opc_model *model)
{
    dice d = {.seed = number};
    char buffer[OPC_MAX_LINE + 1];
    opc_text line = opc_text_over(buffer, sizeof buffer);
    draw_large_op(&d, op->index, &line);
    draw_values(&d, &line);
    opc_test_case(c, "%s", buffer);
    int bits = roll(&d, 0, 2) ? 1 << roll(&d, 0, 7) : roll(&d, 0, 31);
    *model = (opc_model){.flushes = bits & 1,
                         .truncates = bits & 2,
                         .finite_only = bits & 4,
                         .embedded = bits & 8,
                         .f32_coordinates = bits & 16};
    if (bits == 32)
        *model = opc_relaxed_model(*model);
}
