//! Reads and writes the studio folder: atomic saves, locks and TOML that keeps its comments.
