//! Opens encodings, escapes and containers so that the text inside can be read and rewritten.
