/* known-faults.txt: rules that excuse a run's failures, one for each finding. */
#ifndef OPC_KNOWN_FAULTS_H
#define OPC_KNOWN_FAULTS_H

#include "conformance/report/rules.h"
#include "conformance/report/summary.h"

/* Reads the failures in the summary's folder. The `earlier` rules are kept, but for stale ones. */
opc_status opc_write_known_faults(FILE *out, const opc_summary *summary, opc_rules *earlier);

#endif
