//! Decides rubric criteria with quoted evidence, and measures its own agreement.
