#include "conformance/report/blame.h"

/* sin and cos share their argument reduction. */
static uint64_t family_of(int function)
{
    bool circular = function == OPC_SIN || function == OPC_COS;
    return circular ? UINT64_C(1) << OPC_SIN | UINT64_C(1) << OPC_COS : UINT64_C(1) << function;
}

/* Those of the blamed functions that got such an argument. */
static uint64_t culprits_in(const opc_failed *row, opc_blame blame)
{
    uint64_t functions = 0;
    for (int p = OPC_NEG; p < OPC_ADD; p++)
        functions |= (uint64_t)(row->inputs.of[p] >> blame.kind & 1) << p;
    return functions & blame.functions;
}

static bool has_unusual_argument(const opc_failed *row)
{
    for (int p = OPC_NEG; p < OPC_ADD; p++)
        if (row->inputs.of[p])
            return true;
    return false;
}

/*
 * A fault of another kind also strikes such arguments, but mostly strikes others too. Zeros and
 * small or large values are so common that the function must also be most of what fails in its ops.
 */
static int count_explained(const opc_suspect *suspects, int count, opc_blame blame)
{
    int calling = 0, explained = 0, ordinary = 0;
    bool in_op[OPC_OPS] = {0};
    for (int i = 0; i < count; i++) {
        bool blamed = culprits_in(suspects[i].row, blame);
        calling += (suspects[i].row->functions & blame.functions) != 0;
        explained += blamed;
        in_op[suspects[i].site->op->index] |= blamed;
    }
    bool common = blame.kind == OPC_INPUT_ZERO || blame.kind >= OPC_INPUT_LARGE;
    for (int i = 0; i < count && common && explained; i++)
        ordinary += in_op[suspects[i].site->op->index] && !has_unusual_argument(suspects[i].row);
    return 2 * explained > calling && explained > ordinary ? explained : 0;
}

int opc_blame_function(opc_suspect *suspects, int count, opc_blame *blame)
{
    int most = 0, moved = 0;
    opc_blame best = {0};
    for (opc_input_kind kind = 0; kind < OPC_INPUT_KINDS; kind++) {
        /* An earlier kind says more, and gives way only to one that explains far more. */
        int bar = 2 * most;
        for (int p = OPC_NEG; p < OPC_ADD; p++) {
            opc_blame candidate = {family_of(p), kind};
            int explained = count_explained(suspects, count, candidate);
            if (explained > bar) {
                bar = most = explained;
                best = candidate;
            }
        }
    }
    *blame = (opc_blame){.kind = best.kind};
    for (int i = 0; i < count; i++) {
        uint64_t culprits = culprits_in(suspects[i].row, best);
        if (!culprits)
            continue;
        blame->functions |= culprits;
        opc_suspect found = suspects[i];
        suspects[i] = suspects[moved];
        suspects[moved++] = found;
    }
    return moved;
}

void opc_text_add_functions(opc_text *text, const opc_blame *blame, const char *separator)
{
    for (int p = OPC_NEG, named = 0; p < OPC_ADD; p++)
        if (blame->functions >> p & 1)
            opc_text_add(text, "%s%s", named++ ? separator : "", opc_primitives[p].name);
}
