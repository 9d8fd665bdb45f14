"""What the watcher remembers. Only `rows`, `memory` and `peek` load without a database library."""
