//! What players and authors can rely on, on a seeded bad network.

mod codec;
mod events;
mod fixture;
mod input;
mod lobby;
mod prediction;
mod reload;
mod replication;
