//! Holds the source to what the manual says of it.

mod imports;
mod rules;
