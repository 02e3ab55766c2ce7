//! Repositories, folders and archives as content-addressed trees, and the diffs between them.
