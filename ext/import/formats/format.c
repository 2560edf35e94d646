#include "import/formats/format.h"

const Format *format_at(int index) {
  return (const Format *[]){chatgpt_format(), claude_cli_format(), claude_code_format(),
                            codex_format(), NULL}[index];
}

/* Both programs write Claude Code's tree. Qwen Code has its own kind of message in it, and iFlow
 * its own kind of session id. */
bool record_is_foreign(const Json *record) {
  return json_get(record, "parentUuid") &&
         (json_get(record, "message.parts") || json_get(record, "systemPayload") ||
          (json_says(record, "sessionId", "session-*") && json_says(record, "version", "1.0.0")));
}

bool record_matters(const Json *record) {
  for (const Json *value = record; value < record + record->span; value++) {
    if (json_is(value, "message|content|text|usage|input_tokens|output_tokens")) return true;
  }
  return false;
}

const char *unknown_record(Arena *arena, const Json *record) {
  if (!record_matters(record)) return NULL;
  const char *type = json_string(arena, record, "type");
  return type ? arena_printf(arena, "has the unknown type \"%!.60s\"", type) : "has no type";
}
