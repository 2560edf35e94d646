/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature macro */
#define _XOPEN_SOURCE 700
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "import/input/input.h"

static FileInfo unreadable(Arena *arena, const char *path, int error) {
  return (FileInfo){arena_printf(arena, "%s", path), .error = error, .size = -1};
}

#ifndef _WIN32
#include <dirent.h>
#include <unistd.h>

FileInfo file_inspect(Arena *arena, const char *path, bool in_real_folder) {
  struct stat status;
  if (lstat(path, &status) != 0 || access(path, R_OK) != 0) return unreadable(arena, path, errno);
  char *real = NULL;
  if ((!in_real_folder || S_ISLNK(status.st_mode)) &&
      (stat(path, &status) != 0 || !(real = realpath(path, NULL))))
    return unreadable(arena, path, errno);
  FileInfo info = {.path = arena_copy(arena, text_of(real ? real : path)).start,
                   .kind = S_ISREG(status.st_mode)   ? FILE_REGULAR
                           : S_ISDIR(status.st_mode) ? FILE_FOLDER
                                                     : FILE_SPECIAL,
                   .size = status.st_size};
  free(real);
  sqlite3_uint64 modified = (sqlite3_uint64)status.st_mtime * 1000000000U;
#ifdef __linux__
  modified += (sqlite3_uint64)status.st_mtim.tv_nsec;
#endif
  info.modified_ns = (sqlite3_int64)modified;
  return info;
}

FILE *file_open(Arena *arena, const char *path) {
  (void)arena;
  return fopen(path, "rb");
}

int folder_list(Arena *arena, const char *path, void (*visit)(void *, const char *),
                void *context) {
  (void)arena;
  DIR *folder = opendir(path);
  if (!folder) return errno;
  for (const struct dirent *entry; (errno = 0, entry = readdir(folder));)
    visit(context, entry->d_name);
  int error = errno;
  closedir(folder);
  return error;
}

const char *home_folder(Arena *arena) {
  (void)arena;
  return getenv("HOME");
}

bool stderr_is_terminal(void) {
  return isatty(STDERR_FILENO);
}

#else
#include <io.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static const wchar_t *widen(Arena *arena, const char *text) {
  int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
  wchar_t *wide = arena_alloc(arena, (count + 1U) * sizeof *wide);
  if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
  return wide ? wide : L"";
}

static const char *narrow(Arena *arena, const wchar_t *wide) {
  int count = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = arena_alloc(arena, count + 1U);
  if (text) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, count, NULL, NULL);
  return text ? text : "";
}

static int last_errno(void) {
  return GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
}

FileInfo file_inspect(Arena *arena, const char *path, bool in_real_folder) {
  enum { LONGEST_PATH = 4096 };
  (void)in_real_folder;
  HANDLE handle =
      CreateFileW(widen(arena, path), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (handle == INVALID_HANDLE_VALUE) return unreadable(arena, path, last_errno());
  wchar_t real[LONGEST_PATH];
  BY_HANDLE_FILE_INFORMATION status;
  DWORD length = GetFinalPathNameByHandleW(handle, real, LONGEST_PATH, 0);
  bool known = length > 0 && length < LONGEST_PATH && GetFileInformationByHandle(handle, &status);
  CloseHandle(handle);
  if (!known) return unreadable(arena, path, EINVAL);

  /* \\?\C:\a is shown as C:\a, where that is short enough to open. */
  bool plain = length > 6 && length < MAX_PATH - 64 && real[5] == L':';
  sqlite3_uint64 ticks = (sqlite3_uint64)status.ftLastWriteTime.dwHighDateTime << 32 |
                         status.ftLastWriteTime.dwLowDateTime;
  return (FileInfo){
      .path = narrow(arena, plain ? real + 4 : real),
      .kind = status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
      .size = (sqlite3_int64)status.nFileSizeHigh << 32 | status.nFileSizeLow,
      .modified_ns = (sqlite3_int64)(ticks * 100)};
}

FILE *file_open(Arena *arena, const char *path) {
  return _wfopen(widen(arena, path), L"rb");
}

int folder_list(Arena *arena, const char *path, void (*visit)(void *, const char *),
                void *context) {
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(widen(arena, arena_printf(arena, "%s\\*", path)), &entry);
  if (search == INVALID_HANDLE_VALUE) return last_errno();
  do {
    visit(context, narrow(arena, entry.cFileName));
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return 0;
}

const char *home_folder(Arena *arena) {
  const wchar_t *home = _wgetenv(L"USERPROFILE");
  return home ? narrow(arena, home) : NULL;
}

bool stderr_is_terminal(void) {
  return _isatty(_fileno(stderr));
}
#endif
