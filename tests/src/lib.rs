//! What the black-box tests share.
//!
//! A [`Sandbox`] is a folder to run the binary in, alone or under the interposer, which traces its
//! calls and strikes one with a [`Fault`]. A [`Scenario`] is a job that loads known rows into a
//! [`Destination`], and knows what bulk promises of it. The suites in [`crash`] break a scenario
//! at every point, so an output plugin joins them by implementing that one trait. A
//! [`Server`] is a throwaway database.

pub mod crash;
mod files;
mod http_proxy;
mod interposed;
mod power;
mod protocol;
mod sandbox;
mod scenario;
mod server;

pub use files::Files;
pub use http_proxy::{Fate, HttpProxy};
pub use interposed::{Interposed, Trace};
pub use protocol::{Call, Effect, Fault, Kind};
pub use sandbox::{Outcome, Process, Sandbox, checkout, wait_for};
pub use scenario::{Destination, Night, Scenario};
pub use server::{Answer, Asked, Listener, Sshd, Web};
pub use server::{Client, Engine, Held, Lease, PASSWORD, Proxy, Server, Table, install};

/// The Rust in the manual, as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
#[doc = include_str!("../../docs/plugins.md")]
mod manual {}
