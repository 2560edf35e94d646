#include "conversation/conversation.h"

/* SQLite's JSON reader, in the trigger, does not say what was malformed. */
static void explain_content(Call *call, const Announcement *m) {
  const char *error = call_take_error(call);
  if (query_int(call, SQL(content_is_malformed), "vtt", m->content, m->role, m->format)) {
    error = call_printf(
        call,
        "the content is malformed JSON: %!.60Q; mend it, or give the option \"format\":\"text\"",
        m->content ? sqlite3_value_text(m->content) : NULL);
  }
  call_error(call, "%s", error);
}

const char *announce(Call *call, const Announcement *m) {
  if (!call_ok(call)) return NULL;
  query_run(call, SQL(announce), "tttvtttbtttttt", m->id, m->session, m->role, m->content, m->turn,
            m->sender, m->after, m->merge, m->sender_kind, m->status, m->provider_id,
            m->tool_call_id, m->format, m->created_at);
  explain_stale_tip(call, m->session, m->after);
  if (call->rc == SQLITE_ERROR) explain_content(call, m);
  const char *merged_into = query_text(call, SQL(merged_into), "t", m->id);
  return merged_into ? merged_into : m->id;
}
