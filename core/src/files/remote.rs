//! Files across a network, where each request waits long and many can wait at once.
//!
//! A thread of its own waits for each range, so the pool never does. A reader always has its next
//! block on the way, and more of them while the room that all readers share lasts.

use std::{
    collections::VecDeque,
    io::{self, Cursor, Read},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
};

use crate::{
    Error, Result,
    panic::guard,
    plugin::{Reader, SourceFile},
};

/// How much of a file is fetched before anything shows that all of it is wanted.
pub(super) const HEAD_BYTES: u64 = 1 << 20;

/// How much one request asks for.
const BLOCK_BYTES: u64 = 4 << 20;

/// How much the readers of an input may fetch ahead, between them.
const ROOM_BYTES: u64 = 32 << 20;

/// What a request counts for at least, which bounds how many are made at once.
const REQUEST_BYTES: u64 = ROOM_BYTES / 64;

/// Something that a thread of its own is waiting for.
pub struct Fetching<T>(mpsc::Receiver<Result<T>>);

impl<T: Send + 'static> Fetching<T> {
    /// Starts to `fetch`.
    pub fn start(fetch: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let failure = sender.clone();
        let thread = thread::Builder::new().name("fetch".into());
        // Nobody waits for the result once the reader has been dropped.
        if let Err(why) = thread.spawn(move || drop(sender.send(guard(fetch)))) {
            drop(failure.send(Err(Error::io("cannot start a thread", why))));
        }
        Self(receiver)
    }

    /// Waits until it has arrived.
    pub fn wait(self) -> Result<T> {
        self.0.recv().unwrap_or_else(|_| Err(Error::bug("a fetch ended without a result")))
    }
}

/// How many bytes have been fetched ahead.
#[derive(Clone, Default)]
pub(super) struct Room(Arc<AtomicU64>);

/// A part of the [`Room`], until it is dropped.
pub(super) struct Share(Room, u64);

impl Room {
    /// A share of `bytes`, if there is room or the reader `must` have it to go on.
    pub(super) fn take(&self, bytes: u64, must: bool) -> Option<Share> {
        let share = Share(self.clone(), bytes.max(REQUEST_BYTES));
        let taken = self.0.fetch_add(share.1, Ordering::Relaxed) + share.1;
        (must || taken <= ROOM_BYTES).then_some(share)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.0.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

/// A remote file, whose readers fetch ahead.
pub(super) struct Remote {
    file: Arc<dyn SourceFile>,
    size: u64,
    /// Its first bytes, which have arrived.
    head: Arc<[u8]>,
    room: Room,
}

impl Remote {
    /// `file`, once its first `head` bytes have arrived. A stream stays as it is.
    pub(super) fn open(
        file: Arc<dyn SourceFile>,
        head: u64,
        room: &Room,
    ) -> Result<Arc<dyn SourceFile>> {
        let Some(size) = file.size() else { return Ok(file) };
        let head = fetch(&*file, 0..head, Vec::with_capacity(head as usize))?.into();
        Ok(Arc::new(Self { file, size, head, room: room.clone() }))
    }
}

impl SourceFile for Remote {
    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let (known, end) = (self.head.len() as u64, range.end.min(self.size));
        let mut head = Cursor::new(self.head.clone());
        head.set_position(range.start);
        let ahead = Ahead {
            file: self.file.clone(),
            room: self.room.clone(),
            rest: range.start.max(known)..end,
            is_tentative: end == self.size && range.start >= known,
            coming: VecDeque::new(),
            held: Cursor::default(),
        };
        Ok(Box::new(head.take(end.saturating_sub(range.start)).chain(ahead)))
    }

    fn is_remote(&self) -> bool {
        true
    }
}

/// Reads a range in blocks, several of which are on their way.
struct Ahead {
    file: Arc<dyn SourceFile>,
    room: Room,
    /// What has not been asked for yet.
    rest: Range<u64>,
    /// A range that goes to the end of the file may be wanted for just its start.
    is_tentative: bool,
    coming: VecDeque<Fetching<(Vec<u8>, Share)>>,
    held: Cursor<Vec<u8>>,
}

impl Ahead {
    /// Asks for a block of up to `most` bytes, and says whether it could.
    fn ask(&mut self, most: u64) -> bool {
        let block = self.rest.start..self.rest.end.min(self.rest.start.saturating_add(most));
        let len = block.end.saturating_sub(block.start);
        let Some(share) = self.room.take(len, self.coming.is_empty()).filter(|_| len > 0) else {
            return false;
        };
        self.rest.start = block.end;
        // Made here, so that the memory goes back to this thread's heap and not to a passing one's.
        let (file, buffer) = (self.file.clone(), Vec::with_capacity(len as usize));
        self.coming.push_back(Fetching::start(move || Ok((fetch(&*file, block, buffer)?, share))));
        true
    }
}

impl Read for Ahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.held.position() == self.held.get_ref().len() as u64 {
            self.held = Cursor::default();
            if std::mem::take(&mut self.is_tentative) {
                self.ask(HEAD_BYTES);
            } else {
                while self.ask(BLOCK_BYTES) {}
            }
            if let Some(block) = self.coming.pop_front() {
                self.held = Cursor::new(block.wait()?.0);
            }
        }
        self.held.read(buffer)
    }
}

fn fetch(file: &dyn SourceFile, range: Range<u64>, mut buffer: Vec<u8>) -> Result<Vec<u8>> {
    let len = (range.end - range.start) as usize;
    if len > 0 {
        let read = file.read(range)?.read_to_end(&mut buffer);
        read.map_err(|why| Error::io("cannot read a remote file", why))?;
    }
    match buffer.len() == len {
        true => Ok(buffer),
        false => Err(Error::outdated("a remote file changed its size while it was read")),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};

    use super::*;

    /// A file whose reads are noted, and each wait for the others of a group.
    struct Served {
        bytes: Vec<u8>,
        asked: Mutex<Vec<Range<u64>>>,
        together: Barrier,
    }

    impl SourceFile for Served {
        fn size(&self) -> Option<u64> {
            Some(self.bytes.len() as u64)
        }

        fn read(&self, range: Range<u64>) -> Result<Reader> {
            self.asked.lock().unwrap().push(range.clone());
            self.together.wait();
            Ok(Box::new(Cursor::new(self.bytes[range.start as usize..range.end as usize].to_vec())))
        }
    }

    fn served(size: u64, together: usize) -> Arc<Served> {
        let bytes = (0..251).collect::<Vec<u8>>().repeat(size as usize / 251);
        Arc::new(Served { bytes, asked: Mutex::default(), together: Barrier::new(together) })
    }

    fn read(file: &dyn SourceFile, range: Range<u64>, most: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        file.read(range).unwrap().take(most).read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn every_range_gives_its_own_bytes_and_its_room_back() {
        let (file, room) = (served(2 * BLOCK_BYTES, 1), Room::default());
        let size = file.bytes.len() as u64;
        let remote = Remote::open(file.clone(), 100, &room).unwrap();
        for range in [0..size, 0..40, 40..100, 99..101, 100..100, 150..size - 1, size..size] {
            let expected = &file.bytes[range.start as usize..range.end as usize];
            assert!(read(&*remote, range.clone(), u64::MAX) == expected, "{range:?}");
        }
        assert_eq!(room.0.load(Ordering::Relaxed), 0);
    }

    #[test]
    fn the_blocks_of_a_range_are_asked_for_at_once() {
        let remote = Remote::open(served(4 * BLOCK_BYTES, 3), 0, &Room::default()).unwrap();
        assert_eq!(read(&*remote, 0..3 * BLOCK_BYTES, u64::MAX).len() as u64, 3 * BLOCK_BYTES);
    }

    #[test]
    fn a_look_at_the_start_fetches_little() {
        let file = served(2 * BLOCK_BYTES, 1);
        read(&*Remote::open(file.clone(), 0, &Room::default()).unwrap(), 0..u64::MAX, 10);
        assert_eq!(file.asked.lock().unwrap().pop(), Some(0..HEAD_BYTES));
    }
}
