//! `auth_method` and its options, and the keys that they lead to.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use bulk_core::{Error, ErrorKind, PluginTask, Result, config::Secret, printable};
use object_store::{CredentialProvider, aws::AwsCredential};
use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, AssumeRoleWithWebIdentityCredentialProvider, Credential,
    DefaultCredentialProvider, EnvCredentialProvider, IMDSv2CredentialProvider, RequestSigner,
    StaticCredentialProvider,
};
use reqsign_core::{Context, ProvideCredentialDyn, Signer, SigningCredential};
use tokio::sync::Mutex;

use crate::machine::Machine;

/// The options that say whose requests these are.
#[derive(Clone, Debug, PluginTask)]
#[task(check = Self::check)]
pub(crate) struct Credentials {
    /// Where the credentials come from. It is `basic` with `access_key_id`. Otherwise it is
    /// `anonymous` for an `s3` plugin with `bucket`, as in Embulk, and `default` for all else.
    #[task(operational)]
    auth_method: Option<AuthMethod>,
    /// The key's id, for `basic` and `session`.
    access_key_id: Option<Secret>,
    /// The key, for `basic` and `session`.
    secret_access_key: Option<Secret>,
    /// The token of a temporary key, for `session`.
    session_token: Option<Secret>,
    /// The profile, for `profile`. By default it is `AWS_PROFILE`, or `default`.
    #[task(operational)]
    profile_name: Option<String>,
    /// The file of credentials, for `profile`. By default it is `~/.aws/credentials`.
    #[task(operational)]
    profile_file: Option<String>,
    /// The role, for `assume_role` and `web_identity_token`.
    #[task(operational)]
    role_arn: Option<String>,
    /// The role's account, in place of `role_arn`.
    #[task(operational)]
    account_id: Option<String>,
    /// The role's name, in place of `role_arn`.
    #[task(operational)]
    role_name: Option<String>,
    /// The partition of the role's account.
    #[task(default = "aws", operational)]
    arn_partition: String,
    /// What the role's trust policy asks for as `sts:ExternalId`.
    #[task(alias = "role_external_id")]
    external_id: Option<Secret>,
    /// The name of the role's session.
    #[task(default = "embulk", alias = "role_session_name", operational)]
    session_name: String,
    /// How long the role's keys last. They are renewed before then.
    #[task(default = 3600, range = 900..=43200, alias = "role_session_duration_seconds", operational)]
    duration_in_seconds: u32,
    /// A policy, as JSON, that narrows what the role may do.
    #[task(operational)]
    scope_down_policy: Option<String>,
    /// The file of the token, for `web_identity_token`.
    #[task(operational)]
    web_identity_token_file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
enum AuthMethod {
    /// `access_key_id` and `secret_access_key`.
    Basic,
    /// Those two and `session_token`.
    Session,
    /// `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and `AWS_SESSION_TOKEN`.
    Env,
    /// A profile of the AWS configuration files.
    Profile,
    /// Java's system properties, which bulk has not: a config error.
    Properties,
    /// The role of the EC2 instance.
    Instance,
    /// None: requests are not signed.
    Anonymous,
    /// The first that there is of the variables, a profile, a web identity, the container's role and
    /// the instance's.
    Default,
    /// A role, which is assumed with the `default` credentials.
    AssumeRole,
    /// A role, which is assumed with the token in `web_identity_token_file`.
    WebIdentityToken,
}

impl Credentials {
    /// Makes `basic` the method of a job that names none, as Embulk's `s3` plugins do.
    pub fn default_to_basic(&mut self) {
        self.auth_method.get_or_insert(AuthMethod::Basic);
    }

    fn method(&self) -> AuthMethod {
        let has_key = self.access_key_id.is_some() || self.secret_access_key.is_some();
        self.auth_method.unwrap_or(if has_key { AuthMethod::Basic } else { AuthMethod::Default })
    }

    fn role(&self) -> Option<String> {
        let (partition, parts) =
            (&self.arn_partition, self.account_id.as_ref().zip(self.role_name.as_ref()));
        let joined =
            parts.map(|(account, name)| format!("arn:{partition}:iam::{account}:role/{name}"));
        self.role_arn.clone().or(joined)
    }

    fn check(&self) -> Result<()> {
        use AuthMethod::*;
        let (method, has_key) = (self.method(), self.access_key_id.is_some());
        let has_role =
            self.role_arn.is_some() || self.account_id.is_some() || self.role_name.is_some();
        for (is_set, option, methods, names) in [
            (has_key, "access_key_id", &[Basic, Session][..], "`basic` or `session`"),
            (
                self.secret_access_key.is_some(),
                "secret_access_key",
                &[Basic, Session],
                "`basic` or `session`",
            ),
            (self.session_token.is_some(), "session_token", &[Session], "`session`"),
            (self.profile_name.is_some(), "profile_name", &[Profile], "`profile`"),
            (self.profile_file.is_some(), "profile_file", &[Profile], "`profile`"),
            (
                has_role,
                "a role",
                &[AssumeRole, WebIdentityToken],
                "`assume_role` or `web_identity_token`",
            ),
        ] {
            if is_set && !methods.contains(&method) {
                return Err(Error::config(format_args!(
                    "{option} is used only if `auth_method` is {names}"
                )));
            }
        }
        let mistake = match method {
            Properties => {
                "bulk has no Java properties; set `auth_method: env`, with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            }
            Basic | Session if has_key != self.secret_access_key.is_some() => {
                "`access_key_id` and `secret_access_key` go together"
            }
            Session if !has_key || self.session_token.is_none() => {
                "`auth_method: session` needs `access_key_id`, `secret_access_key` and `session_token`"
            }
            AssumeRole | WebIdentityToken if self.role().is_none() => {
                "the role needs `role_arn`, or `account_id` and `role_name`"
            }
            WebIdentityToken if self.web_identity_token_file.is_none() => {
                "`auth_method: web_identity_token` needs `web_identity_token_file`"
            }
            _ => return Ok(()),
        };
        Err(Error::config(mistake))
    }

    /// The options that the library takes as variables, and that override the machine's.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let web = self.method() == AuthMethod::WebIdentityToken;
        let variables = [
            ("AWS_PROFILE", self.profile_name.clone()),
            ("AWS_SHARED_CREDENTIALS_FILE", self.profile_file.clone()),
            ("AWS_ROLE_ARN", self.role().filter(|_| web)),
            ("AWS_ROLE_SESSION_NAME", web.then(|| self.session_name.clone())),
            ("AWS_WEB_IDENTITY_TOKEN_FILE", self.web_identity_token_file.clone().filter(|_| web)),
        ];
        variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The keys, which are looked for on first use, unless requests are not to be signed.
    pub fn keys(&self, machine: Machine, region: &str) -> Result<Option<Keys>> {
        let context = machine.context;
        let (source, place): (Source, _) = match (
            self.method(),
            &self.access_key_id,
            &self.secret_access_key,
        ) {
            (_, Some(id), Some(secret)) => {
                let keys = StaticCredentialProvider::new(id.expose(), secret.expose());
                let token = self.session_token.iter().map(Secret::expose);
                (
                    Box::new(token.fold(keys, StaticCredentialProvider::with_session_token)),
                    "the job",
                )
            }
            (AuthMethod::Basic, ..) => {
                tracing::warn!(
                    "with no `access_key_id`, requests are anonymous; set `auth_method` to `default` for this machine's credentials, or to `anonymous`"
                );
                return Ok(None);
            }
            (AuthMethod::Anonymous, ..) => return Ok(None),
            (AuthMethod::Env, ..) => {
                (Box::new(EnvCredentialProvider), "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
            }
            (AuthMethod::Profile, ..) => {
                let chain = DefaultCredentialProvider::builder()
                    .no_env()
                    .no_web_identity()
                    .no_ecs()
                    .no_imds();
                (Box::new(chain.build()), "the profile")
            }
            (AuthMethod::Instance, ..) => {
                (Box::new(IMDSv2CredentialProvider::default()), "the instance's role")
            }
            (AuthMethod::Default, ..) => (
                Box::new(DefaultCredentialProvider::new()),
                "the AWS variables, the profile or this machine's role",
            ),
            (AuthMethod::AssumeRole, ..) => {
                (Box::new(self.assume_role(&context, region)), "the role")
            }
            (AuthMethod::WebIdentityToken, ..) => (
                Box::new(AssumeRoleWithWebIdentityCredentialProvider::default()),
                "the web identity",
            ),
            (AuthMethod::Session | AuthMethod::Properties, ..) => {
                return Err(Error::bug("the credentials were not checked"));
            }
        };
        Ok(Some(Keys { source, place, context, current: Mutex::default() }))
    }

    fn assume_role(&self, context: &Context, region: &str) -> AssumeRoleCredentialProvider {
        let own = DefaultCredentialProvider::new();
        let signer = Signer::new(context.clone(), own, RequestSigner::new("sts", region));
        let role = AssumeRoleCredentialProvider::new(self.role().unwrap_or_default(), signer)
            .with_region(region.to_owned())
            .with_regional_sts_endpoint()
            .with_role_session_name(self.session_name.clone())
            .with_duration_seconds(self.duration_in_seconds);
        let role =
            self.external_id.iter().fold(role, |it, id| it.with_external_id(id.expose().into()));
        self.scope_down_policy.iter().cloned().fold(role, AssumeRoleCredentialProvider::with_policy)
    }
}

type Source = Box<dyn ProvideCredentialDyn<Credential = Credential>>;

/// The keys that sign requests, renewed before they expire.
pub(crate) struct Keys {
    source: Source,
    /// Where they come from, for a message.
    place: &'static str,
    context: Context,
    current: Mutex<Option<Credential>>,
}

impl Keys {
    async fn find(&self) -> Result<Credential> {
        let place = self.place;
        let found = self.source.provide_credential_dyn(&self.context).await.map_err(|why| {
            let kind = if why.is_retryable() { ErrorKind::Temporary } else { ErrorKind::Config };
            Error::new(
                kind,
                format_args!(
                    "cannot get credentials from {place}: {}",
                    printable(&why.to_string())
                ),
            )
        })?;
        let found = found
            .ok_or_else(|| Error::config(format_args!("there are no credentials in {place}")))?;
        // They go into headers.
        let fits = |text: &String| !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic());
        match fits(&found.access_key_id) && found.session_token.iter().all(fits) {
            true => Ok(found),
            false => Err(Error::config(format_args!(
                "a credential in {place} is empty, or has a space or a line break"
            ))),
        }
    }
}

#[async_trait]
impl CredentialProvider for Keys {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut current = self.current.lock().await;
        let keys = match current.take().filter(SigningCredential::is_valid) {
            Some(keys) => keys,
            None => self
                .find()
                .await
                .map_err(|why| object_store::Error::Generic { store: "S3", source: why.into() })?,
        };
        let Credential { access_key_id, secret_access_key, session_token, .. } =
            current.insert(keys).clone();
        Ok(Arc::new(AwsCredential {
            key_id: access_key_id,
            secret_key: secret_access_key,
            token: session_token,
        }))
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the keys of {}", self.place)
    }
}
