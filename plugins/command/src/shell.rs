//! Which shell runs a job's command, and what its exit status means.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    process::{Command, ExitStatus, Stdio},
};

use bulk_core::{Error, ErrorKind, Result, config::Secret};
use signal_hook::consts::SIGUSR1;

/// `sh -c`, or bash if the command may have a pipeline, since `sh` cannot tell how one went.
pub(crate) fn shell(option: &str, command: &Secret) -> Result<Command> {
    let command = command.expose();
    if !command.replace("||", "").contains('|') {
        let mut sh = Command::new("sh");
        sh.args(["-c", command]);
        return Ok(sh);
    }
    check_syntax(option, command)?;
    let is_dash = fs::canonicalize("/bin/sh").is_ok_and(|sh| sh.ends_with("dash"));
    let like_sh: &[&str] = if is_dash { &["-O", "xpg_echo", "+B"] } else { &["--posix"] };
    // The command keeps its line numbers, and its last pipeline has a command after it.
    let script = format!("eval \"$1\"; shift; {command}\n\nexit");
    let mut bash = Command::new("bash");
    bash.arg("--norc").args(like_sh).args(["-c", &script, "sh", include_str!("pipelines.bash")]);
    Ok(bash)
}

/// bash quotes the whole line of a syntax error, passwords included.
fn check_syntax(option: &str, command: &str) -> Result<()> {
    let mut bash = Command::new("bash");
    bash.args(["--norc", "-O", "extglob", "-n", "-c", command]);
    let read = bash.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    match read.map_err(|why| Error::io(format_args!("cannot start bash for `{option}`"), why))? {
        status if matches!(status.code(), Some(0) | None) => Ok(()),
        _ => {
            Err(Error::config(format_args!("`{option}` has a syntax error; `bash -n` says where")))
        }
    }
}

/// Fails unless `status` is a success. The command is not quoted, since it may hold a password.
pub(crate) fn judge(option: &str, status: ExitStatus) -> Result<()> {
    const TEMPORARY_FAILURE: i32 = 75;
    let (kind, how) = match (status.code(), status.signal()) {
        (Some(0), _) => return Ok(()),
        (Some(126), _) => (ErrorKind::Config, "names a program that cannot be run".into()),
        (Some(127), _) => (ErrorKind::Config, "names a program that was not found".into()),
        (Some(code @ TEMPORARY_FAILURE), _) => {
            (ErrorKind::Temporary, format!("failed with exit status {code}"))
        }
        (Some(code), _) => (ErrorKind::Data, format!("failed with exit status {code}")),
        (_, Some(SIGUSR1)) => (ErrorKind::Data, "has a pipeline in which a command failed".into()),
        _ => (ErrorKind::Temporary, format!("was ended by {status}")),
    };
    Err(Error::new(kind, format_args!("`{option}` {how}")))
}
