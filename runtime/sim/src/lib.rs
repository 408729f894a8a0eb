//! One tick of a match: the Luau sandbox, declared state, and the rapier world.
//!
//! [`State`] is the match as plain data. [`Sim`] steps it under a version's rules, and an
//! [`Observer`] shows it to a view or a bot. This crate knows no network, window or clock.

mod api;
mod bridge;
mod check;
mod input;
mod library;
mod observer;
mod physics;
pub mod route;
pub mod saved;
mod schema;
mod sim;
mod solid;
mod state;
mod value;
mod vm;
mod world;

pub use api::args::{Arg, Color, Given, arg, came, color_to_text};
pub use bridge::loose;
pub use check::{check, check_props, describe_props};
pub use glamx::{Quat, Vec3};
pub use input::{Input, Latch};
pub use kumpu_level::BodyKind;
pub use mlua;
pub use observer::{Observer, Request, Sight};
pub use schema::{Audience, Behaviour, Chat, Field, Kind, Record, Rpc, Say, Schema, Type, Viewer};
pub use sim::{Call, Checkpoint, PREDICTED_IDS, Sim, TickInput};
pub use solid::{BodyOptions, Primitive, Solid, default_body};
pub use state::{
    Entities, Entity, Hit, Motion, Player, Script, Shared, Source, State, Traits, Who,
    rotation_from_lua, rotation_to_lua,
};
pub use value::{EntityId, PlayerId, Tick, Value};
pub use vm::{
    Module, OpenModule, Options, Output, Vm, caller, debug_info, fail, place, restart_clock,
};
pub use world::Event;

/// What a script may use. Each is far above what a real game needs.
pub mod limits {
    /// Entities in a match.
    pub const ENTITIES: usize = 65_536;
    /// Colliders of all bodies, and joints between them.
    pub const COLLIDERS: usize = 131_072;
    pub const JOINTS: usize = 65_536;
    pub const JOINTS_OF_BODY: usize = 64;
    /// Pairs of colliders whose boxes are within 0.1 m. One that cannot touch counts a sixteenth,
    /// and each triangle of a mesh counts as a collider.
    pub const PAIRS: usize = 131_072;
    /// The bytes of a text times those of the pattern that is sought in it.
    pub const SEARCH: usize = 1 << 27;
    /// Events from one tick.
    pub const EVENTS: usize = 4_096;
    /// Bytes in the arguments of all events from one tick.
    pub const EVENT_BYTES: usize = 1024 * 1024;
    /// Timers that wait.
    pub const TIMERS: usize = 65_536;
    /// Asks of saved data that wait for their reply.
    pub const ASKS: usize = 8_192;
    /// Bytes in the timers that wait, and again in the asks.
    pub const WAITING_BYTES: usize = 16 * 1024 * 1024;
    /// Bytes in the key of a saved value, and in the value as JSON.
    pub const SAVED_KEY: usize = kumpu_saved::MAX_KEY_BYTES;
    pub const SAVED_VALUE: usize = kumpu_saved::MAX_VALUE_BYTES;
    /// Rows of a leaderboard.
    pub const TOP: u32 = kumpu_saved::MAX_TOP;
    /// Characters in a line of chat.
    pub const CHAT: usize = 200;
    /// Bytes in the arguments of an event, RPC or timer, and in one string of the state.
    pub const MESSAGE: usize = 64 * 1024;
    /// Bytes in one declared field, counting 8 for each value in it.
    pub const FIELD: usize = 4 * 1024 * 1024;
    /// Bytes in all fields of the match, its players and its entities, counted the same way.
    pub const STATE: usize = 32 * 1024 * 1024;
    /// Bytes in one tick's input, so that it fits a datagram.
    pub const INPUT: usize = 768;
    /// Tables within tables.
    pub const DEPTH: usize = 16;
    /// Bytes in a name, tag, label or path.
    pub const NAME: usize = 256;
    /// Bytes that one VM may hold.
    pub const MEMORY: usize = 128 * 1024 * 1024;
    /// The size of any part of a position, velocity or impulse.
    pub const EXTENT: f32 = 1.0e6;
}
