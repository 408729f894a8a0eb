//! What players and authors can rely on, on a seeded bad network.

mod chat;
mod codec;
mod crowds;
mod door;
mod events;
mod fixture;
mod floods;
mod input;
mod interest;
mod lobby;
mod migration;
mod party;
mod prediction;
mod reconnect;
mod reload;
mod replay;
mod replication;
mod rewind;
mod saved;
mod soak;
mod splits;
