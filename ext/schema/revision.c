#include "schema/upgrade.h"

/* Raise it, and add to the list below, when a release will store other SQL than the last did. */
enum { REVISION = 2 };

static const char NEW_OBJECT[] = "new", ANY_WORDING[] = "any";

/* `former` is the SHA-256 of the object's earlier text in sqlite_master, without its white space:
 *
 *   sqlite3 old.db "SELECT sql FROM sqlite_master WHERE name = '...'" | tr -d ' \t\r\n' | sha256sum
 *
 * A NEW_OBJECT needs a new format too, because only an upgrade is sure to create the object before
 * a call uses it. A step drops an object that is no longer wanted.
 *
 * The triggers on an app's tables differ from table to table. For those, `names` is a GLOB pattern
 * such as behalf_[0-9]*_insert, and `former` is ANY_WORDING. */
static const struct {
  int revision;
  const char *names, *former;
} rewordings[] = {
    {2, "behalf_log_cells", NEW_OBJECT},
    {2, "behalf_rule_[0-9]*_repeat", ANY_WORDING},
    {2, "behalf_rule_[0-9]*_sticky", ANY_WORDING},
    {2, "behalf_sessions_insert",
     "11db7046e140eb3fa7ba21e02fd3d7030c3c91aafb3aaaa28c68c38ff18c3b20"},
    {2, "behalf_tips_update", "97f7fb012e47496f83644f3169af6f38f1cbeff4eb6770b2098de1a79b01c0e0"},
    {2, "behalf_conversations", "28e7660eb05b17e7319b1b172510b601d0c2e49c1a1a2ba68c6b717057981162"},
    {2, "behalf_turns_insert", "7cde1a2bf1932bc4e14c50cb73f24c7a7e5461829e72b7c3184187a0bed8d4ce"},
    {2, "behalf_requests_insert",
     "2b216808d486fed513eb69544a0b523ff0f171911090ced9f91c13b9f2bec0d5"},
    {2, "behalf_requests_fill", "fe505e7d9221f63409f7e5ce422964aa94bbf509ab59d4a7500c44893e01e74c"},
    {2, "behalf_requests_update",
     "b4a8a1683d8f6111f074e6246df2e849edbca087c7e510094cf1da95b93509e8"},
    {2, "behalf_request_messages",
     "3f586b1598fa3445777ba826700c36c31bbe4f05f1d5871ba9d16f0548f42200"},
    {2, "behalf_log_scopes_no_insert",
     "fc4103baa209fa84eca4c15b35f644067474636dba189df0576c225b07573bce"},
    {2, "behalf_deleted_row_insert",
     "69bf851361f32669d2e043c2010c746906f29d2d08461a5f5dd406ad45b8626f"},
    {2, "behalf_cells", "9ecc4c8eced2dc78aff0fc69462567508bb3df7fe84ab0e01cd7507b6811d7ac"},
    {2, "behalf_actors_update", "d81eaabb1e2d77fe45118030847e21ae6a255aa94e3b59444bf8b5159dd388f9"},
    {2, "behalf_actors_delete", "cb594719bcb5b87fb7eedbee3e058406e4abf77d567939ae56b5649181562972"},
    {2, "behalf_sessions", "8dbfad2694d64f0085347a3f520a992ca39081f2b66c1ef2d954215568634c2b"},
    {2, "behalf_deleted_sessions",
     "2aad3977d967ffb229ce562f59951f38023467e351737a426b33f405faf88464"},
    {2, "behalf_sessions_fill", "1c52f2e49de820185377bacb1fff45e7558f72f5fee4c772b33b76495d4cef83"},
    {2, "behalf_sessions_update",
     "7e6af62ac430ac875f2636530546b17a31d4d8f6f9be588fedcf191d23b85b49"},
    {2, "behalf_sessions_retitle", NEW_OBJECT},
    {2, "behalf_sessions_delete",
     "77997ba40434bbc87ccb06c54cddc840cc313d20adf8d65e9a8822a4a8d8867d"},
    {2, "behalf_announce_insert",
     "21a857d6dc9967c51939a61706bf481dfac8797b06a0d5134346d7dadda02adc"},
    {2, "behalf_turns", "2bd93e7679739bc0b215ccd8cfab56863ebedde5e1ad4e403284aad16a243da5"},
    {2, "behalf_events_prompt", NEW_OBJECT},
    {2, "behalf_turns_fill", "f7b9e4767b5c80549fc74c2f68d8c5c5c5bf6290b83ef49cf73915bab6395ef4"},
    {2, "behalf_turns_update", "4eaf34618b0cf5d80fc41a80bbd6a2b05d35c06a938955a6216a0742a0750561"},
    {2, "behalf_turns_hold", "2ac9f8606835557d4e3887300b82b8009a78d7edb9d978f15acdef418b4e31cb"},
    {2, "behalf_tool_calls", "51dc32471c0ca691761116d40cc8d60803b006ca5bad082bb559f8619cb6e52d"},
    {2, "behalf_open_calls", "b41b05ddaeb898f2d41f8565a20e95aaf20aefa0a507d020f708e239b446471a"},
    {2, "behalf_open_calls_update",
     "efe8ca76eeccb2c4a370b5965116e543791090efe8cdfe5dcaf5d69cfd0a2065"},
    {2, "behalf_notes_gone", "ed959dc687d5146c9347500aa2d4c582b6d9870f7fa09db9e5a3dac2bb3a7e13"},
    {2, "behalf_[0-9]*_note_[iu]*", ANY_WORDING},
    {2, "behalf_[0-9]*_delete", ANY_WORDING},
    {2, "behalf_rowids", NEW_OBJECT},
    {2, "behalf_meta_no_delete", NEW_OBJECT},
    {2, "behalf_heads_no_delete", NEW_OBJECT},
    {2, "behalf_inherits_no_delete", NEW_OBJECT},
    {2, "behalf_sealed_no_delete", NEW_OBJECT},
    {2, "behalf_salts_no_delete", NEW_OBJECT},
    {2, "behalf_unsealed_no_delete", NEW_OBJECT},
    {2, "behalf_erased_no_delete", NEW_OBJECT},
    {2, "behalf_prunes_no_delete", NEW_OBJECT},
    {2, "behalf_pruned_no_delete", NEW_OBJECT},
    {2, "behalf_[0-9]*_rowids", NEW_OBJECT},
    {2, "behalf_leftovers", "5b1db4e62dd3be654c8d97aeaab187ad03a8445374bbbb368a4fdb36653d5676"},
    {2, "behalf_new_time", NEW_OBJECT},
    {2, "behalf_new_time_insert", NEW_OBJECT},
    {2, "behalf_actors_insert", "27d9a742a424763a3d5834936ed2b7406985f0ed92613fc14417510ab26537f4"},
    {2, "behalf_acting_insert", "b8ab68f14b4a061f56e0cb9a873d843f17c88463c8bbbd623dccd3e857d7cc3c"},
    {2, "behalf_acting_update", "bc040e168aaa9d9475d5cb7d57f812d2585ad82ef5c864cbf94294ff579f4d3a"},
    {2, "behalf_turns_settle", "91d08cf8f59a7e6343f572f8d27f9a7320c0dee3496440ea1f9a4e51bae4579f"},
    {2, "behalf_time_in_status",
     "c0426b0e849b7a73bf21c89bbc7c59a330f9d9b77720ec2658ef6a3068206c33"},
    {2, "behalf_status_definitions_delete",
     "e1cf18d86df29af0fe139262327ae473dc04ab2ed0e2ffb92457e14fd87c45a7"},
};

/* Format 1 stores no revision, and has the first. */
static sqlite3_int64 revision_of_file(Call *call) {
  if (!query_int(call, SQL(has_table), "t", "behalf_meta")) return REVISION;
  return query_int(call, SQL(read_revision), "");
}

static bool has_wording(const char *sql, const char *hex) {
  Sha256 sha = sha256_new();
  for (; *sql; sql++) {
    if (!strchr(" \t\r\n", *sql)) sha256_add(&sha, sql, 1);
  }
  Hash hash = sha256_finish(&sha);
  char found[2 * SHA256_SIZE + 1];
  sha256_hex(&hash, found);
  return strcmp(found, hex) == 0;
}

/* Whether that line of `rewordings` is about the object, and came after the file's revision. */
static bool is_pending(Call *call, size_t line, const char *name) {
  return sqlite3_strglob(rewordings[line].names, name) == 0 &&
         rewordings[line].revision > revision_of_file(call);
}

bool revision_rewords(Call *call, const char *name, const char *stored) {
  for (size_t i = 0; i < COUNT(rewordings); i++) {
    const char *former = rewordings[i].former;
    if (is_pending(call, i, name) && (former == ANY_WORDING || has_wording(stored, former)))
      return true;
  }
  return false;
}

bool revision_adds(Call *call, const char *name) {
  for (size_t i = 0; i < COUNT(rewordings); i++) {
    if (rewordings[i].former == NEW_OBJECT && is_pending(call, i, name))
      return query_int(call, SQL(read_format), "") < FORMAT;
  }
  return false;
}

bool revision_changes_app_tables(Call *call) {
  for (size_t i = 0; i < COUNT(rewordings); i++) {
    if (strchr(rewordings[i].names, '*') && rewordings[i].revision > revision_of_file(call))
      return true;
  }
  return false;
}

void revision_store(Call *call) {
  query_run(call, SQL(write_meta), "tb", "revision", REVISION);
}
