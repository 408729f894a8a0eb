//! The server, as an operator and players meet it.
