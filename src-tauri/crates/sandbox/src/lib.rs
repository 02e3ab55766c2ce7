//! Runs a command under limits, in bubblewrap or in a container.
