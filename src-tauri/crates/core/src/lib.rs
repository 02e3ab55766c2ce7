//! The studio: one typed method for each thing that an author can do.
