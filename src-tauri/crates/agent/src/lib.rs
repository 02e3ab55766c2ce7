//! Starts a harness and turns its output into one transcript form.
