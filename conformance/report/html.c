/* report.html: one page that needs no script and no other file. */
#include "conformance/report/escape.h"
#include "conformance/report/summary.h"

void opc_write_html(FILE *out, const opc_summary *summary)
{
    fprintf(out,
            "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>opcert</title>\n<h1>%s</h1>\n<pre>",
            opc_conclusion_names[summary->conclusion]);
    opc_put(out, OPC_FOR_MARKUP, summary->sentence);
    fputs("</pre>\n", out);
}
