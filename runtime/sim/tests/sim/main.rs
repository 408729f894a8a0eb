//! What rules, views and bots can rely on.

mod locals;
mod route;
