//! Saved data, on SQLite and on a real PostgreSQL.

/// Runs each of these functions of a [`support::Place`] as a test, on both databases.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {
        on_both!(sqlite: $($name)*);
        on_both!(postgres: $($name)*);
    };
    ($kind:ident: $($name:ident)*) => {
        mod $kind {
            $(#[test]
            fn $name() {
                super::$name(&crate::support::Place::$kind())
            })*
        }
    };
}

mod crashes;
mod format;
mod json;
mod limits;
mod opening;
mod outages;
mod records;
mod servers;
mod support;
