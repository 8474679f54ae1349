//! Teams: a real server, on SQLite and on PostgreSQL.

/// Makes each function that takes a `Database` a test on both.
#[macro_export]
macro_rules! on_both {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            use $crate::team::rig::Database;

            #[test]
            fn sqlite() {
                super::$name(Database::Sqlite);
            }

            #[test]
            fn postgres() {
                super::$name(Database::Postgres);
            }
        }
    )+};
}

mod admin;
mod bad_input;
mod events;
mod mcp;
mod remote;
mod rest;
pub mod rig;
mod scene;
mod serve;
mod sync;
mod teammates;
