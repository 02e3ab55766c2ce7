//! Finds what is wrong with a task without asking a model.
