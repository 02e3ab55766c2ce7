//! Schedules, journals and resumes runs, and derives the verdict.
