/* The numbers of the log's layout. sql/schema/log.sql defines and explains them. */
#ifndef BEHALF_CAPTURE_LOG_H
#define BEHALF_CAPTURE_LOG_H

enum { OP_UPDATE = 0, OP_INSERT = 1, OP_BASELINE = 2 }; /* above 0: the whole row; below: gone */

enum {
  KEY_SLOT = 0,   /* stands for the entry's row_key */
  LOG_SLOTS = 16, /* numbered from 1 */
  EXCLUDED_PART = -1,
};

#endif
