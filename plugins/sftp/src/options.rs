//! The options that reach a server.

use std::path::PathBuf;

use bulk_core::{
    Error, PluginTask, Result,
    config::{Secret, Spanned},
};
use bulk_plugin_storage::{KeyFile, OneOrMany};

use crate::{host_key::HostKey, location::Location};

#[derive(PluginTask)]
pub(crate) struct ServerOptions {
    /// The server's name or address. Required unless `path` is a URL.
    host: Option<Spanned<String>>,
    /// Its port, 22 by default.
    port: Option<u16>,
    /// Who logs in. Required unless `path` is a URL that says.
    user: Option<String>,
    /// The user's password.
    password: Option<Secret>,
    /// A private key in OpenSSH, PEM or PuTTY form: its path, `{content: TEXT}` or `{base64: DATA}`.
    /// By default `id_ed25519`, `id_ecdsa` and `id_rsa` in `~/.ssh` are tried.
    #[task(operational)]
    pub secret_key_file: Option<KeyFile>,
    /// What the private key is encrypted with.
    pub secret_key_passphrase: Option<Secret>,
    /// The server's public key (`ssh-ed25519 AAAA...`) or its fingerprint (`SHA256:...`), or a list
    /// of them. By default the key must be in `known_hosts`.
    #[task(operational)]
    pub host_key: Option<OneOrMany<HostKey>>,
    /// The file of known servers. By default `~/.ssh/known_hosts` and `/etc/ssh/ssh_known_hosts`.
    #[task(operational)]
    pub known_hosts: Option<PathBuf>,
    /// Whether `/` is the login folder rather than the server's root. By default it is, unless
    /// `path` is a URL. `/~/` always is.
    user_directory_is_root: Option<bool>,
    /// How many seconds to wait for the server to connect or to reply. 0 is no limit.
    #[task(default = 600, operational)]
    timeout: u32,
    /// How often a connection, a listing or a read is tried again.
    #[task(default = 5, operational)]
    pub max_connection_retry: u32,
    /// A proxy to connect through.
    #[task(operational)]
    pub proxy: Option<Proxy>,
}

#[derive(PluginTask)]
pub(crate) struct Proxy {
    /// How the proxy is spoken to.
    #[task(rename = "type")]
    pub kind: ProxyKind,
    /// Its name or address.
    pub host: String,
    /// Its port.
    #[task(default = 22)]
    pub port: u16,
    /// Who logs in to it.
    pub user: Option<String>,
    /// That user's password.
    pub password: Option<Secret>,
    /// For `stream`, what to run on the proxy, with `%s` for the server and `%d` for its port, as
    /// in `nc %s %d`. By default SSH's own forwarding is used.
    pub command: Option<Secret>,
}

#[derive(Clone, Copy, PluginTask)]
pub(crate) enum ProxyKind {
    /// HTTP `CONNECT`.
    Http,
    /// SOCKS 5.
    Socks,
    /// SSH, to a jump host.
    Stream,
}

/// Who logs in where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Account {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: Option<Secret>,
}

impl ServerOptions {
    /// The account that these options and the job's `path` give together.
    pub(crate) fn account(&self, path: Option<&Location>) -> Result<Account> {
        let url = path.and_then(|path| path.authority.clone()).unwrap_or_default();
        if let Some(host) = self.host.as_ref().filter(|it| it.contains(char::is_whitespace)) {
            return Err(host.error("a host has no spaces"));
        }
        let required = |name| Error::config(format_args!("the option `{name}` is required"));
        Ok(Account {
            host: either("host", self.host.as_deref(), url.host)?
                .ok_or_else(|| required("host"))?,
            port: either("port", self.port.as_ref(), url.port)?.unwrap_or(22),
            user: either("user", self.user.as_ref(), url.user)?
                .ok_or_else(|| required("user").note("A URL says it as sftp://USER@HOST/PATH."))?,
            password: either("password", self.password.as_ref(), url.password)?,
        })
    }

    pub(crate) fn starts_at_home(&self, path: Option<&Location>) -> bool {
        self.user_directory_is_root.unwrap_or(path.is_none_or(|path| path.authority.is_none()))
    }

    pub(crate) fn timeout_seconds(&self) -> u64 {
        if self.timeout == 0 { u32::MAX } else { self.timeout }.into()
    }
}

fn either<T: Clone + PartialEq>(name: &str, set: Option<&T>, url: Option<T>) -> Result<Option<T>> {
    match (set, url) {
        (Some(set), Some(url)) if *set != url => Err(Error::config(format_args!(
            "`{name}` differs from the one in `path`; remove one of them"
        ))),
        (set, url) => Ok(url.or(set.cloned())),
    }
}
