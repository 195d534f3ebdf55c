//! Making an SSH connection: checking the server's key, and logging in.

use std::{env, fs, sync::Arc, time::Duration};

use bulk_core::{Error, Result, config::Secret};
use russh::{
    MethodKind, Preferred, cipher,
    client::{self, AuthResult, Config, GexParams, KeyboardInteractiveAuthResponse as Challenge},
    kex,
    keys::{self, Algorithm, PrivateKey, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate},
    mac,
};

use crate::{
    host_key::{Trust, is_of},
    options::{Account, Proxy, ServerOptions},
    tunnel,
};

/// An SSH connection.
pub(crate) type Ssh = client::Handle<Verifier>;

/// Ends the handshake unless the server's key is trusted, before anything secret is sent.
pub(crate) struct Verifier(Trust);

/// Why a handshake failed.
#[derive(Debug)]
pub(crate) enum Unconnected {
    Untrusted(Box<PublicKey>),
    Ssh(russh::Error),
}

impl From<russh::Error> for Unconnected {
    fn from(error: russh::Error) -> Self {
        Self::Ssh(error)
    }
}

impl client::Handler for Verifier {
    type Error = Unconnected;

    async fn check_server_key(
        &mut self,
        key: &PublicKeyOrCertificate,
    ) -> Result<bool, Unconnected> {
        let key = key.public_key();
        if self.0.accepts(&key) { Ok(true) } else { Err(Unconnected::Untrusted(Box::new(key))) }
    }
}

/// Connects to `account`, through `proxy` if there is one, and logs in.
pub(crate) async fn log_in(
    account: &Account,
    proxy: Option<&Proxy>,
    options: &ServerOptions,
) -> Result<Ssh> {
    let (keys, trust) = (private_keys(options)?, Trust::of(account, options)?);
    let mut algorithms = Preferred::DEFAULT.key.into_owned();
    algorithms.sort_by_key(|algorithm| !trust.prefers(algorithm));
    let mut refusal = None;
    let mut ssh = loop {
        let stream = tunnel::open(account, proxy, options).await?;
        let config = Arc::new(config(algorithms.clone()));
        match client::connect_stream(config, stream, Verifier(trust.clone())).await {
            Ok(ssh) => break ssh,
            Err(Unconnected::Untrusted(key)) => {
                let refusal = refusal.get_or_insert_with(|| trust.refusal(&key));
                algorithms.retain(|algorithm| !is_of(&key, algorithm));
                if algorithms.is_empty() || !trust.has_fingerprints() {
                    return Err(refusal.clone());
                }
            }
            Err(Unconnected::Ssh(why @ russh::Error::NoCommonAlgo { .. })) => {
                return Err(refusal.unwrap_or_else(|| Error::config(why).at(&account.host)));
            }
            Err(Unconnected::Ssh(why)) => return Err(account.unreachable(why)),
        }
    };
    match authenticate(&mut ssh, account, &keys).await.map_err(|why| account.unreachable(why))? {
        true => Ok(ssh),
        false => Err(Error::config(format_args!(
            "{} refused the login of {}; check `user`, and `password` or `secret_key_file`",
            account.host, account.user
        ))),
    }
}

impl Account {
    pub(crate) fn unreachable(&self, why: impl std::fmt::Display) -> Error {
        Error::temporary(format_args!("cannot connect to {}:{}: {why}", self.host, self.port))
    }
}

/// Ciphers that the processor speeds up come first, and what only old servers need comes last.
fn config(host_keys: Vec<Algorithm>) -> Config {
    let Preferred { kex, cipher, mac, .. } = Preferred::default();
    let old_kex = [
        kex::ECDH_SHA2_NISTP256,
        kex::ECDH_SHA2_NISTP384,
        kex::ECDH_SHA2_NISTP521,
        kex::DH_G16_SHA512,
        kex::DH_G14_SHA1,
    ];
    let fast = [cipher::AES_128_GCM, cipher::AES_256_GCM];
    let others = cipher.iter().filter(|name| !fast.contains(name));
    let mut config = Config::default();
    config.preferred.key = host_keys.into();
    config.preferred.kex = [&kex[..], &old_kex].concat().into();
    config.preferred.cipher = fast.iter().chain(others).copied().collect();
    config.preferred.mac = [&mac[..], &[mac::HMAC_SHA1]].concat().into();
    config.gex = GexParams::new(2048, 3072, 8192).unwrap_or_default();
    config.window_size = 32 << 20;
    config.keepalive_interval = Some(Duration::from_secs(30));
    // Only `timeout` decides when a silent server is given up.
    config.keepalive_max = 0;
    config
}

/// The job's key, or else those of the usual ones that can be used.
fn private_keys(options: &ServerOptions) -> Result<Vec<Arc<PrivateKey>>> {
    let passphrase = options.secret_key_passphrase.as_ref().map(Secret::expose);
    let decode = |text: &str| {
        let key = keys::decode_secret_key(text, passphrase.filter(|it| !it.is_empty()));
        // A passphrase for a key that has none does no harm.
        key.or_else(|why| keys::decode_secret_key(text, None).map_err(|_| why)).map(Arc::new)
    };
    if let Some(file) = &options.secret_key_file {
        let text = file.text().map_err(|error| error.at("`secret_key_file`"))?;
        let hint = "it must be a private key, with its `secret_key_passphrase` if it has one";
        let unusable = |why| Error::config(format!("cannot use `secret_key_file`: {why}; {hint}"));
        return Ok(vec![decode(text.expose()).map_err(unusable)?]);
    }
    let usual =
        |name| decode(&fs::read_to_string(env::home_dir()?.join(".ssh").join(name)).ok()?).ok();
    Ok(["id_ed25519", "id_ecdsa", "id_rsa"].into_iter().filter_map(usual).collect())
}

/// Offers the keys and then the password, since a server may ask for both, in either order.
async fn authenticate(
    ssh: &mut Ssh,
    account: &Account,
    keys: &[Arc<PrivateKey>],
) -> Result<bool, russh::Error> {
    let (user, mut keys) = (&account.user, keys.iter());
    let mut password = account.password.as_ref().map(Secret::expose);
    let mut typed = password;
    let mut outcome = ssh.authenticate_none(user).await?;
    while let AuthResult::Failure { remaining_methods: methods, .. } = outcome {
        outcome = if methods.is_empty() {
            // This is how a lost connection shows.
            return Err(russh::Error::HUP);
        } else if methods.contains(&MethodKind::PublicKey)
            && let Some(key) = keys.next()
        {
            let is_rsa = key.algorithm().is_rsa();
            let hash = if is_rsa { ssh.best_supported_rsa_hash().await?.flatten() } else { None };
            ssh.authenticate_publickey(user, PrivateKeyWithHashAlg::new(key.clone(), hash)).await?
        } else if let Some(it) = password.take_if(|_| methods.contains(&MethodKind::Password)) {
            ssh.authenticate_password(user, it).await?
        } else if let Some(it) =
            typed.take_if(|_| methods.contains(&MethodKind::KeyboardInteractive))
        {
            let Some(outcome) = type_password(ssh, user, it).await? else { return Ok(false) };
            outcome
        } else {
            return Ok(false);
        };
    }
    Ok(true)
}

/// Answers a server that asks for the password as a prompt. `None` if it asks for anything more.
async fn type_password(
    ssh: &mut Ssh,
    user: &str,
    password: &str,
) -> Result<Option<AuthResult>, russh::Error> {
    let mut password = Some(password);
    let mut challenge = ssh.authenticate_keyboard_interactive_start(user, None).await?;
    loop {
        let prompts = match challenge {
            Challenge::Success => return Ok(Some(AuthResult::Success)),
            Challenge::Failure { remaining_methods, partial_success } => {
                return Ok(Some(AuthResult::Failure { remaining_methods, partial_success }));
            }
            Challenge::InfoRequest { prompts, .. } => prompts,
        };
        let answers = prompts.iter().map(|it| password.take_if(|_| !it.echo).map(String::from));
        let Some(answers) = answers.collect() else { return Ok(None) };
        challenge = ssh.authenticate_keyboard_interactive_respond(answers).await?;
    }
}

#[cfg(test)]
mod tests;
