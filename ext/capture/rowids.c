#include "capture/rowids.h"

#include <stdint.h>

#include "capture/witness.h"
#include "schema/objects.h"

static bool has_rowid_index(Call *call, const Table *table) {
  return query_int(call, SQL(has_rowid_index), "t", table->name);
}

/* Whether a rebuild has given the table a key of one column, whose values may look like the rowids
 * that history has. */
static bool has_first_key(const Tracking *tracking) {
  for (const Place *place = tracking->registered; place; place = place->next) {
    if (place->open && place_is_key(place)) return false;
  }
  return tracking->table->key.term_count == 1;
}

bool rowids_in_doubt(Call *call, const Tracking *tracking) {
  const Table *table = tracking->table;
  if (!tracking->registered) return false;
  if (table->key.term_count > 0) return has_first_key(tracking);
  /* A tool that rebuilds a table may copy its indexes, but leaves our triggers behind. */
  return !has_rowid_index(call, table) ||
         !query_int(call, SQL(rowids_were_kept), "i", tracking->id) ||
         (tracking->tracked && witness_table_id(call, table->name) != tracking->id);
}

sqlite3_int64 rowids_first_moved(Call *call, const Tracking *tracking, const Fields *description) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt =
      rowids_in_doubt(call, tracking) ? query_for(call, SQL(first_moved_rowid), description) : NULL;
  sqlite3_int64 first = stmt && query_row(call, stmt) ? sqlite3_column_int64(stmt, 0) : INT64_MAX;
  call_unwind(call, mark);
  return first;
}

/* What the index is on; NULL if nothing will do. A constant leaves migration tools free to rename
 * or drop any column. But SQLite refuses sqlite3_blob_write() on an indexed column, and on every
 * column if an index has an expression. So a table that is likely to hold BLOBs is indexed on the
 * column least likely to: the first with an affinity, or else the first that is not declared a
 * BLOB. */
static const char *index_term(Call *call, const Table *table) {
  const Column *typed = NULL, *untyped = NULL;
  bool holds_blobs = false;
  for (int i = table->column_count - 1; i >= 0; i--) {
    const Column *column = &table->columns[i];
    if (column->affinity != AFFINITY_NONE) {
      typed = column;
    } else {
      holds_blobs = true;
      if (!column->declared_blob) untyped = column;
    }
  }
  if (!holds_blobs) return "0";
  const Column *chosen = typed ? typed : untyped;
  /* With the column's own collation, only a client that has it could write to the table. */
  return chosen ? call_printf(call, "\"%w\" COLLATE BINARY", chosen->name) : NULL;
}

void rowids_keep(Call *call, const Tracking *tracking) {
  const Table *table = tracking->table;
  if (table->key.term_count > 0) return;
  if (!query_int(call, SQL(rowids_were_kept), "i", tracking->id)) {
    query_run(call, SQL(note_rowids_kept), "i", tracking->id);
  }
  const char *term = has_rowid_index(call, table) ? NULL : index_term(call, table);
  if (!term) return;
  Fields *fields = fields_new(call);
  field_text(call, fields, FIELD(index_term), term);
  field_int(call, fields, FIELD(index_number), query_int(call, SQL(next_index_number), ""));
  field_identifier(call, fields, FIELD(table), table->name);
  object_create(call, &(Object){.sql = template_render_stored(call, SQL(rowid_index), fields)});
}
