/* A rule on one of the app's tables, and what the kinds of rule share in planning one. */
#ifndef BEHALF_RULES_RULE_H
#define BEHALF_RULES_RULE_H

#include "capture/registry.h"

typedef struct Columns {
  const Column **items;
  int count;
} Columns;

/* A row of behalf_rule_columns. */
typedef struct Role {
  const Column *column;
  const char *name;
  struct Role *next;
} Role;

typedef enum MentionForm {
  MENTION_NAME,
  MENTION_LIST,
  MENTION_VALUES, /* as rule_read_values() takes it */
} MentionForm;

/* An option that names columns, and so must be reworded when one is renamed. */
typedef struct Mention {
  const char *key;
  MentionForm form;
  const char *usual; /* a list of the columns that it may stand for without naming one, or NULL */
} Mention;

typedef struct Rule Rule;

/* A kind of rule is a file that defines one of these, and a line in kinds.h. */
typedef struct RuleKind {
  const char *name;
  Function function;    /* behalf_<name>(table [, columns [, argument]] [, options]), run by
                           rule_function() */
  const char *argument; /* what an error calls that argument, if the function has it */
  Sql triggers;
  /* Gives the key of each row that breaks the rule, and how it does. It may be NULL, or render as
   * nothing. */
  Sql violations;
  Sql follow_table_rename; /* optional: rewords the rules whose options name the table ?1, now ?2 */
  Sql mend_rows;           /* optional: runs in upkeep, once the table's triggers are in place */
  bool tracks;             /* the rule needs the table's history */
  bool one_per_table;
  bool removed_last;       /* rules on other tables can depend on it */
  bool argument_is_list;   /* of columns */
  const Mention *mentions; /* up to the first that has no key; may be NULL */
  /* Checks the declaration against the table, and fills the rule's `fields` and the members after
   * that. */
  void (*plan)(Call *call, Rule *rule);

  /* Each of these may be NULL. */
  void (*before_declaring)(Call *call, const Rule *rule);
  void (*before_removing)(Call *call, const Rule *rule, const char *table);
  void (*explain_duplicates)(Call *call, const Rule *rule); /* its UNIQUE index could not be made */
} RuleKind;

struct Rule {
  sqlite3_int64 id; /* 0 until it is stored */
  const RuleKind *kind;
  const char *columns, *argument, *options; /* as they were declared */
  const char *subject;                      /* the columns, spelt as the table has them */
  Rule *next;

  Tracking *tracking;
  Fields *fields;
  Role *roles;
  sqlite3_int64 depends_on; /* the id of another rule, or 0 */
  bool fires_first;         /* before the table's other rules */
};

/* Plans the rule for the table's present shape. */
PRIVATE void rule_plan(Call *call, Rule *rule, Tracking *tracking);

/* The named columns. One that is unknown, generated or repeated is an error about `what`. */
PRIVATE Columns rule_columns(Call *call, const Rule *rule, Names names, const char *what);

/* The same for one name. Returns NULL on failure. */
PRIVATE const Column *rule_column(Call *call, const Rule *rule, const char *name, const char *what);

/* The column that an option names. If it is left out, the first of the usual names that the table
 * has; NULL if there is none. */
PRIVATE const Column *rule_choose_column(Call *call, const Rule *rule, const Option *option,
                                         const char *usual);

/* The columns that the rule was declared on; at least one. Sets its subject. */
PRIVATE Columns rule_subject(Call *call, Rule *rule);

/* Fails if those are too many to identify a row. */
PRIVATE void rule_limit_id(Call *call, Columns columns);

/* A list of columns as a subject spells it. They need not exist. */
PRIVATE const char *rule_subject_of(Call *call, const char *columns);

/* An empty list with room for every column of the table. */
PRIVATE Columns columns_new(Call *call, const Rule *rule);

/* Appends a column, unless the list has it. */
PRIVATE void columns_add(Columns *columns, const Column *column);
PRIVATE bool columns_have(Columns columns, const Column *column);

/* Their names, with commas between. */
PRIVATE const char *columns_text(Call *call, Columns columns);

/* Appends a column to a list of the rule's fields, and returns the new item. */
PRIVATE Fields *rule_add(Call *call, Rule *rule, Field list, const Column *column);

/* Appends them all, each with its `ordinal` from 1. */
PRIVATE void rule_add_all(Call *call, Rule *rule, Field list, Columns columns);

/* Sets the flag `guards_rowid` if one of the columns is the rowid, which has other names too. */
PRIVATE void rule_note_rowid(Call *call, Rule *rule, Columns columns);

/* Gives a column a role. If `noted` is set its values pass through our tables, so it can be neither
 * masked nor excluded. */
PRIVATE void rule_give_role(Call *call, Rule *rule, const Column *column, const char *role,
                            bool noted);

/* The column that has that role, or NULL. */
PRIVATE const Column *rule_column_in_role(const Rule *rule, const char *role);

/* Makes the rule bring an index on those columns, unless the table has one. */
PRIVATE void rule_want_index(Call *call, Rule *rule, Columns columns, bool unique);

/* Reads an option that gives a column and its values. Sets `field` to the values as SQL, and
 * returns the column, which is `fallback` if the option has only values; NULL if the option is
 * absent. */
PRIVATE const Column *rule_read_values(Call *call, Rule *rule, const Option *option,
                                       const char *fallback, Field field);

#endif
