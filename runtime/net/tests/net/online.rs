//! Players behind home routers, and a relay.

mod fake_relay;
mod internet;
mod limits;
mod paths;
mod router;
mod trust;
