//! A read that continues from its offset after a break.

use std::{
    io::{self, Read},
    ops::Range,
};

use bulk_core::{Error, Result, RetryPolicy, Session};
use bytes::{Buf, Bytes};
use futures_util::{StreamExt, stream::BoxStream};

use crate::wait;

/// The bytes of an answer, as they arrive.
pub type Body = BoxStream<'static, Result<Bytes>>;

/// Reads a range of a remote file. Each break has the whole of the retry policy to itself, so a long
/// read survives any number of them while it makes headway.
pub struct Resuming<F> {
    session: Session,
    policy: RetryPolicy,
    what: String,
    /// What has not arrived yet.
    rest: Range<u64>,
    open: F,
    body: Option<Body>,
    held: Bytes,
}

impl<F: FnMut(Range<u64>) -> Result<Body>> Resuming<F> {
    /// Reads `range` of the file that messages call `name`. A range that ends at `u64::MAX` goes on
    /// to the end of the body.
    ///
    /// `open` is called at the first read and after each break, with what is left of the range. It
    /// makes one attempt, and fails with [`Error::outdated`] if the file is another version by now.
    pub fn new(
        session: &Session,
        policy: RetryPolicy,
        name: &str,
        range: Range<u64>,
        open: F,
    ) -> Self {
        let (session, what) = (session.clone(), format!("reading {name}"));
        Self { session, policy, what, rest: range, open, body: None, held: Bytes::new() }
    }

    fn receive(&mut self) -> Result<()> {
        let Self { session, policy, what, rest, open, body, held } = self;
        policy.run(session, &*what, || {
            let mut bytes = body.take().map_or_else(|| open(rest.clone()), Ok)?;
            match wait(session, bytes.next())?.transpose()? {
                Some(mut piece) => {
                    piece.truncate((rest.end - rest.start).try_into().unwrap_or(usize::MAX));
                    rest.start += piece.len() as u64;
                    *held = piece;
                    *body = (!rest.is_empty()).then_some(bytes);
                }
                None if rest.end == u64::MAX => rest.end = rest.start,
                None => return Err(Error::temporary("the answer ended early").at(&*what)),
            }
            Ok(())
        })
    }
}

impl<F: FnMut(Range<u64>) -> Result<Body>> Read for Resuming<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.held.is_empty() && !self.rest.is_empty() {
            self.receive()?;
        }
        let count = self.held.len().min(buffer.len());
        self.held.copy_to_slice(&mut buffer[..count]);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures_util::stream;

    use super::*;

    const TEXT: &[u8] = b"abcdefghij";

    /// Reads `range` from a server that breaks off after `step` bytes.
    fn read(range: Range<u64>, step: usize, breaks: bool) -> io::Result<Vec<u8>> {
        let policy = RetryPolicy { limit: 1, first_wait: Duration::ZERO, max_wait: Duration::ZERO };
        let open = |rest: Range<u64>| {
            let rest = &TEXT[rest.start as usize..];
            let piece = Ok(Bytes::from_static(&rest[..step.min(rest.len())]));
            let cut = (breaks && step < rest.len()).then(|| Err(Error::temporary("cut")));
            Ok(stream::iter((step > 0).then_some(piece).into_iter().chain(cut)).boxed())
        };
        let mut bytes = Vec::new();
        Resuming::new(&Session::default(), policy, "it", range, open).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    #[test]
    fn a_read_that_makes_headway_survives_more_breaks_than_the_limit() {
        assert_eq!(read(1..9, 3, true).unwrap(), b"bcdefghi");
        assert_eq!(read(1..9, 3, false).unwrap(), b"bcdefghi");
        assert_eq!(read(0..u64::MAX, 2, true).unwrap(), TEXT);
    }

    #[test]
    fn a_read_that_makes_none_fails() {
        assert!(read(0..9, 0, true).is_err());
        assert!(read(0..9, 0, false).is_err());
    }
}
