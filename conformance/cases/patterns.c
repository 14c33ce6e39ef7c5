#include "conformance/cases/patterns.h"

#include <stdlib.h>
#include <string.h>

#include "ref/core/text.h"

opc_status opc_patterns_add(opc_patterns *patterns, const char *option, const char *pattern)
{
    regex_t *all = realloc(patterns->item, ((size_t)patterns->count + 1) * sizeof *all);
    if (!all)
        return opc_no_memory();
    patterns->item = all;
    int error = regcomp(all + patterns->count, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (error) {
        char why[128];
        regerror(error, all + patterns->count, why, sizeof why);
        return opc_fail("%s '%s' is not a regular expression: %s", option, pattern, why);
    }
    opc_sha256_hex(patterns->hash, sizeof patterns->hash, patterns->hash, 16);
    opc_sha256_hex(pattern, strlen(pattern), patterns->hash + 16, 16);
    patterns->count++;
    return OPC_OK;
}

bool opc_patterns_match(const opc_patterns *patterns, const char *text)
{
    for (int i = 0; i < patterns->count; i++)
        if (!regexec(&patterns->item[i], text, 0, NULL, 0))
            return true;
    return false;
}

void opc_patterns_release(opc_patterns *patterns)
{
    while (patterns->count)
        regfree(&patterns->item[--patterns->count]);
    free(patterns->item);
    patterns->item = NULL;
}
