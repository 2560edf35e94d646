/* A host that claims to be SQLite 3.36.0. It calls the entry point of the library that its argument
 * names, and prints the result code and the message. It offers only the routines that a refusal
 * needs, so a library that goes any further crashes. */
#define SQLITE_CORE /* the routines themselves, not an extension's macros for them */
#include <dlfcn.h>
#include <sqlite3ext.h>
#include <stdio.h>

typedef int EntryPoint(sqlite3 *db, char **error, const sqlite3_api_routines *api);

static int version_number(void) {
  return 3036000;
}

static const char *version(void) {
  return "3.36.0";
}

int main(int argc, char **argv) {
  static const sqlite3_api_routines api = {
      .libversion_number = version_number, .libversion = version, .mprintf = sqlite3_mprintf};
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  EntryPoint *init = library ? (EntryPoint *)dlsym(library, "sqlite3_behalf_init") : NULL;
  if (!init) {
    puts(argc == 2 ? dlerror() : "usage: old_host LIBRARY");
    return 1;
  }

  char *error = NULL;
  int rc = init(NULL, &error, &api);
  printf("%d %s\n", rc, error ? error : "");
  sqlite3_free(error);
  return 0;
}
