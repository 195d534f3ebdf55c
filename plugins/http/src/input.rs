//! The `http` input.

use std::{
    io::{self, Read},
    ops::Range,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use bulk_core::{
    Error, Result, RetryPolicy, Session, bulk_plugin,
    config::{Fields, OptionInfo, Options, PluginTask},
    files::checksum,
    lock,
    plugin::{Content, FileEntry, FileInputPlugin, InputRequest, Listing, Reader, SourceFile},
};
use bulk_plugin_net::request_error;
use reqwest::{Client, Response};

use crate::{
    exchange::Exchange,
    pace::{Pace, Turn},
    params::Rounds,
    reply,
    request::{Request, RequestOptions},
};

/// The endings of the formats that are not read from the start.
const RANDOM_ACCESS: [&str; 7] = [".parquet", ".zip", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"];

/// What the version of a file starts with if it was downloaded when it was listed.
const DOWNLOADED: &str = "crc32 ";

/// Reads the replies to HTTP requests, each as a file.
#[bulk_plugin(file_input, name = "http", schemes = ["http", "https"])]
#[task(check = Self::check)]
pub struct HttpInput {
    #[task(flatten)]
    request: RequestOptions,
    /// How many milliseconds to wait for a connection. 0 is no limit.
    #[task(default = 2000, operational)]
    open_timeout: u32,
    /// How many milliseconds the server may be silent. 0 is no limit.
    #[task(default = 10000, operational)]
    read_timeout: u32,
    /// How often a request is tried again.
    #[task(default = 5, operational)]
    max_retries: u32,
    /// The milliseconds before the first retry. The wait doubles, up to 30 minutes.
    #[task(default = 10000, operational)]
    retry_interval: u32,
    /// The milliseconds between one reply's end and the next request. If this is set, requests are
    /// made one at a time.
    #[task(default = 0, operational)]
    request_interval: u32,
    /// Whether `request_interval` counts from the start of a request instead.
    #[task(default, operational)]
    interval_includes_response_time: bool,
    /// Whether a reply is read as it arrives. If not, it is first copied to a temporary file.
    #[task(default = true, operational)]
    input_direct: bool,
    #[task(flatten)]
    shared: Shared,
}

/// What the requests of a run share. It has no options.
#[derive(Default)]
struct Shared {
    client: OnceLock<Result<Client>>,
    rounds: OnceLock<Result<Rounds>>,
    pace: Pace,
    downloaded: Mutex<Option<(FileEntry, Arc<dyn SourceFile>)>>,
}

impl PluginTask for Shared {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[];

    fn take(_: &mut Fields<'_>) -> Option<Self> {
        Some(Self::default())
    }
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

impl HttpInput {
    fn check(&self) -> Result<()> {
        if self.rounds()?.count() > 0 { self.request(0).map(drop) } else { Ok(()) }
    }

    fn rounds(&self) -> Result<&Rounds> {
        self.shared.rounds.get_or_init(|| self.request.rounds()).as_ref().map_err(Error::clone)
    }

    fn request(&self, number: usize) -> Result<Request> {
        self.request.request(self.rounds()?, number)
    }

    fn client(&self) -> Result<Client> {
        let limit = |count| millis(if count == 0 { u32::MAX } else { count });
        let client = bulk_plugin_net::client()?.connect_timeout(limit(self.open_timeout));
        client.read_timeout(limit(self.read_timeout)).build().map_err(request_error)
    }

    fn exchange(&self, session: &Session, number: usize) -> Result<Exchange> {
        let (limit, first_wait) = (self.max_retries, millis(self.retry_interval));
        let mut request = self.request(number)?;
        request.must_be_last &= !session.is_preview();
        Ok(Exchange {
            client: self.shared.client.get_or_init(|| self.client()).clone()?,
            session: session.clone(),
            retry: RetryPolicy { limit, first_wait, ..RetryPolicy::default() },
            request,
        })
    }

    /// Whether the job's one reply must be a file that can be read in any order, and more than once.
    fn needs_file(&self) -> Result<bool> {
        if self.rounds()?.count() != 1 {
            return Ok(false);
        }
        let Request { url, body, .. } = self.request(0)?;
        let path = url.path().to_lowercase();
        let is_random_access = RANDOM_ACCESS.iter().any(|ending| path.ends_with(ending));
        Ok(body.is_none() && (is_random_access || !self.input_direct))
    }

    fn list_file(&self, session: &Session) -> Result<FileEntry> {
        let exchange = self.exchange(session, 0)?;
        let reply = exchange.begin()?;
        match reply::ranged(&reply).filter(|_| self.input_direct) {
            Some((size, version)) => {
                Ok(FileEntry { path: exchange.request.name, size: Some(size), version })
            }
            None => self.download(exchange, reply).map(|(entry, _)| entry),
        }
    }

    fn download(
        &self,
        exchange: Exchange,
        reply: Response,
    ) -> Result<(FileEntry, Arc<dyn SourceFile>)> {
        let path = exchange.request.name.clone();
        let (file, size) =
            Content::stream(&*path, reply::whole(exchange, reply)?).into_seekable()?;
        let version = format!("{DOWNLOADED}{:08x}", checksum(&path, file.clone())?);
        let mut kept = lock(&self.shared.downloaded);
        Ok(kept.insert((FileEntry { path, size: Some(size), version }, file)).clone())
    }

    /// A process other than the one that listed the file has to download it again.
    fn open_downloaded(&self, exchange: Exchange, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        let kept = lock(&self.shared.downloaded).clone();
        let again = || self.download(exchange.clone(), exchange.begin()?);
        match kept.map_or_else(again, Ok)? {
            (entry, source) if entry == *file => Ok(source),
            _ => Err(Error::outdated(format_args!("{} changed after it was listed", file.path))),
        }
    }
}

impl FileInputPlugin for HttpInput {
    fn list(&self, session: &Session, _request: &InputRequest<'_>) -> Result<Listing> {
        let rounds = self.rounds()?;
        let stream = |number: usize| {
            let path = self.request.name(rounds, number);
            vec![FileEntry { path, size: None, version: number.to_string() }]
        };
        let tasks = match self.needs_file()? {
            true => vec![vec![self.list_file(session)?]],
            false => (0..rounds.count()).map(stream).collect(),
        };
        Ok(Listing { tasks, ..Listing::default() })
    }

    /// Requests for streams are not hurried, since an API may count them.
    fn is_remote(&self) -> bool {
        self.needs_file().unwrap_or(false)
    }

    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        let Some(size) = file.size else {
            return Ok(Arc::new(Unsent {
                exchange: self.exchange(session, file.version.parse().map_err(Error::bug)?)?,
                pace: (self.request_interval > 0).then(|| self.shared.pace.clone()),
                interval: (millis(self.request_interval), self.interval_includes_response_time),
                is_direct: self.input_direct,
            }));
        };
        let exchange = self.exchange(session, 0)?;
        if file.version.starts_with(DOWNLOADED) {
            return self.open_downloaded(exchange, file);
        }
        Ok(Arc::new(Ranged { exchange, size, version: file.version.clone() }))
    }
}

/// A file whose server offers its ranges.
struct Ranged {
    exchange: Exchange,
    size: u64,
    version: String,
}

impl SourceFile for Ranged {
    fn size(&self) -> Option<u64> {
        Some(self.size)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let range = range.start..range.end.min(self.size);
        Ok(reply::part(self.exchange.clone(), self.version.clone(), range))
    }
}

/// A request whose reply is read once, as a stream.
struct Unsent {
    exchange: Exchange,
    pace: Option<Pace>,
    interval: (Duration, bool),
    is_direct: bool,
}

impl SourceFile for Unsent {
    fn size(&self) -> Option<u64> {
        None
    }

    fn read(&self, _range: Range<u64>) -> Result<Reader> {
        let (exchange, (interval, includes_response)) = (&self.exchange, self.interval);
        let turn =
            self.pace.as_ref().map(|it| it.turn(&exchange.session, interval, includes_response));
        let (turn, name) = (turn.transpose()?, exchange.request.name.clone());
        let bytes = reply::whole(exchange.clone(), exchange.begin()?)?;
        let arriving = Arriving { name: name.clone(), bytes, turn };
        if self.is_direct {
            return Ok(Box::new(arriving));
        }
        let (file, size) = Content::stream(name, arriving).into_seekable()?;
        file.read(0..size)
    }
}

/// A reply, which gives up its turn at its end.
struct Arriving {
    name: String,
    bytes: Reader,
    turn: Option<Turn>,
}

impl Read for Arriving {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer).map_err(|why| Content::unreadable(&self.name, why))?;
        self.turn.take_if(|_| count == 0 && !buffer.is_empty());
        Ok(count)
    }
}
