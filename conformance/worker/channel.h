/* JSON objects, one a line, over a socket between the harness and a worker. */
#ifndef OPC_CHANNEL_H
#define OPC_CHANNEL_H

#include <jansson.h>

#include "ref/core/base.h"

/* Where a worker finds its socket, and the file that `opcert eval` shares tensors through. */
enum { OPC_CHANNEL_FD = 3, OPC_EXCHANGE_FD = 4 };

typedef struct {
    int fd;
    char *data; /* received, and not yet taken */
    size_t length, size;
} opc_channel;

/* Releases the message. False if the other side is gone. */
bool opc_channel_send(const opc_channel *channel, json_t *message);

/* Reads once. False if the other side is gone. */
bool opc_channel_fill(opc_channel *channel);

/* The next whole message that has been read, or NULL. A garbled line gives an empty object. */
json_t *opc_channel_take(opc_channel *channel);

/* Waits for the next message. NULL if the other side is gone. */
json_t *opc_channel_receive(opc_channel *channel);

void opc_channel_close(opc_channel *channel);

/* A member's value, or NULL if it is missing or is no string. */
static inline const char *opc_member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif
