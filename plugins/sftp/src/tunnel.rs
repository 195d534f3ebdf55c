//! The stream that leads to a server, straight or through a proxy.

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_core::{Error, Result, config::Secret};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use tokio_socks::tcp::Socks5Stream;

use crate::{
    login::log_in,
    options::{Account, Proxy, ProxyKind, ServerOptions},
};

/// The most that an HTTP proxy may say before the server does.
const MAX_REPLY_BYTES: u64 = 64 << 10;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub(crate) async fn open(
    server: &Account,
    proxy: Option<&Proxy>,
    options: &ServerOptions,
) -> Result<Box<dyn Stream>> {
    let Some(Proxy { kind, host, port, user, password, command }) = proxy else {
        return Ok(Box::new(dial(server).await?));
    };
    let user = match kind {
        ProxyKind::Stream => user.as_ref().unwrap_or(&server.user).clone(),
        _ => user.clone().unwrap_or_default(),
    };
    let proxy = &Account { host: host.clone(), port: *port, user, password: password.clone() };
    let stream = match kind {
        ProxyKind::Http => by_http(proxy, server).await,
        ProxyKind::Socks => by_socks(proxy, server).await,
        ProxyKind::Stream => Box::pin(by_ssh(proxy, server, command.as_ref(), options)).await,
    };
    stream.map_err(|error| error.at("`proxy`"))
}

async fn dial(to: &Account) -> Result<TcpStream> {
    let stream = TcpStream::connect((to.host.as_str(), to.port)).await;
    stream.and_then(|it| it.set_nodelay(true).map(|()| it)).map_err(|why| to.unreachable(why))
}

fn password_of(proxy: &Account) -> &str {
    proxy.password.as_ref().map_or("", Secret::expose)
}

async fn by_http(proxy: &Account, server: &Account) -> Result<Box<dyn Stream>> {
    let target = match server.host.contains(':') {
        true => format!("[{}]:{}", server.host, server.port),
        false => format!("{}:{}", server.host, server.port),
    };
    let mut request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n");
    if !proxy.user.is_empty() {
        let login = BASE64_STANDARD.encode(format!("{}:{}", proxy.user, password_of(proxy)));
        request += &format!("Proxy-Authorization: Basic {login}\r\n");
    }
    let mut stream = BufReader::new(dial(proxy).await?);
    let broken = |why| server.unreachable(why);
    stream.write_all((request + "\r\n").as_bytes()).await.map_err(broken)?;
    let (mut reply, mut head) = (String::new(), (&mut stream).take(MAX_REPLY_BYTES));
    while head.read_line(&mut reply).await.map_err(broken)? > "\r\n".len() {}
    match reply.split_whitespace().nth(1).and_then(|status| status.parse::<u16>().ok()) {
        Some(200..300) => Ok(Box::new(stream)),
        Some(status @ 400..500) => {
            Err(Error::config(format_args!("it refuses to connect to {target}, with {status}")))
        }
        Some(status) => Err(server.unreachable(format_args!("status {status}"))),
        None => Err(server.unreachable("no HTTP reply")),
    }
}

async fn by_socks(proxy: &Account, server: &Account) -> Result<Box<dyn Stream>> {
    use tokio_socks::Error::*;
    let (socket, target) = (dial(proxy).await?, (server.host.as_str(), server.port));
    let stream = match (proxy.user.as_str(), password_of(proxy)) {
        ("", _) => Socks5Stream::connect_with_socket(socket, target).await,
        (user, password) => {
            Socks5Stream::connect_with_password_and_socket(socket, target, user, password).await
        }
    };
    match stream {
        Ok(stream) => Ok(Box::new(stream)),
        Err(
            why @ (NoAcceptableAuthMethods
            | AuthorizationRequired
            | PasswordAuthFailure(_)
            | InvalidAuthValues(_)
            | ConnectionNotAllowedByRuleset),
        ) => Err(Error::config(why)),
        Err(why) => Err(server.unreachable(why)),
    }
}

/// The connection to the jump host lasts as long as its one channel.
async fn by_ssh(
    proxy: &Account,
    server: &Account,
    command: Option<&Secret>,
    options: &ServerOptions,
) -> Result<Box<dyn Stream>> {
    let ssh = log_in(proxy, None, options).await?;
    let channel = async {
        let Some(command) = command else {
            let port = server.port.into();
            return ssh.channel_open_direct_tcpip(&server.host, port, "127.0.0.1", 0).await;
        };
        let host = format!("'{}'", server.host.replace('\'', r"'\''"));
        let command = command.expose().replace("%d", &server.port.to_string()).replace("%s", &host);
        let channel = ssh.channel_open_session().await?;
        channel.exec(false, command).await.map(|()| channel)
    };
    Ok(Box::new(channel.await.map_err(|why| server.unreachable(why))?.into_stream()))
}
