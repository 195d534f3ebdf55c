//! A connection through the server's own client, which shares no code with bulk.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

/// What the client prints when it has run all that came before.
const END: &str = "-- the end of the answer --";

/// An open connection. Dropping it ends its transaction.
#[derive(Debug)]
pub struct Client {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Client {
    pub(super) fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Runs statements. Their rows are lines, with `|` between columns and `NULL` for null.
    #[track_caller]
    pub fn sql(&mut self, statements: &str) -> String {
        self.try_sql(statements).unwrap_or_else(|why| panic!("{statements}\n{why}"))
    }

    /// Runs statements, or gives the server's message. After an error the connection is closed.
    pub fn try_sql(&mut self, statements: &str) -> Result<String, String> {
        let script = format!("{}\n;SELECT '{END}';\n", statements.trim_end().trim_end_matches(';'));
        // If the client has ended, its standard error says why.
        let _ = self.child.stdin.as_ref().unwrap().write_all(script.as_bytes());
        let mut rows = Vec::new();
        while self.answers.read_until(b'\n', &mut rows).unwrap() > 0 {
            if let Some(rows) = rows.strip_suffix(format!("{END}\n").as_bytes()) {
                return Ok(text(rows).replace('\t', "|"));
            }
        }
        let mut message = Vec::new();
        self.child.stderr.as_mut().unwrap().read_to_end(&mut message).unwrap();
        Err(text(&message))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Bytes that are not UTF-8 show as `\xff`.
fn text(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
