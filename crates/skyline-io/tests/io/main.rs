//! Tests of `skyline-io` for behaviour that the `skyline` program's own tests cannot reach.

mod live;
mod structs;
mod values;
