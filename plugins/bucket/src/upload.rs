//! Multipart uploads, which show nothing until they are completed.

use std::{
    collections::{HashSet, VecDeque},
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use bulk_core::{
    Error, Result, Session,
    files::Fetching,
    lock,
    plugin::{Data, FileSink},
};
use bulk_plugin_net::wait;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, header};
use object_store::{Attribute, Attributes, PutMode, PutMultipartOptions, multipart::PartId};
use serde::{Deserialize, Serialize};

use crate::{
    bucket::{Bucket, Head, unless},
    list::Unfinished,
    transport::Failure,
};

/// The metadata that prove which transaction wrote an object, and which of its attempts.
pub(crate) const TRANSACTION: &str = "bulk-transaction";
const ATTEMPT: &str = "bulk-attempt";

/// The size of the first parts. A store takes at most 10,000, so later ones grow.
const PART_BYTES: usize = 8 << 20;

/// How many parts may be on their way between all uploads. Each may always have one.
const PARTS_AT_ONCE: usize = 4;

/// An upload that has all its parts. Any process can complete it from this alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Staged {
    pub key: String,
    /// The output that it was written as.
    pub number: usize,
    upload: String,
    attempt: String,
    /// The ETag of each part.
    parts: Vec<String>,
}

/// What came of a request to complete an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Completion {
    Done,
    /// The key holds an object that the condition forbids.
    Refused,
    /// There is no such upload. If `repeated`, an attempt whose reply was lost may have completed it.
    Gone {
        repeated: bool,
    },
}

impl Staged {
    pub fn unfinished(&self) -> Unfinished {
        Unfinished { key: self.key.clone(), upload_id: self.upload.clone() }
    }

    /// Whether the upload is still there, or `None` if the credentials may not ask.
    pub fn is_there(&self, bucket: &Bucket) -> Result<Option<bool>> {
        let query = [("max-parts", "1"), ("uploadId", &self.upload)];
        bucket.call("find the upload of", &self.key, async || {
            match bucket.send(Method::GET, &self.key, &query, None).await {
                Ok(answer) => Ok(answer.into_body().bytes().await.map(|_| Some(true))?),
                Err(why) if why.is_missing() => Ok(Some(false)),
                Err(why) if why.is_denied() => Ok(None),
                Err(why) => Err(why),
            }
        })
    }

    /// Whether its key holds the object that it became.
    pub fn is_published(&self, bucket: &Bucket) -> Result<bool> {
        let is_own = |head: Head| head.metadata(ATTEMPT) == Some(&self.attempt);
        Ok(bucket.head(&self.key)?.is_some_and(is_own))
    }

    /// Makes it an object. A store that can is told the condition of `mode`.
    pub fn complete(&self, bucket: &Bucket, mode: &PutMode) -> Result<Completion> {
        let mut headers = HeaderMap::new();
        match mode {
            _ if !bucket.service.completes_conditionally() => {}
            PutMode::Overwrite => {}
            PutMode::Create => {
                drop(headers.insert(header::IF_NONE_MATCH, HeaderValue::from_static("*")))
            }
            PutMode::Update(version) => {
                let tag =
                    version.e_tag.as_deref().unwrap_or_default().parse().map_err(Error::bug)?;
                headers.insert(header::IF_MATCH, tag);
            }
        }
        let ((api, path), mut attempts) = (bucket.api(&self.key, headers)?, 0);
        let completion = bucket.retry("publish", &self.key, || {
            attempts += 1;
            let parts = self.parts.iter().map(|tag| PartId { content_id: tag.clone() }).collect();
            let answer = wait(&bucket.session, api.complete_multipart(&path, &self.upload, parts))?;
            match answer.map_err(Failure::from) {
                Ok(_) => Ok(Completion::Done),
                Err(why) if why.status == 412 || why.code == "NoSuchKey" => Ok(Completion::Refused),
                Err(why) if why.is_missing() => Ok(Completion::Gone { repeated: attempts > 1 }),
                Err(why) => Err(why),
            }
        })?;
        let is_done = completion == Completion::Done || self.is_published(bucket)?;
        Ok(if is_done { Completion::Done } else { completion })
    }
}

impl Unfinished {
    /// Frees its parts, if it is still there.
    pub fn abort(&self, bucket: &Bucket) -> Result<()> {
        bucket.call("abort the upload of", &self.key, async || {
            let query = [("uploadId", &*self.upload_id)];
            let answer = bucket.send(Method::DELETE, &self.key, &query, None).await;
            unless(Failure::is_missing, answer).map(drop)
        })
    }
}

/// What the uploads of one output share.
#[derive(Default)]
pub(crate) struct Uploader {
    /// Sent with the request that starts each.
    pub headers: HeaderMap,
    pub content_type: Option<String>,
    /// The uploads that this process knows of, and has neither completed nor aborted.
    pub known: Mutex<HashSet<Unfinished>>,
    pub sending: AtomicUsize,
}

/// An upload that is being written. Dropping it unfinished aborts it.
pub(crate) struct Upload {
    uploader: Arc<Uploader>,
    bucket: Bucket,
    transaction: String,
    /// Its `upload` is empty until the first part is sent, and again once it is finished.
    staged: Staged,
    filling: Vec<u8>,
    sending: VecDeque<Fetching<String>>,
}

impl Upload {
    pub fn new(
        uploader: &Arc<Uploader>,
        bucket: Bucket,
        key: &str,
        number: usize,
        transaction: &str,
    ) -> Self {
        let attempt = format!("{transaction}-{:016x}", fastrand::u64(..));
        Self {
            uploader: uploader.clone(),
            bucket,
            transaction: transaction.to_owned(),
            staged: Staged {
                key: key.to_owned(),
                number,
                upload: String::new(),
                attempt,
                parts: Vec::new(),
            },
            filling: Vec::new(),
            sending: VecDeque::new(),
        }
    }

    /// Sends the rest, and waits until the store has it all.
    pub fn stage(mut self) -> Result<Staged> {
        if !self.filling.is_empty() || self.next_part() == 0 {
            self.send()?;
        }
        while self.await_part()? {}
        let staged = self.staged.clone();
        self.staged.upload.clear();
        Ok(staged)
    }

    fn next_part(&self) -> usize {
        self.staged.parts.len() + self.sending.len()
    }

    fn part_bytes(&self) -> usize {
        PART_BYTES << (self.next_part() / 1000).saturating_sub(1).min(8)
    }

    fn start(&mut self) -> Result<()> {
        let mut attributes = Attributes::new();
        attributes.insert(Attribute::Metadata(TRANSACTION.into()), self.transaction.clone().into());
        attributes.insert(Attribute::Metadata(ATTEMPT.into()), self.staged.attempt.clone().into());
        if let Some(content_type) = self.uploader.content_type.clone() {
            attributes.insert(Attribute::ContentType, content_type.into());
        }
        let (bucket, key) = (&self.bucket, &self.staged.key);
        let (api, path) = bucket.api(key, self.uploader.headers.clone())?;
        self.staged.upload = bucket.retry("write", key, || {
            let options =
                PutMultipartOptions { attributes: attributes.clone(), ..Default::default() };
            // The answer is awaited even if the run is stopped, or nobody could abort the upload.
            Ok(wait(&Session::default(), api.create_multipart_opts(&path, options))??)
        })?;
        lock(&self.uploader.known).insert(self.staged.unfinished());
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        if self.staged.upload.is_empty() {
            self.start()?;
        }
        while self.uploader.sending.load(Ordering::Relaxed) >= PARTS_AT_ONCE && self.await_part()? {
        }
        let (uploader, bucket) = (self.uploader.clone(), self.bucket.clone());
        let (Unfinished { key, upload_id }, index) = (self.staged.unfinished(), self.next_part());
        let (api, path) = bucket.api(&key, HeaderMap::new())?;
        let bytes = Bytes::from(mem::take(&mut self.filling));
        uploader.sending.fetch_add(1, Ordering::Relaxed);
        self.sending.push_back(Fetching::start(move || {
            let part = bucket.call("write", &key, async || {
                Ok(api.put_part(&path, &upload_id, index, bytes.clone().into()).await?)
            });
            uploader.sending.fetch_sub(1, Ordering::Relaxed);
            Ok(part?.content_id)
        }));
        Ok(())
    }

    /// Waits for the oldest part on its way, and says whether there was one.
    fn await_part(&mut self) -> Result<bool> {
        let Some(part) = self.sending.pop_front() else { return Ok(false) };
        self.staged.parts.push(part.wait()?);
        Ok(true)
    }
}

impl FileSink for Upload {
    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let (size, filled) = (self.part_bytes(), self.filling.len());
            let now;
            (now, bytes) = bytes.split_at(bytes.len().min(size - filled));
            if filled + now.len() > size / 8 {
                self.filling.reserve_exact(size - filled);
            }
            self.filling.extend_from_slice(now);
            if self.filling.len() == size {
                self.send()?;
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Data> {
        Data::new(self.stage()?)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // A part that arrives after the abort could stay in the store.
        self.sending.drain(..).for_each(|part| drop(part.wait()));
        let upload = self.staged.unfinished();
        // If this fails, the transaction's cleanup tries again.
        if !upload.upload_id.is_empty() && upload.abort(&self.bucket.regardless()).is_ok() {
            lock(&self.uploader.known).remove(&upload);
        }
    }
}
