//! Suites, coverage and leaderboards.
