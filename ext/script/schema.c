#include "script/script.h"

#include "schema/install.h"
#include "schema/upgrade.h"

/* The pieces `undos` and `erasures` change the text of other pieces' views and triggers. A script
 * that has either must make all of those anew, so it includes every part. */
Pieces script_pieces(Pieces present) {
  bool rewords = present & (pieces_only(PIECE(undos)) | pieces_only(PIECE(erasures)));
  return rewords ? parts_with_needs(present | parts_usual()) : present;
}

static bool is_a(const Object *object, const char *type) {
  return strcmp(object->type, type) == 0;
}

static Fields *add_object(Call *call, Fields *script, Field list, const Object *object) {
  Fields *item = fields_add(call, script, list);
  field_text(call, item, FIELD(type), object->type);
  field_text(call, item, FIELD(name), object->name);
  field_text(call, item, FIELD(definition), object_text(call, object, "IF NOT EXISTS "));
  return item;
}

/* Some triggers refuse or record a write unless the extension makes it in its "upkeep" scope. Plain
 * SQL cannot open that scope, so the script creates them only after its own writes. */
static Field list_of(const Object *object) {
  if (is_a(object, "table")) return FIELD(tables);
  if (!is_a(object, "trigger")) return FIELD(views_and_indexes);
  return strstr(object->sql, "upkeep") ? FIELD(late_triggers) : FIELD(early_triggers);
}

/* `fullest` is the same object in a file that has every piece. An index takes long to make, so it
 * is replaced only if a file may have an earlier wording. */
static bool is_replaced(Call *call, const Object *object, const Object *fullest, bool upgrades) {
  if (is_a(object, "table") || !fullest || strcmp(object->sql, fullest->sql) != 0) return false;
  return !is_a(object, "index") ||
         (upgrades && revision_was_worded_otherwise(object->name, object_text(call, object, "")));
}

static void describe_piece(Call *call, Fields *script, size_t index, Pieces pieces, bool upgrades) {
  const SchemaPiece *piece = &pieces_all().first[index];
  Pieces only = 1U << index, every = (1U << pieces_all().count) - 1;
  every &=
      pieces | ~pieces_only(PIECE(grants)); /* a script without them refuses a file with them */
  const Object *fullest = parts_render_as(call, only, every);
  Fields *fields = fields_add(call, script, FIELD(pieces));
  field_text(call, fields, FIELD(piece), (const char *)piece->name);
  field_text(call, fields, FIELD(first_object), fullest ? fullest->name : "");
  field_flag(call, fields, FIELD(wanted), pieces & only);
  if (!(pieces & only)) return;
  if (piece->rows)
    field_text(call, fields, FIELD(first_rows), template_render(call, piece->rows, NULL));

  for (const Object *object = parts_render_as(call, only, pieces); object; object = object->next) {
    add_object(call, script, list_of(object), object);
    if (is_replaced(call, object, objects_find(fullest, object->name), upgrades)) {
      add_object(call, script, FIELD(replaced), object);
    }
    if (strcmp(object->name, "behalf_meta") == 0) {
      field_text(call, script, FIELD(meta_definition), object_text(call, object, "IF NOT EXISTS "));
    } else if (!schema_can_restore(object)) {
      field_text(call, add_object(call, script, FIELD(data_tables), object), FIELD(piece),
                 (const char *)piece->name);
    }
  }
}

/* The token after the first `word` between `token` and `end`, or else `end`. */
static Token token_after(Token token, Token end, const char *word) {
  while (token.start < end.start && !token_is(token, word)) token = token_next(token);
  return token.start < end.start ? token_next(token) : end;
}

static const char *copy_token(Call *call, Token token) {
  return call_copy(call, token.start, (size_t)token.length);
}

/* Lists the statements of the upgrade steps that are harmless to repeat: all but ADD COLUMN. */
static void describe_repeatable_steps(Call *call, Fields *script, const char *steps) {
  for (Token start = token_first(steps), end; start.length > 0; start = token_next(end)) {
    end = token_next_semicolon(start);
    if (token_is(start, "ALTER")) continue;
    field_text(call, fields_add(call, script, FIELD(repeatable_steps)), FIELD(definition),
               call_copy(call, start.start, (size_t)(end.start - start.start)));
  }
}

/* If the upgrade steps add columns to the table, lists it as one to copy, with those columns. */
static void describe_added_columns(Call *call, Fields *script, const char *steps,
                                   const Object *table) {
  Fields *carried = NULL;
  for (Token start = token_first(steps), end; start.length > 0; start = token_next(end)) {
    end = token_next_semicolon(start);
    if (!token_is(start, "ALTER") || !token_names(token_after(start, end, "."), table->name))
      continue;
    if (!carried) carried = add_object(call, script, FIELD(carried), table);
    Fields *column = fields_add(call, carried, FIELD(added_columns));
    Token initial = token_after(start, end, "DEFAULT");
    field_text(call, column, FIELD(name), copy_token(call, token_after(start, end, "COLUMN")));
    field_text(call, column, FIELD(initial),
               initial.start < end.start ? copy_token(call, initial) : "NULL");
  }
}

/* A file of an earlier format has all the usual pieces, so only a script that has them upgrades. */
void script_describe_schema(Call *call, Fields *script, Pieces pieces) {
  bool upgrades = (pieces & parts_usual()) == parts_usual();
  field_flag(call, script, FIELD(upgrades), upgrades);
  field_int(call, script, FIELD(format), FORMAT);
  field_int(call, script, FIELD(revision), REVISION);
  for (size_t i = 0; i < pieces_all().count; i++) describe_piece(call, script, i, pieces, upgrades);
  if (!upgrades) return;
  const char *steps = upgrade_steps_text(call);
  describe_repeatable_steps(call, script, steps);
  for (const Object *object = parts_render_as(call, pieces, pieces); object;
       object = object->next) {
    if (is_a(object, "table")) describe_added_columns(call, script, steps, object);
  }
}
