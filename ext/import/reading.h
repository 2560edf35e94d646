/* Importing one file or BLOB: detecting its format, reading it, and noting what was skipped. */
#ifndef BEHALF_IMPORT_READING_H
#define BEHALF_IMPORT_READING_H

#include "import/importer.h"
#include "import/input/files.h"

typedef struct Input {
  FileInfo file;    /* made up for a BLOB */
  Text blob;        /* `start` is NULL for a file */
  const char *name; /* the file's name, or NULL for a BLOB that was given none */
  bool is_named;    /* it is the call's argument, so not being a transcript is an error */
  bool may_wait;    /* it may be put off until its parent session's file is read */
} Input;

/* Returns false if the input was put off (see `may_wait`), and must be passed again later. */
PRIVATE bool input_import(Importer *importer, const Input *input);

#endif
