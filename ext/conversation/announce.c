#include "conversation/announce.h"

#include "base/query.h"
#include "conversation/common.h"

const char *announce(Call *call, const Announcement *m) {
  query_run(call, SQL(announce), "tttvtttbtttttt", m->id, m->session, m->role, m->content, m->turn,
            m->sender, m->after, m->merge, m->sender_kind, m->status, m->provider_id,
            m->tool_call_id, m->format, m->created_at);
  explain_stale_tip(call, m->session, m->after);
  if (take_malformed_json(call)) {
    call_fail(
        call, SQLITE_ERROR,
        "the content is malformed JSON: %!.60Q; mend it, or give the option \"format\":\"text\"",
        m->content ? sqlite3_value_text(m->content) : NULL);
  }
  const char *merged_into = query_text(call, SQL(merged_into), "t", m->id);
  return merged_into ? merged_into : m->id;
}
