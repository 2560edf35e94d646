#include "disk.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 32, MAX_NAME = 64, MAX_REGIONS = 8 };

typedef struct File {
  bool exists;
  int handles;
  char name[MAX_NAME]; /* empty for a temporary file */
  char *bytes;
  size_t size, capacity;
  void *regions[MAX_REGIONS]; /* its WAL index */
} File;

typedef struct Handle {
  sqlite3_file base;
  File *file;
} Handle;

static File files[MAX_FILES];
static bool (*io_fails)(void), (*disk_is_full)(void);

static File *file_of(sqlite3_file *handle) {
  return ((Handle *)handle)->file;
}

static File *find(const char *name) {
  for (File *file = files; file < files + MAX_FILES; file++) {
    if (name ? file->exists && strcmp(file->name, name) == 0 : !file->exists) return file;
  }
  return NULL;
}

static void discard(File *file) {
  free(file->bytes);
  *file = (File){0};
}

static void resize(File *file, size_t size) {
  if (size > file->capacity) {
    file->capacity = 2 * size;
    file->bytes = realloc(file->bytes, file->capacity);
    if (!file->bytes) die("the disk is out of memory");
  }
  if (size > file->size) memset(file->bytes + file->size, 0, size - file->size);
  file->size = size;
}

static int close_file(sqlite3_file *handle) {
  file_of(handle)->handles--;
  if (!*file_of(handle)->name) discard(file_of(handle));
  return SQLITE_OK;
}

static int read_bytes(sqlite3_file *handle, void *out, int count, sqlite3_int64 offset) {
  if (io_fails()) return SQLITE_IOERR_READ;
  const File *file = file_of(handle);
  size_t left = (size_t)offset < file->size ? file->size - (size_t)offset : 0;
  size_t given = left < (size_t)count ? left : (size_t)count;
  if (given > 0) memcpy(out, file->bytes + offset, given);
  memset((char *)out + given, 0, (size_t)count - given);
  return given < (size_t)count ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_bytes(sqlite3_file *handle, const void *bytes, int count, sqlite3_int64 offset) {
  if (io_fails()) return SQLITE_IOERR_WRITE;
  File *file = file_of(handle);
  size_t end = (size_t)offset + (size_t)count;
  if (end > file->size) {
    if (disk_is_full()) return SQLITE_FULL;
    resize(file, end);
  }
  memcpy(file->bytes + offset, bytes, (size_t)count);
  return SQLITE_OK;
}

static int truncate_file(sqlite3_file *handle, sqlite3_int64 size) {
  if (io_fails()) return SQLITE_IOERR_TRUNCATE;
  resize(file_of(handle), (size_t)size);
  return SQLITE_OK;
}

static int sync_file(sqlite3_file *handle, int flags) {
  (void)handle, (void)flags;
  return io_fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int file_size(sqlite3_file *handle, sqlite3_int64 *size) {
  *size = (sqlite3_int64)file_of(handle)->size;
  return io_fails() ? SQLITE_IOERR_FSTAT : SQLITE_OK;
}

/* Enough of a lock that a second connection, as it closes, leaves the WAL alone. */
static int lock(sqlite3_file *handle, int level) {
  if (level == SQLITE_LOCK_EXCLUSIVE && file_of(handle)->handles > 1) return SQLITE_BUSY;
  return io_fails() ? SQLITE_IOERR_LOCK : SQLITE_OK;
}

static int unlock(sqlite3_file *handle, int level) {
  (void)handle, (void)level;
  return SQLITE_OK;
}

static int is_reserved(sqlite3_file *handle, int *reserved) {
  (void)handle;
  *reserved = 0;
  return io_fails() ? SQLITE_IOERR_CHECKRESERVEDLOCK : SQLITE_OK;
}

static int control(sqlite3_file *handle, int op, void *argument) {
  (void)handle, (void)op, (void)argument;
  return SQLITE_NOTFOUND;
}

static int nothing_special(sqlite3_file *handle) {
  (void)handle;
  return 0;
}

static int map_region(sqlite3_file *handle, int region, int size, int extend, void volatile **out) {
  *out = NULL;
  if (io_fails()) return SQLITE_IOERR_SHMMAP;
  if (region >= MAX_REGIONS) die("the WAL is too long for the disk");
  void **memory = &file_of(handle)->regions[region];
  if (!*memory && extend) *memory = calloc(1, (size_t)size);
  *out = *memory;
  return SQLITE_OK;
}

static int lock_region(sqlite3_file *handle, int offset, int count, int flags) {
  (void)handle, (void)offset, (void)count, (void)flags;
  return SQLITE_OK;
}

static void barrier(sqlite3_file *handle) {
  (void)handle;
}

static int unmap_regions(sqlite3_file *handle, int deleting) {
  for (int i = 0; deleting && i < MAX_REGIONS; i++) {
    free(file_of(handle)->regions[i]);
    file_of(handle)->regions[i] = NULL;
  }
  return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *handle, int flags,
                     int *out_flags) {
  static const sqlite3_io_methods methods = {.iVersion = 2,
                                             .xClose = close_file,
                                             .xRead = read_bytes,
                                             .xWrite = write_bytes,
                                             .xTruncate = truncate_file,
                                             .xSync = sync_file,
                                             .xFileSize = file_size,
                                             .xLock = lock,
                                             .xUnlock = unlock,
                                             .xCheckReservedLock = is_reserved,
                                             .xFileControl = control,
                                             .xSectorSize = nothing_special,
                                             .xDeviceCharacteristics = nothing_special,
                                             .xShmMap = map_region,
                                             .xShmLock = lock_region,
                                             .xShmBarrier = barrier,
                                             .xShmUnmap = unmap_regions};
  (void)vfs;
  handle->pMethods = NULL;
  if (io_fails()) return SQLITE_IOERR;
  File *file = name ? find(name) : NULL;
  if (!file && (flags & SQLITE_OPEN_CREATE)) file = find(NULL);
  if (!file) return SQLITE_CANTOPEN;
  file->exists = true;
  file->handles++;
  sqlite3_snprintf(MAX_NAME, file->name, "%s", name);
  *(Handle *)handle = (Handle){{&methods}, file};
  if (out_flags) *out_flags = flags;
  return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int sync) {
  (void)vfs, (void)sync;
  if (io_fails()) return SQLITE_IOERR_DELETE;
  File *file = find(name);
  if (file) discard(file);
  return SQLITE_OK;
}

static int file_exists(sqlite3_vfs *vfs, const char *name, int flags, int *exists) {
  (void)vfs, (void)flags;
  const File *file = find(name);
  *exists = file && file->size > 0;
  return io_fails() ? SQLITE_IOERR_ACCESS : SQLITE_OK;
}

static int full_path(sqlite3_vfs *vfs, const char *name, int size, char *out) {
  (void)vfs;
  sqlite3_snprintf(size, out, "%s", name);
  return SQLITE_OK;
}

void disk_install(bool (*fails)(void), bool (*is_full)(void)) {
  static sqlite3_vfs vfs;
  io_fails = fails;
  disk_is_full = is_full;
  vfs = *sqlite3_vfs_find("unix"); /* for loading libraries */
  vfs.zName = "disk";
  vfs.szOsFile = sizeof(Handle);
  vfs.xOpen = open_file;
  vfs.xDelete = delete_file;
  vfs.xAccess = file_exists;
  vfs.xFullPathname = full_path;
  host_use(&vfs);
}

uint64_t disk_hash(void) {
  uint64_t hash = 0;
  for (const File *file = files; file < files + MAX_FILES; file++) {
    if (*file->name) hash += hash_bytes(0, file->bytes, file->size);
  }
  return hash;
}
