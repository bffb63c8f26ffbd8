//! What a [`Session`](crate::Session) does at each of the hook's events, up to handing the program to a front end.

mod events;
mod landing;
mod stopping;
