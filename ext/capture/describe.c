#include "capture/describe.h"

#include "capture/log.h"
#include "capture/witness.h"
#include "schema/objects.h"

/* See sql/capture/stored/replace.sql. */
enum {
  SPARE_NOTES = 64, /* what a table keeps beyond the notes of one write */
  NESTED_WRITES = 2 /* how many writes' notes outlast the end of another write */
};

bool describe_is_readable(const Tracking *tracking, int index) {
  return registry_is_logged(tracking, index) && tracking->places[index].treatment == TREAT_RECORD;
}

int describe_last_part(const Tracking *tracking) {
  int last = 0;
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (registry_is_logged(tracking, i) && tracking->places[i].part > last) {
      last = tracking->places[i].part;
    }
  }
  return last;
}

/* Whether a foreign key could refer to the column. */
static bool can_be_parent(const Table *table, const Column *column) {
  for (const Index *index = table->uniques; index; index = index->next) {
    for (int i = 0; i < index->term_count; i++) {
      if (index->terms[i].column == column) return true;
    }
  }
  return column->key_position > 0;
}

Fields *describe_column(Call *call, Fields *fields, const Tracking *tracking,
                        const Column *column) {
  static const char *const number_types[] = {
      [AFFINITY_NUMERIC] = "NUMERIC", [AFFINITY_REAL] = "REAL"};
  int index = (int)(column - tracking->table->columns);
  const Place *place = &tracking->places[index];
  field_identifier(call, fields, FIELD(name), column->name);
  field_text(call, fields, FIELD(name_in_text), call_printf(call, "%q", column->name));
  field_flag(call, fields, FIELD(collated), column->collated);
  field_flag(call, fields, FIELD(untyped), column->affinity == AFFINITY_NONE);
  field_flag(call, fields, FIELD(text), column->affinity == AFFINITY_TEXT);
  field_flag(call, fields, FIELD(text_parent),
             column->affinity == AFFINITY_TEXT && can_be_parent(tracking->table, column));
  field_flag(call, fields, FIELD(numeric), column->affinity == AFFINITY_NUMERIC);
  field_text(call, fields, FIELD(number), number_types[column->affinity]);
  field_flag(call, fields, FIELD(is_rowid), column->name == tracking->table->rowid);
  field_text(call, fields, FIELD(fallback), column->fallback);
  field_flag(call, fields, FIELD(recorded), describe_is_readable(tracking, index));
  field_flag(call, fields, FIELD(placed), place->slot != KEY_SLOT);
  field_int(call, fields, FIELD(part), place->part);
  field_int(call, fields, FIELD(slot), place->slot);
  return fields;
}

static bool is_binary(const Term *term) {
  return !term->collation || sqlite3_stricmp(term->collation, "BINARY") == 0;
}

/* The COLLATE clause that makes a comparison use the term's index, if one is needed. */
static const char *collate_clause(Call *call, const Term *term) {
  if (is_binary(term) && term->column && !term->column->collated) return "";
  return call_printf(call, " COLLATE \"%w\"", term->collation ? term->collation : "BINARY");
}

/* Whether the primary key treats as equal two values that are different keys in history, such as
 * 'bob' and 'Bob' under NOCASE. */
static bool key_is_coarse(const Index *key) {
  for (int i = 0; i < key->term_count; i++) {
    const Term *term = &key->terms[i];
    if (!is_binary(term) || (key->term_count > 1 && term->column->affinity == AFFINITY_NONE)) {
      return true;
    }
  }
  return false;
}

/* Whether an update can change the key's cell without moving the row to another key. Only a change
 * such as 1 to 1.0, in an untyped key, does that. */
static bool key_is_mutable(const Table *table) {
  return table->key.term_count == 1 && table->key.terms[0].column->affinity == AFFINITY_NONE;
}

static bool key_is_rowid(const Table *table) {
  return table->rowid && !table->rowid_is_apart;
}

static void describe_key(Call *call, Fields *fields, const Tracking *tracking) {
  const Table *table = tracking->table;
  bool nullable = false;
  for (int i = 0; i < table->key.term_count; i++) {
    const Term *term = &table->key.terms[i];
    Fields *key =
        describe_column(call, fields_add(call, fields, FIELD(keys)), tracking, term->column);
    field_int(call, key, FIELD(key_index), i);
    field_int(call, key, FIELD(key_number), i + 1);
    field_text(call, key, FIELD(key_collation), collate_clause(call, term));
    nullable |= table->rowid_is_apart && !term->column->not_null;
  }
  field_flag(call, fields, FIELD(single_key), table->key.term_count == 1);
  field_flag(call, fields, FIELD(composite_key), table->key.term_count > 1);
  field_flag(call, fields, FIELD(mutable_key), key_is_mutable(table));
  field_flag(call, fields, FIELD(nullable_key), nullable);
  field_flag(call, fields, FIELD(loose_key), nullable || key_is_coarse(&table->key));
  field_identifier(call, fields, FIELD(rowid), table->rowid);
  field_flag(call, fields, FIELD(rowid_apart), table->rowid_is_apart);
  field_flag(call, fields, FIELD(rowid_key), key_is_rowid(table));
}

static void describe_parts(Call *call, Fields *fields, const Tracking *tracking) {
  const Table *table = tracking->table;
  bool updatable = false, has_masks = false;
  for (int number = 0, last = describe_last_part(tracking); number <= last; number++) {
    Fields *part = fields_add(call, fields, FIELD(parts));
    field_int(call, part, FIELD(part), number);
    field_flag(call, part, FIELD(first_part), number == 0);
    field_flag(call, part, FIELD(wide_head), number == 0 && last > 0);
    for (int i = 0; i < table->column_count; i++) {
      const Column *column = &table->columns[i];
      const Place *place = &tracking->places[i];
      if (!registry_is_logged(tracking, i) || place->part != number) continue;
      bool mutable = !column->key_position || key_is_mutable(table);
      bool masked = place->treatment == TREAT_MASK;
      Fields *cell = describe_column(call, fields_add(call, part, FIELD(cells)), tracking, column);
      field_int(call, cell, FIELD(bit), (sqlite3_int64)1 << place->slot);
      field_flag(call, cell, FIELD(stored), !masked && place->slot != KEY_SLOT);
      field_flag(call, cell, FIELD(masked), masked);
      bool rewritten = place->rewritten || place->streamed;
      field_flag(call, cell, FIELD(streamed), place->streamed);
      field_flag(call, cell, FIELD(rewritten), rewritten && !masked);
      field_flag(call, cell, FIELD(read_live), rewritten || tracking->filled);
      field_flag(call, cell, FIELD(mutable), mutable);
      if (masked) field_flag(call, part, FIELD(masks), true);
      updatable |= mutable;
      has_masks |= masked;
    }
  }
  field_flag(call, fields, FIELD(wide), describe_last_part(tracking) > 0);
  field_flag(call, fields, FIELD(updatable), updatable);
  field_flag(call, fields, FIELD(has_masks), has_masks);
  /* A masked cell's comparison needs the alias `live`. */
  field_flag(call, fields, FIELD(plain_table), key_is_rowid(table) && !has_masks);
}

static void describe_streams(Call *call, Fields *fields, const Tracking *tracking) {
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (!tracking->places[i].streamed) continue;
    Fields *cell = fields_add(call, fields, FIELD(streams));
    describe_column(call, cell, tracking, &tracking->table->columns[i]);
    field_int(call, cell, FIELD(bit), place_cell(&tracking->places[i]));
    field_flag(call, fields, FIELD(has_streams), true);
  }
}

/* Describes an index through which a write can evict a row. */
static Fields *add_unique(Call *call, Fields *fields, const Tracking *tracking,
                          const Index *index) {
  Fields *unique = fields_add(call, fields, FIELD(uniques));
  field_text(call, unique, FIELD(where), index->where);
  bool opaque = index->where; /* a column that the index does not list can make rows collide */
  for (int i = 0; i < index->term_count; i++) {
    const Term *term = &index->terms[i];
    bool plain = term->column && !term->column->generated;
    Fields *described = plain ? describe_column(call, fields_add(call, unique, FIELD(terms)),
                                                tracking, term->column)
                              : fields_add(call, unique, FIELD(terms));
    field_text(call, described, FIELD(collation), collate_clause(call, term));
    if (plain) {
      describe_column(call, fields_add(call, fields, FIELD(unique_inputs)), tracking, term->column);
    } else if (term->column) {
      field_identifier(call, described, FIELD(expression), term->column->name);
    } else {
      field_text(call, described, FIELD(expression), term->expression);
    }
    opaque |= !plain;
  }
  if (opaque) field_flag(call, fields, FIELD(opaque_uniques), true);
  return unique;
}

/* Whether an expression of the index may read a key that is the rowid. Answering yes wrongly costs
 * only one more look-up for each insert. */
static bool reads_rowid(Call *call, const Table *table, const Index *index) {
  if (!key_is_rowid(table) || table->key.term_count == 0) return false;
  const char *pattern =
      strpbrk(table->rowid, "\"`") ? "%" : call_printf(call, "%%%s%%", table->rowid);
  for (int i = 0; call_ok(call) && i < index->term_count; i++) {
    const char *expression = index->terms[i].expression;
    if (expression && sqlite3_strlike(pattern, expression, 0) == 0) return true;
  }
  return false;
}

static void add_rowid_term(Call *call, Fields *index, const Table *table) {
  Fields *term = fields_add(call, index, FIELD(terms));
  field_text(call, term, FIELD(fallback), NULL);
  field_identifier(call, term, FIELD(name), table->rowid);
  field_text(call, term, FIELD(collation), "");
}

/* Describes the ways in which an insert, or an update, can evict a row that has another key. An
 * insert may have none, and then needs no triggers for them. */
static void describe_rivalry(Call *call, Fields *parent, const Tracking *tracking, bool updating) {
  const Table *table = tracking->table;
  bool keyless = table->key.term_count == 0;
  bool by_key = updating ? !keyless : key_is_coarse(&table->key);
  bool by_rowid = table->rowid_is_apart || (updating && keyless);
  if (!table->uniques && !by_key && !by_rowid) return;
  if (!table->uniques && key_is_rowid(table) && !tracking->erase_deleted) {
    field_flag(call, parent, FIELD(rowid_alone), true);
    return;
  }

  Fields *fields = fields_add(call, parent, updating ? FIELD(for_update) : FIELD(for_insert));
  for (const Index *index = table->uniques; index; index = index->next) {
    add_unique(call, fields, tracking, index);
    if (!updating && reads_rowid(call, table, index)) {
      field_flag(call, add_unique(call, fields, tracking, index), FIELD(automatic), true);
    }
  }
  if (by_key) add_unique(call, fields, tracking, &table->key);
  if (by_rowid) add_rowid_term(call, fields_add(call, fields, FIELD(uniques)), table);
  field_flag(call, fields, FIELD(updating), updating);
}

static void describe_notes(Call *call, Fields *fields, const Tracking *tracking) {
  int per_write = 2 + describe_last_part(tracking) + 1; /* the key, the rowid, and the masks */
  for (const Index *index = tracking->table->uniques; index; index = index->next) per_write++;
  field_int(call, fields, FIELD(notes_kept), SPARE_NOTES + per_write);
  field_int(call, fields, FIELD(notes_awaited), (sqlite3_int64)NESTED_WRITES * per_write);
}

Fields *describe_rows(Call *call, const Tracking *tracking) {
  if (!call_ok(call)) return NULL;
  const Table *table = tracking->table;
  if (table->key.term_count > MAX_KEY_COLUMNS) {
    call_error(
        call,
        "the primary key of \"%s\" has %d columns, and the limit is %d; give it a shorter key",
        table->name, table->key.term_count, MAX_KEY_COLUMNS);
  }
  Fields *fields = fields_new(call);
  field_identifier(call, fields, FIELD(table), table->name);
  field_text(call, fields, FIELD(table_in_text), call_printf(call, "%q", table->name));
  field_int(call, fields, FIELD(table_id), tracking->id);
  describe_key(call, fields, tracking);
  return call_ok(call) ? fields : NULL;
}

Fields *describe(Call *call, const Tracking *tracking) {
  Fields *fields = describe_rows(call, tracking);
  if (!fields) return NULL;
  const Table *table = tracking->table;
  field_flag(call, fields, FIELD(filled), tracking->filled);
  field_flag(call, fields, FIELD(require_actor), tracking->require_actor);
  field_flag(call, fields, FIELD(erase_deleted), tracking->erase_deleted);
  Fields *witness = fields_add(call, fields, FIELD(table_witness));
  for (int i = 0; i < table->column_count; i++) {
    describe_column(call, fields_add(call, fields, FIELD(columns)), tracking, &table->columns[i]);
    if (!table->columns[i].generated) witness_add(call, witness, table->columns[i].name);
  }
  describe_parts(call, fields, tracking);
  describe_streams(call, fields, tracking);
  describe_rivalry(call, fields, tracking, false);
  describe_rivalry(call, fields, tracking, true);
  describe_notes(call, fields, tracking);
  if (tracking->installed && pieces_have(call, PIECE(grants))) {
    field_text(call, fields, FIELD(grant_triggers),
               call->conn->catalog->grant_triggers(call, tracking, fields));
  }
  return call_ok(call) ? fields : NULL;
}

void describe_chosen_cells(Call *call, Fields *fields, const Place *places, Names columns) {
  Fields *item = NULL;
  sqlite3_int64 cells = 0;
  for (const Place *place = places, *last = NULL; place; place = place->next) { /* in order */
    if (!place->open || place->part == EXCLUDED_PART) continue;
    if (!last || last->part != place->part) {
      item = fields_add(call, fields, FIELD(chosen_parts));
      field_int(call, item, FIELD(part), place->part);
      cells = 0;
    }
    if (names_have(columns, place->name)) cells |= place_cell(place);
    field_int(call, item, FIELD(chosen_cells), cells);
    last = place;
  }
}

static bool is_plain_index(const Index *index) {
  for (int i = 0; i < index->term_count; i++) {
    if (!index->terms[i].column || index->terms[i].column->generated) return false;
  }
  return !index->where;
}

static Fields *add_identity(Call *call, Fields *parent, const Tracking *tracking,
                            const Index *index, int number) {
  Fields *identity = fields_add(call, parent, FIELD(identities));
  field_int(call, identity, FIELD(identity), number);
  for (int i = 0; i < index->term_count; i++) {
    const Term *term = &index->terms[i];
    field_text(
        call,
        describe_column(call, fields_add(call, identity, FIELD(terms)), tracking, term->column),
        FIELD(collation), collate_clause(call, term));
  }
  return identity;
}

/* A rule's note holds the values of the identity by which its row was found. So an index that has a
 * masked or an excluded column cannot be an identity. */
static bool hides_any(const Tracking *tracking, const Index *index) {
  for (int i = 0; i < index->term_count; i++) {
    if (!describe_is_readable(tracking, (int)(index->terms[i].column - tracking->table->columns)))
      return true;
  }
  return false;
}

void describe_identities(Call *call, Fields *fields, const Tracking *tracking) {
  if (!call_ok(call)) return;
  const Table *table = tracking->table;
  int number = 0;
  Fields *key = add_identity(call, fields, tracking, &table->key, number);
  field_flag(call, key, FIELD(is_key), true);
  if (table->key.term_count == 0) add_rowid_term(call, key, table);
  for (const Index *index = table->uniques; index; index = index->next) {
    if (is_plain_index(index) && !hides_any(tracking, index))
      add_identity(call, fields, tracking, index, ++number);
  }
}
