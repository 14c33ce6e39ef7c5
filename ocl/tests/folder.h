/* A temporary folder that lasts for one file's tests. */
#ifndef OPC_TEST_FOLDER_H
#define OPC_TEST_FOLDER_H

/* The two halves of an unchecked fixture. */
void opc_test_folder_make(void);
void opc_test_folder_remove(void);

/* Makes a folder in it, unless that exists. The path is valid until the next call. */
const char *opc_test_folder(const char *name);

void opc_test_write(const char *folder, const char *name, const char *text);

#endif
