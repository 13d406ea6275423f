//! The daemon from outside: its start and end, its routes, and its deadlines.

mod deadlines;
mod environment;
mod front;
mod lifecycle;
mod pipelining;
mod transfers;
mod unsent;
