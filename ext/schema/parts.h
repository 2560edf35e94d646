/* Which of the pieces of base/pieces.h a database has, and adding to them.
 *
 * behalf_meta lists them under the key 'parts', so a piece whose objects are gone is damaged and
 * not merely absent. A file of format 1 has no list, and has the usual pieces. */
#ifndef BEHALF_SCHEMA_PARTS_H
#define BEHALF_SCHEMA_PARTS_H

#include "schema/objects.h"

/* What a file gets if it never names its parts. */
PRIVATE Pieces parts_usual(void);

/* The parts that a user names, and `history`. An unknown name is an error. */
PRIVATE Pieces parts_named(Call *call, Names names);

/* The pieces that the list in behalf_meta names; none if it is NULL or makes no sense. */
PRIVATE Pieces parts_listed(const char *list);

/* `known`, and each further piece whose first object is in the file. That finds what the list has
 * lost. */
PRIVATE Pieces parts_evident(Call *call, Pieces known);

/* Those pieces and all that they need. */
PRIVATE Pieces parts_with_needs(Pieces pieces);

/* The objects of the pieces `chosen`, as a database with the pieces `assumed` has them. */
PRIVATE Object *parts_render_as(Call *call, Pieces chosen, Pieces assumed);

/* The objects of those pieces, as a database with just those has them, and with their state. */
PRIVATE Object *parts_objects(Call *call, Pieces pieces);

/* All of our objects that the call's database should have. */
PRIVATE Object *parts_render(Call *call);

/* The same, with their state. */
PRIVATE Object *schema_objects(Call *call);

/* The names of just the tables and the views among those, which is much quicker to learn. */
PRIVATE Names parts_tables(Call *call);

/* The rest write. The call holds the write lock. */

/* Adds what the database lacks of `wanted` and of the pieces that those need. Objects that it has
 * already are made anew where their text depends on what arrives. */
PRIVATE void parts_add(Call *call, Pieces had, Pieces wanted);

/* Lists the pieces in behalf_meta. */
PRIVATE void parts_store(Call *call, Pieces pieces);

/* Gives the tables of those pieces the rows that they must have, and removes strays. */
PRIVATE void parts_reset_rows(Call *call, Pieces pieces);

#endif
