/* Importing one file or BLOB: telling its format, reading it, and recording what was skipped. */
#ifndef BEHALF_IMPORT_READING_H
#define BEHALF_IMPORT_READING_H

#include "import/importer.h"
#include "import/input/files.h"

typedef struct Input {
  FileInfo file;    /* for a BLOB, made up */
  Text blob;        /* with no start for a file */
  const char *name; /* the file's, or NULL for a BLOB that was given none */
  bool is_named;    /* by the caller. If it is no transcript, that is an error */
  bool may_wait;    /* for the file that it copies history from */
} Input;

/* Returns false if it waits, and has to be given again. */
PRIVATE bool input_import(Importer *importer, const Input *input);

#endif
