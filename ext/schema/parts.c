#include "schema/parts.h"

enum { FIRST_PIECE = 1 };

static bool includes(Pieces pieces, size_t index) {
  return pieces >> index & 1;
}

static Pieces pieces_of_kind(PieceKind kind) {
  PieceList all = pieces_all();
  Pieces pieces = 0;
  for (size_t i = 0; i < all.count; i++) pieces |= (Pieces)(all.first[i].kind == kind) << i;
  return pieces;
}

static Names names_of_pieces(Call *call, Pieces pieces) {
  PieceList all = pieces_all();
  Names names = {0};
  for (size_t i = 0; i < all.count; i++) {
    if (includes(pieces, i)) names_add(call, &names, (const char *)all.first[i].name);
  }
  return names;
}

/* A piece needs only earlier ones, so one pass from the last finds them all. */
Pieces parts_with_needs(Pieces pieces) {
  PieceList all = pieces_all();
  for (size_t i = all.count; i-- > 0;) {
    const SchemaPiece *piece = &all.first[i];
    for (size_t n = 0; includes(pieces, i) && n < COUNT(piece->needs) && piece->needs[n]; n++) {
      pieces |= pieces_only(piece->needs[n]);
    }
  }
  return pieces | FIRST_PIECE;
}

Pieces parts_usual(void) {
  return pieces_of_kind(PIECE_PART) | pieces_of_kind(PIECE_STANDARD);
}

Pieces parts_named(Call *call, Names names) {
  Pieces parts = pieces_of_kind(PIECE_PART), named = FIRST_PIECE;
  for (const Name *name = names.first; name; name = name->next) {
    Pieces part = pieces_named(text_of(name->text)) & parts;
    if (!part) {
      call_error(call, "part \"%!.80s\" is unknown; give %s", name->text,
                 names_either(call, names_of_pieces(call, parts)));
    }
    named |= part;
  }
  return named == parts ? parts_usual() : named;
}

/* Every call reads this list, so it takes one pass, which needs the names in the order of
 * ext/pieces.c. parts_store() writes them so. */
Pieces parts_listed(const char *list) {
  PieceList all = pieces_all();
  Pieces pieces = 0;
  for (size_t i = 0; list && i < all.count; i++) {
    const char *name = (const char *)all.first[i].name;
    size_t length = strlen(name);
    if (strncmp(list, name, length) != 0 || (list[length] && list[length] != ',')) continue;
    pieces |= 1U << i;
    list += length + strspn(list + length, ", ");
  }
  return pieces & FIRST_PIECE ? pieces : 0;
}

Object *parts_render_as(Call *call, Pieces chosen, Pieces assumed) {
  PieceList all = pieces_all();
  Object *objects = NULL, **link = &objects;
  Pieces outer = call->assumed_pieces;
  call->assumed_pieces = assumed;
  for (size_t i = 0; i < all.count; i++) {
    const SchemaPiece *piece = &all.first[i];
    if (!includes(chosen, i)) continue;
    *link = objects_render(call, piece->objects, piece->describe ? piece->describe(call) : NULL);
    while (*link) link = &(*link)->next;
  }
  call->assumed_pieces = outer;
  return objects;
}

Pieces parts_evident(Call *call, Pieces known) {
  known |= FIRST_PIECE;
  for (size_t i = 0; i < pieces_all().count; i++) {
    if (includes(known, i)) continue;
    Cleanup *mark = call->cleanups;
    Object *first = parts_render_as(call, 1U << i, known | 1U << i);
    if (first) first->next = NULL;
    if (objects_are_stored(call, first)) known |= 1U << i;
    call_unwind(call, mark);
  }
  return parts_with_needs(known);
}

Object *parts_objects(Call *call, Pieces pieces) {
  return objects_compare(call, parts_render_as(call, pieces, pieces));
}

Object *parts_render(Call *call) {
  Pieces pieces = pieces_present(call);
  return parts_render_as(call, pieces, pieces);
}

Object *schema_objects(Call *call) {
  return objects_compare(call, parts_render(call));
}

/* Reads the template, because rendering it would cost more than all the rest of a repeated
 * behalf_track('*'). So a table or a view must be created at the start of a line, under a name that
 * has no tag, and the templates that lead there must each start a line. */
static void add_tables_of(Call *call, Names *names, const Template *template) {
  static const char *const starts[] = {"CREATE TABLE {{schema}}.", "CREATE VIEW {{schema}}."};
  for (const char *line = template ? template->text : NULL; line; line = strchr(line, '\n')) {
    line += *line == '\n';
    if (strncmp(line, "{{", 2) == 0) {
      add_tables_of(call, names, template_named((Text){line + 2, strcspn(line + 2, "}")}));
    }
    for (size_t i = 0; *line == 'C' && i < COUNT(starts); i++) {
      if (strncmp(line, starts[i], strlen(starts[i])) != 0) continue;
      const char *name = line + strlen(starts[i]);
      names_add(call, names, call_copy(call, name, strcspn(name, " (\n")));
    }
  }
}

Names parts_tables(Call *call) {
  PieceList all = pieces_all();
  Pieces pieces = pieces_present(call);
  Names names = {0};
  for (size_t i = 0; i < all.count; i++) {
    if (!includes(pieces, i)) continue;
    add_tables_of(call, &names, template_named(text_of(sql_name(all.first[i].objects))));
  }
  return names;
}

void parts_store(Call *call, Pieces pieces) {
  query_run(call, SQL(write_meta), "tt", "parts",
            names_join(call, names_of_pieces(call, pieces), "%s"));
  pieces_remember(call, pieces);
}

void parts_reset_rows(Call *call, Pieces pieces) {
  PieceList all = pieces_all();
  for (size_t i = 0; i < all.count; i++) {
    if (includes(pieces, i) && all.first[i].rows) {
      query_script(call, template_render(call, all.first[i].rows, NULL));
    }
  }
}

/* What was lost or altered before stays so, for behalf_check to report. */
void parts_add(Call *call, Pieces had, Pieces wanted) {
  Pieces pieces = parts_with_needs(had | wanted);
  Cleanup *mark = call->cleanups;
  const Object *before = had ? parts_objects(call, had) : NULL;
  for (const Object *object = parts_render_as(call, pieces, pieces); object;
       object = object->next) {
    const Object *former = objects_find(before, object->name);
    if (former && !object_is_damaged(former) && strcmp(former->sql, object->sql) != 0) {
      object_replace(call, object);
    } else if (!former && strcmp(object->name, "behalf_meta") != 0) {
      object_create(call, object);
    }
  }
  parts_store(call, pieces);
  parts_reset_rows(call, pieces & ~had);
  call_unwind(call, mark);
}
