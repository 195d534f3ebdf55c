//! Whether a server is the one that the job means.

use std::{env, fs, io, path::PathBuf};

use bulk_core::{Error, Result, config::FromText};
use glob::Pattern;
use hmac::{Hmac, KeyInit, Mac};
use russh::keys::{
    Algorithm, HashAlg, PublicKey,
    ssh_key::{
        Fingerprint,
        known_hosts::{HostPatterns, KnownHosts, Marker},
    },
};
use sha1::Sha1;

use crate::options::{Account, ServerOptions};

/// An entry of the option `host_key`.
#[derive(Clone)]
pub(crate) enum HostKey {
    Whole(Box<PublicKey>),
    Fingerprint(Fingerprint),
}

impl FromText for HostKey {
    const EXPECTED: &'static str = "a public key such as `ssh-ed25519 AAAA...`, or `SHA256:...`";

    fn from_text(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let whole = |text: &str| text.parse().ok().map(|key| Self::Whole(Box::new(key)));
        // `ssh-keyscan` prints the host first.
        let key = whole(text).or_else(|| whole(text.split_once(' ')?.1));
        key.or_else(|| text.trim_end_matches('=').parse().ok().map(Self::Fingerprint))
            .ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

/// The keys that one server may have.
#[derive(Clone)]
pub(crate) struct Trust {
    /// The server, as `known_hosts` spells it.
    name: String,
    keys: Vec<HostKey>,
    revoked: Vec<PublicKey>,
    /// Where the keys are from, for messages.
    source: String,
}

impl Trust {
    pub(crate) fn of(account: &Account, options: &ServerOptions) -> Result<Self> {
        let host = account.host.to_lowercase();
        let name = if account.port == 22 { host } else { format!("[{host}]:{}", account.port) };
        let keys = options.host_key.as_ref().map_or(Vec::new(), |keys| keys.to_vec());
        let mut sources = Vec::from_iter(options.host_key.as_ref().map(|_| "`host_key`".into()));
        let files = match (&options.known_hosts, &options.host_key) {
            (Some(file), _) => vec![file.clone()],
            (None, Some(_)) => Vec::new(),
            (None, None) => usual_files(),
        };
        sources.extend(files.iter().map(|file| file.display().to_string()));
        let mut trust = Self { name, keys, revoked: Vec::new(), source: sources.join(" or ") };
        for file in files {
            match fs::read(&file) {
                Ok(bytes) => trust.add_known(&String::from_utf8_lossy(&bytes)),
                Err(why)
                    if why.kind() == io::ErrorKind::NotFound && options.known_hosts.is_none() => {}
                Err(why) => return Err(Error::io(format_args!("cannot read {file:?}"), why)),
            }
        }
        Ok(trust)
    }

    /// As in OpenSSH, a line that cannot be read is passed over.
    fn add_known(&mut self, known_hosts: &str) {
        let entries = KnownHosts::new(known_hosts).flatten();
        for entry in entries.filter(|entry| matches(entry.host_patterns(), &self.name)) {
            match entry.marker() {
                None => self.keys.push(HostKey::Whole(Box::new(entry.into()))),
                Some(Marker::Revoked) => self.revoked.push(entry.into()),
                Some(Marker::CertAuthority) => {}
            }
        }
    }

    /// Whether a trusted key is known to be of this kind, which the server is then asked for first.
    pub(crate) fn prefers(&self, algorithm: &Algorithm) -> bool {
        self.keys.iter().any(|it| matches!(it, HostKey::Whole(key) if is_of(key, algorithm)))
    }

    /// A fingerprint does not tell which of the server's keys it is of.
    pub(crate) fn has_fingerprints(&self) -> bool {
        self.keys.iter().any(|key| matches!(key, HostKey::Fingerprint(_)))
    }

    pub(crate) fn accepts(&self, key: &PublicKey) -> bool {
        let is_it = |trusted: &HostKey| match trusted {
            HostKey::Whole(trusted) => trusted.key_data() == key.key_data(),
            HostKey::Fingerprint(trusted) => *trusted == key.fingerprint(trusted.algorithm()),
        };
        self.keys.iter().any(is_it) && self.revoked.iter().all(|it| it.key_data() != key.key_data())
    }

    pub(crate) fn refusal(&self, key: &PublicKey) -> Error {
        let (Self { name, source, .. }, print) = (self, key.fingerprint(HashAlg::Sha256));
        Error::config(match self.keys.is_empty() {
            true => format!(
                "{name} is not in {source}; once its owner confirms that its key is {print}, set \
                 `host_key` to that, or log in once with `sftp`"
            ),
            false => format!(
                "the key of {name} is {print}, which {source} does not allow; it may be an \
                 impostor, so change that only once the server's owner confirms the new key"
            ),
        })
    }
}

/// Whether `key` can sign by `algorithm`.
pub(crate) fn is_of(key: &PublicKey, algorithm: &Algorithm) -> bool {
    key.algorithm() == *algorithm || key.algorithm().is_rsa() && algorithm.clone().is_rsa()
}

fn usual_files() -> Vec<PathBuf> {
    let own = env::home_dir().map(|home| home.join(".ssh/known_hosts"));
    own.into_iter().chain(["/etc/ssh/ssh_known_hosts".into()]).collect()
}

fn matches(hosts: &HostPatterns, name: &str) -> bool {
    let fits = |pattern: &str| {
        let pattern = pattern.to_lowercase().replace('[', "[[]");
        Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(name))
    };
    match hosts {
        HostPatterns::HashedName { salt, hash } => Hmac::<Sha1>::new_from_slice(salt)
            .is_ok_and(|mac| mac.chain_update(name).verify_slice(hash).is_ok()),
        HostPatterns::Patterns(patterns) => {
            patterns.iter().any(|it| fits(it))
                && !patterns.iter().any(|it| it.strip_prefix('!').is_some_and(fits))
        }
    }
}
