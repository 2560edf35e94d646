/** A connection that can load extensions, such as a better-sqlite3 `Database`. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** The absolute path of the library. Throws if the package has none for this machine. */
export function getLoadablePath(): string;

/** Loads the extension into one connection. It does not touch the file, and is safe to repeat. */
export function load(db: Database): void;
