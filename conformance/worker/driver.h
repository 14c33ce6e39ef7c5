/* Which driver a worker has loaded, and the caches in which drivers keep compiled programs. */
#ifndef OPC_DRIVER_H
#define OPC_DRIVER_H

#include <jansson.h>

#include "ref/core/base.h"

#define OPC_DRIVER_KEY_LENGTH 16

/* How many shared objects the process has loaded. */
int opc_loaded_objects(void);

/* The file of the libOpenCL that the program is linked with, or NULL. */
const char *opc_opencl_library(void);

/* The file that the dynamic linker finds for a driver. Fails, with its reason, if it cannot load.
 */
opc_status opc_driver_file(const char *library, const char **file);

/* The variables of the environment that steer drivers, by name. */
json_t *opc_driver_options(void);

/*
 * Adds "driver_key" and "binary_cache" to a device's description. The key changes
 * whenever libOpenCL's file does, or that of an object loaded after the first `before`: the driver,
 * its compiler, and all that they link.
 */
void opc_describe_driver(json_t *description, int before);

/* Gives each key a cache of its own. It must come before the driver is loaded. */
void opc_key_caches(const char *key);

#endif
