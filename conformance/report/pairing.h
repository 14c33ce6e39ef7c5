/* Finds an earlier run's devices in a later one, though a new driver may have renamed them. */
#ifndef OPC_PAIRING_H
#define OPC_PAIRING_H

#include <jansson.h>

#include "ref/core/base.h"

/* An object from the name of each of the run's devices to its opc_long_name(). */
json_t *opc_device_names(const json_t *run);

/* How far names may differ. Each allows all that the one before it does. */
typedef enum {
    OPC_PAIR_PARTS,  /* for names that someone typed: in versions, or by being a part */
    OPC_PAIR_FAMILY, /* for whole names: in all but their first word */
    OPC_PAIR_ANY,    /* for the devices of a run: a lone driver left on each side pairs too */
} opc_pairing;

/*
 * An object that gives, for each device of `run` that has one, its partner among `earlier`, which
 * has the form above. Names that are not equal pair only where neither side has another candidate.
 */
json_t *opc_pair_devices(const json_t *run, json_t *earlier, opc_pairing pairing);

/*
 * An array of the drivers' devices among `earlier` that have no partner, unless `run` was told to
 * leave them out. `earlier_run` may be NULL.
 */
json_t *opc_vanished_devices(const json_t *run, const json_t *earlier_run, json_t *earlier,
                             json_t *partners);

#endif
