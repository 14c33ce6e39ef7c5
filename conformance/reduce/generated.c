/* The steps that only a generated kernel can take. */
#include <stdlib.h>

#include "conformance/reduce/reduction.h"
#include "conformance/reduce/statements.h"

/* Cuts up to `count` words out of a line, from its word number `first`. Returns how many. */
static int cut_words(char *line, int first, int count)
{
    char *begin = line, *end;
    for (int i = 0; i < first && *begin; i++)
        begin += 1 + strcspn(begin + 1, " ");
    int cut = 0;
    for (end = begin; cut < count && *end && strncmp(end, " seed=", strlen(" seed=")) != 0; cut++)
        end += 1 + strcspn(end + 1, " ");
    memmove(begin, end, strlen(end) + 1);
    return cut;
}

/* Few choices matter, so it drops several at a time: twice as many after each success. */
bool opc_drop_choices(opc_reduction *r)
{
    for (int first = 1, count = 4;;) {
        opc_failing candidate = r->least;
        int cut = cut_words(candidate.kernel, first, count);
        if (!cut)
            return true;
        opc_choice choice = opc_reduction_try(r, &candidate);
        if (choice == OPC_GIVE_UP)
            return false;
        first += choice != OPC_TAKE && cut == 1;
        count = choice == OPC_TAKE ? 2 * cut : (cut + 1) / 2;
    }
}
