//! SFTP input and output for bulk.
//!
//! [`SftpInput`] and [`SftpOutput`] each keep one connection to their server, which all tasks share
//! and which is made again when it is lost. The input leaves the choice of files to the cursor that
//! all stores share. The output stages and publishes by rename, as local files do.

mod connection;
mod download;
mod earlier;
mod files;
mod host_key;
mod input;
mod location;
mod login;
mod options;
mod output;
mod search;
mod server;
mod staging;
mod tunnel;
mod upload;

pub use input::SftpInput;
pub use output::SftpOutput;
