//! Passwords, against a server in this process, since OpenSSH takes only a real account's.

use bulk_core::{ErrorKind, Session, config};
use russh::{
    MethodSet,
    keys::ssh_key::private::Ed25519Keypair,
    server::{self, Auth, Response},
};
use tokio::net::TcpListener;

use super::*;

const PASSWORD: &str = "p@ss wörd";

struct Guard;

fn verdict(password: &[u8]) -> Auth {
    let others = Some(MethodSet::from(&[MethodKind::HostBased][..]));
    match password == PASSWORD.as_bytes() {
        true => Auth::Accept,
        false => Auth::Reject { proceed_with_methods: others, partial_success: false },
    }
}

impl server::Handler for Guard {
    type Error = russh::Error;

    async fn auth_password(&mut self, _: &str, password: &str) -> Result<Auth, russh::Error> {
        Ok(verdict(password.as_bytes()))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        _: &str,
        _: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, russh::Error> {
        let prompts = vec![("Password: ".into(), false)].into();
        Ok(match response.and_then(|mut answers| answers.next()) {
            Some(answer) => verdict(&answer),
            None => Auth::Partial { name: "".into(), instructions: "".into(), prompts },
        })
    }
}

fn log_in_by(method: MethodKind, password: &str) -> Result<()> {
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&[7; 32]));
    let host_key = key.public_key().to_openssh().unwrap();
    let private = key.to_openssh(Default::default()).unwrap();
    let mut config = server::Config::default();
    (config.methods, config.keys) = (MethodSet::from(&[method][..]), vec![key]);
    config.auth_rejection_time = Duration::ZERO;
    bulk_plugin_net::wait(&Session::default(), async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let options: ServerOptions = config::from_yaml(&format!(
            "{{host: 127.0.0.1, port: {}, user: u, password: '{password}', host_key: {host_key}, \
             secret_key_file: {{content: {:?}}}}}",
            listener.local_addr().unwrap().port(),
            private.as_str()
        ))?;
        tokio::spawn(async move {
            server::run_stream(config.into(), listener.accept().await?.0, Guard).await?.await
        });
        log_in(&options.account(None)?, None, &options).await.map(drop)
    })?
}

#[test]
fn a_password_is_sent_or_typed_and_a_wrong_one_is_a_config_error() {
    for method in [MethodKind::Password, MethodKind::KeyboardInteractive] {
        assert_eq!(log_in_by(method, PASSWORD), Ok(()));
        let error = log_in_by(method, "hunter2").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(!error.message().contains("hunter2"));
    }
}
