/* The parts of report.html. */
#ifndef OPC_HTML_H
#define OPC_HTML_H

#include "conformance/report/escape.h"
#include "conformance/report/summary.h"

/* Text from anywhere, between two pieces of our own markup. */
static inline void opc_html(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    opc_put(out, OPC_FOR_MARKUP, text);
    fputs(after, out);
}

/* An entry of a <dl>, unless the value is empty. */
void opc_html_fact(FILE *out, const char *name, const char *value);

extern const char opc_html_style[];

/* The class that colours a result. */
const char *opc_html_tone(const opc_counts *counts);

void opc_html_matrix(FILE *out, const opc_summary *summary);
void opc_html_budgets(FILE *out, const opc_summary *summary);
void opc_html_coverage(FILE *out, const opc_summary *summary);

#endif
