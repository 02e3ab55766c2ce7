//! Talks to models, and stands between a sandbox and its provider.
