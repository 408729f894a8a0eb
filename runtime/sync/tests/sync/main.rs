//! What players and authors can rely on, on a seeded bad network.

mod codec;
mod crowds;
mod events;
mod fixture;
mod input;
mod interest;
mod lobby;
mod prediction;
mod reload;
mod replay;
mod replication;
mod rewind;
mod soak;
