/* Finds an earlier run's devices in a later one, though a new driver may have renamed them. */
#ifndef OPC_PAIRING_H
#define OPC_PAIRING_H

#include <jansson.h>

#include "ref/core/base.h"

/* An object from the name of each of the run's devices to its opc_long_name(). */
json_t *opc_device_names(const json_t *run);

/*
 * An object that gives, for each device of `run` that has one, its partner among `earlier`, which
 * has the form above. Names pair if they are equal; or else, where neither side has another
 * candidate, if they or their long forms differ only in version numbers, or the earlier is part of
 * the later. If `earlier` is `all` of a run's devices, a lone driver left on each side pairs too.
 */
json_t *opc_pair_devices(const json_t *run, json_t *earlier, bool all);

#endif
