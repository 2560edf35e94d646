/** A connection that can load extensions: a better-sqlite3 `Database`, or a `DatabaseSync`. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** The absolute path of the library. Throws if the package has none for this machine. */
export function getLoadablePath(): string;

/**
 * Loads the extension into one connection, whose statements then follow scopes. It does not touch
 * the file, and is safe to repeat. Open a `DatabaseSync` with `allowExtension: true`.
 */
export function load(db: Database): void;

export interface SessionOptions {
  turn?: string | null;
  /** The id of the model's tool call that makes the writes. */
  toolCall?: string | null;
  /** A label for where the writes came from, such as `web`. */
  origin?: string | null;
  /** Lets a save change a kept status. */
  intent?: "move" | null;
}

export interface ActingOptions extends SessionOptions {
  /** For whom the actor writes. By default it is the actor, and `null` means unknown. */
  cause?: string | null;
  session?: string | null;
}

/**
 * Calls `block` and returns its result. The block's writes are `actor`'s, after an `await` too, and
 * so are those of the tasks that it starts. An unregistered actor fails the block's statements.
 */
export function acting<T>(actor: string, block: () => T): T;
export function acting<T>(actor: string, options: ActingOptions, block: () => T): T;

/** The block's writes are those of the session's agent, for the session's cause. */
export function inSession<T>(session: string, block: () => T): T;
export function inSession<T>(session: string, options: SessionOptions, block: () => T): T;

/** The block's saves may change a kept status. They are credited as they would be outside it. */
export function moving<T>(block: () => T): T;

/** The block's writes are nobody's, and so are those of the tasks that it starts. */
export function unscoped<T>(block: () => T): T;
