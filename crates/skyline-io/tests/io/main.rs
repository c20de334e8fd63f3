//! What the program's own tests cannot reach.

mod live;
mod structs;
