#include "import/formats/format.h"

/* The first format that recognizes a record wins, so the order matters. */
static const Format *(*const formats[])(void) = {chatgpt_format, claude_cli_format,
                                                 claude_code_format, codex_format};

const Format *format_recognize(const Json *record, const Format *only) {
  for (size_t i = 0; i < COUNT(formats); i++) {
    if ((!only || only == formats[i]()) && formats[i]()->recognizes(record)) return formats[i]();
  }
  return NULL;
}

const Format *format_named(Call *call, const char *name) {
  for (size_t i = 0; i < COUNT(formats); i++) {
    if (strcmp(name, formats[i]()->name) == 0) return formats[i]();
  }
  call_error(call, "format \"%!.80s\" is unknown; give %s", name, format_names(call));
  return NULL;
}

const char *format_names(Call *call) {
  Names names = {0};
  for (size_t i = 0; i < COUNT(formats); i++) names_add(call, &names, formats[i]()->name);
  return names_either(call, names);
}

const char *unknown_type(Arena *arena, const Json *type) {
  if (!json_is_string(type)) return "has no type";
  return arena_printf(arena, "has the unknown type \"%!.60s\"", json_text(arena, type).start);
}
