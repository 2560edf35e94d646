/* A format of transcript. To add one, write its file, and name it here and in format.c. */
#ifndef BEHALF_IMPORT_FORMATS_FORMAT_H
#define BEHALF_IMPORT_FORMATS_FORMAT_H

#include "import/formats/transcript.h"

typedef struct Format {
  const char *name;  /* for the option "format", and the id of its agent */
  const char *agent; /* the agent's display name */

  /* Whether a record shows that the file has this format. */
  bool (*recognizes)(const Json *record);

  /* The size of the reader's state, which starts as zeros. */
  size_t state_size;

  /* Reads a record, which is an object and is valid only during this call. Returns NULL, or why the
   * record is skipped, as the end of a sentence such as "line 3 ...". */
  const char *(*read)(Transcript *transcript, void *state, const Json *record);

  /* Makes sessions after the last record. If this is NULL, each record is a whole transcript, and
   * read() makes its sessions. */
  void (*finish)(Transcript *transcript, void *state);

  /* Optional. The id of the parent session, if the file's first record names one. */
  const char *(*named_parent)(Arena *arena, const Json *record);
} Format;

PRIVATE const Format *chatgpt_format(void);
PRIVATE const Format *claude_cli_format(void);
PRIVATE const Format *claude_code_format(void);
PRIVATE const Format *codex_format(void);

/* Each format in turn, and then NULL. The first that recognizes a record wins. */
PRIVATE const Format *format_at(int index);
#define FORMAT_NAMES "chatgpt, claude-cli, claude-code or codex"

/* Whether a record is from a program whose files look like those of one of our formats. */
PRIVATE bool record_is_foreign(const Json *record);

/* Whether a record has a message or usage at any depth, which makes skipping it worth a line. */
PRIVATE bool record_matters(const Json *record);

/* Why a record of an unknown type is skipped; NULL if it does not matter. */
PRIVATE const char *unknown_record(Arena *arena, const Json *record);

#endif
