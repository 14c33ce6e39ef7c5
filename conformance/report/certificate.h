/* What was tested on each driver: the "certificate" of run.json, and its forms for people. */
#ifndef OPC_CERTIFICATE_H
#define OPC_CERTIFICATE_H

#include "conformance/report/summary.h"

/* An array with an entry for each device of a driver. Adds to `gap` the first thing left untested.
 */
json_t *opc_certificate_devices(const opc_tally *tally, opc_text *gap);

/* For each device, a line that names the variants that it was not offered, and what it lacks. */
void opc_put_unoffered(FILE *out, const opc_tally *tally);

void opc_write_certificate(FILE *out, const opc_summary *summary);
void opc_html_certificate(FILE *out, const opc_summary *summary);

#endif
