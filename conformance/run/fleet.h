/* The devices that a command line names. Each driver is asked for its own in a worker. */
#ifndef OPC_FLEET_H
#define OPC_FLEET_H

#include "conformance/cases/patterns.h"
#include "conformance/plan/kernel.h"
#include "conformance/run/process.h"

#define OPC_MAX_DEVICES 64

typedef enum {
    OPC_OPENCL,  /* runs our kernels */
    OPC_HOST,    /* the references themselves: one worker serves them all */
    OPC_PROGRAM, /* a user's, which is the only device of its fleet */
} opc_device_kind;

typedef struct {
    opc_device_kind kind;
    const char *name;      /* unique in its fleet */
    const char *library;   /* the driver of an OpenCL device */
    int index;             /* among its driver's devices */
    json_t *description;   /* for run.json. It owns the strings above */
    unsigned capabilities; /* as in opc_limits */
} opc_device;

typedef struct {
    int count;
    opc_device device[OPC_MAX_DEVICES]; /* OpenCL devices first, in the order of `opcert devices` */
    json_t *broken; /* {"icd", "reason"} for each driver that did not load, crashed or hung */
    json_t *empty;  /* the same for each that showed no device, or one with no compiler */
    json_t *offer;  /* a program's own cases, or NULL: see opc_program_cases() */
} opc_fleet;

/* One check of a case. `variant` is NULL on a host device. */
typedef struct {
    const opc_device *device;
    const opc_variant *variant;
    opc_build build;
    const char *kernel; /* its line, or NULL to let the variant choose; borrowed */
} opc_target;

/* The DEVICES options. */
typedef struct {
    const char *names[OPC_MAX_DEVICES], *icds[OPC_MAX_DEVICES];
    int name_count, icd_count;
    const char *variant; /* names with commas between them, or NULL */
    const char *kernel;  /* a kernel's line, or NULL */
    int build;           /* an opc_build, or -1 to let each case's sample decide */
    opc_setup setup;
    /* Each may be NULL. A check that is excluded, or not wanted, is neither run nor counted. */
    const opc_patterns *excluded; /* names of checks */
    bool (*wants)(void *context, const opc_case *c, const opc_target *target);
    void *context;
} opc_fleet_options;

/*
 * With no name and no ICD: every OpenCL device and every SIMD tier. A named device or ICD that is
 * not there is refused. The fleet must be released either way.
 */
opc_status opc_fleet_find(const opc_fleet_options *options, opc_fleet *fleet);
void opc_fleet_release(opc_fleet *fleet);

/* Its OpenCL devices come first, and this is their number. */
int opc_fleet_drivers(const opc_fleet *fleet);

/* Whether OpenCL devices were wanted, and there is none. */
static inline bool opc_lacks_driver(const opc_fleet_options *options, const opc_fleet *fleet)
{
    return !opc_fleet_drivers(fleet) && !options->setup.program &&
           (!options->name_count || options->icd_count);
}

const char *opc_target_variant(const opc_target *target);

/* Whether the device has what the variant needs, and the variant takes the case. */
bool opc_device_runs(const opc_device *device, const opc_variant *variant, const opc_case *c);

/* For fleet.c: adds the devices of the drivers that `icds` names, or of all that are installed. */
opc_status opc_fleet_probe(const opc_fleet_options *options, opc_fleet *fleet);
opc_status opc_fleet_add_program(const opc_fleet_options *options, opc_fleet *fleet);
opc_status opc_fleet_add(opc_fleet *fleet, opc_device_kind kind, json_t *description, int index);

#endif
