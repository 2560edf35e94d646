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

/* Both programs write Claude Code's tree. Qwen Code has its own kind of message in it, and iFlow
 * its own kind of session id. */
bool record_is_foreign(const Json *record) {
  static const char *const iflow[] = {"session-", NULL};
  if (!json_get(record, "parentUuid")) return false;
  return json_get(json_get(record, "message"), "parts") || json_get(record, "systemPayload") ||
         (opens_with(json_get(record, "sessionId"), iflow) &&
          json_is(json_get(record, "version"), "1.0.0"));
}

bool record_matters(const Json *record) {
  static const char *const names[] = {"message",      "content",       "text", "usage",
                                      "input_tokens", "output_tokens", NULL};
  for (const Json *value = record; value < record + record->span; value++) {
    if (json_is_any(value, names)) return true;
  }
  return false;
}

const char *unknown_record(Arena *arena, const Json *record) {
  const Json *type = json_get(record, "type");
  if (!record_matters(record)) return NULL;
  if (!json_is_string(type)) return "has no type";
  return arena_printf(arena, "has the unknown type \"%!.60s\"", json_text(arena, type).start);
}
