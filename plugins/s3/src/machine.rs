//! This machine, as the credential library sees it: variables, files, programs and the network.

use std::{collections::HashMap, env, fs, process::Command, time::Duration};

use bulk_core::{ErrorKind, Result};
use bulk_plugin_net::request_error;
use bytes::Bytes;
use reqsign_aws_v4::SharedConfig;
use reqsign_core::{
    CommandExecute, CommandOutput, Context, Error as Refusal, FileRead, HttpSend, Sleep, StaticEnv,
    crypto::CryptoProvider,
};
use reqwest::{Client, Proxy};
use ring::{digest, hmac};

type Answer<T> = reqsign_core::Result<T>;

/// Variables that Embulk reads, each with the one that means the same to the library.
const OLDER_NAMES: [(&str, &str); 3] = [
    ("AWS_ACCESS_KEY", "AWS_ACCESS_KEY_ID"),
    ("AWS_SECRET_KEY", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_CREDENTIAL_PROFILES_FILE", "AWS_SHARED_CREDENTIALS_FILE"),
];

/// The source of everything that a job does not say itself.
pub(crate) struct Machine {
    pub context: Context,
}

impl Machine {
    /// The machine, with `overrides` among its variables. `proxy` serves the token services, and
    /// not the metadata of an instance or a container, which is plain HTTP on a local address.
    pub fn new(overrides: Vec<(&str, String)>, proxy: Option<Proxy>) -> Result<Self> {
        let texts = env::vars_os()
            .filter_map(|(name, it)| name.into_string().ok().zip(it.into_string().ok()));
        let mut envs: HashMap<_, _> = texts.filter(|(_, value)| !value.is_empty()).collect();
        for (older, name) in OLDER_NAMES {
            if let Some(value) = envs.remove(older) {
                envs.entry(name.to_owned()).or_insert(value);
            }
        }
        envs.extend(overrides.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let client = || bulk_plugin_net::client().map(|it| it.timeout(Duration::from_secs(30)));
        // A machine that is no instance never answers.
        let local = client()?.no_proxy().connect_timeout(Duration::from_secs(2)).build();
        let remote = proxy.into_iter().fold(client()?, |client, proxy| client.proxy(proxy)).build();
        let context = Context::new()
            .with_env(StaticEnv { home_dir: env::home_dir(), envs })
            .with_http_send(Network {
                local: local.map_err(request_error)?,
                remote: remote.map_err(request_error)?,
            })
            .with_file_read(System)
            .with_command_execute(System)
            .with_sleep(System)
            .with_crypto(System);
        Ok(Self { context })
    }

    /// The endpoint and the region that the variables or the profile give.
    pub async fn defaults(&self) -> (Option<String>, Option<String>) {
        // A profile that cannot be read is reported by the methods that need it.
        let profile = SharedConfig::new().load(&self.context).await.ok();
        let first = |names: &[&str], key| {
            let variable = names.iter().find_map(|name| self.context.env_var(name));
            variable.or_else(|| Some(profile.as_ref()?.get(key)?.to_owned()))
        };
        (
            first(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"], "endpoint_url"),
            first(&["AWS_REGION", "AWS_DEFAULT_REGION"], "region"),
        )
    }
}

#[derive(Debug)]
struct Network {
    local: Client,
    remote: Client,
}

impl HttpSend for Network {
    async fn http_send(&self, request: http::Request<Bytes>) -> Answer<http::Response<Bytes>> {
        let client =
            if request.uri().scheme_str() == Some("http") { &self.local } else { &self.remote };
        let exchange = async {
            let response = client.execute(request.try_into()?).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let mut answer = http::Response::new(response.bytes().await?);
            (*answer.status_mut(), *answer.headers_mut()) = (status, headers);
            Ok(answer)
        };
        exchange.await.map_err(request_error).map_err(|why| {
            Refusal::unexpected(why.message()).set_retryable(why.kind() == ErrorKind::Temporary)
        })
    }
}

#[derive(Debug)]
struct System;

impl FileRead for System {
    async fn file_read(&self, path: &str) -> Answer<Vec<u8>> {
        fs::read(path).map_err(|why| {
            Refusal::config_invalid(format!("cannot read {path}: {why}")).with_source(why)
        })
    }
}

/// For a profile's `credential_process`.
impl CommandExecute for System {
    async fn command_execute<'a>(
        &'a self,
        program: &'a str,
        arguments: &'a [&'a str],
    ) -> Answer<CommandOutput> {
        let mut command = Command::new(program);
        command.args(arguments);
        let ended = tokio::task::spawn_blocking(move || command.output()).await;
        let output = ended.unwrap_or_else(|why| Err(why.into()));
        let output = output
            .map_err(|why| Refusal::config_invalid(format!("cannot run {program}: {why}")))?;
        let status = output.status.code().unwrap_or(-1);
        Ok(CommandOutput { status, stdout: output.stdout, stderr: output.stderr })
    }
}

impl Sleep for System {
    async fn sleep(&self, time: Duration) -> Answer<()> {
        tokio::time::sleep(time).await;
        Ok(())
    }
}

impl CryptoProvider for System {
    fn sha1(&self, input: &[u8]) -> Answer<[u8; 20]> {
        sized(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Answer<[u8; 32]> {
        sized(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Answer<[u8; 20]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Answer<[u8; 32]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

fn sized<const N: usize>(digest: impl AsRef<[u8]>) -> Answer<[u8; N]> {
    digest.as_ref().try_into().map_err(|_| Refusal::unexpected("a digest has the wrong size"))
}
