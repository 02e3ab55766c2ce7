//! Files with a structure of their own. Each is taken apart and put together again, never edited as text.

mod archive;
mod compressed;
mod gettext;
mod image;
mod pdf;
mod sqlite;
