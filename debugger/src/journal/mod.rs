//! A record of every change to a field.
