//! A run's state in a bucket: its diff, its journal and lock, its rejects and its report.

mod journal;
mod rejects;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};

use bulk_core::{
    Error, JobFile, Result, Session,
    config::{self, Loader, Node, Setting},
    journal::{LockedFile, RemoteStore, StateStore},
    lock,
};
use bytes::Bytes;
use object_store::PutMode;

use self::journal::{Held, Journal};
use crate::{
    ObjectUrl, Provider,
    bucket::{Bucket, Buckets},
    url::path_of,
};

/// Makes a provider from the section of a job, or from nothing but the environment.
type Load = fn(Option<&Node>) -> Result<Arc<dyn Provider>>;

/// State at the URLs of one store.
pub struct BucketState {
    session: Session,
    scheme: &'static str,
    /// The job's output and input, if they are of this store.
    sections: Vec<Node>,
    load: Load,
    buckets: Mutex<HashMap<String, Bucket>>,
    /// How to replace each file that has been read, if nobody else has since.
    seen: Mutex<HashMap<PathBuf, PutMode>>,
    locks: Mutex<Vec<Weak<Held>>>,
    /// The tables of one run add to one rejects file, in turn.
    publishing: Mutex<()>,
}

impl BucketState {
    /// State at the URLs of `scheme`. A bucket that the `job` reads or writes, with a plugin of one
    /// of these `types`, is reached as that plugin reaches it. Any other is reached by a
    /// provider with no options, which takes the endpoint and the credentials from the environment.
    pub fn new<P: Provider + Setting + 'static>(
        session: &Session,
        job: Option<&JobFile>,
        scheme: &'static str,
        types: &[&str],
    ) -> Self {
        let is_own = |section: &&Node| {
            let name = section.get("type").map(|it| it.get("name").unwrap_or(it));
            name.and_then(Node::text).is_some_and(|name| types.contains(&name))
        };
        let sections = ["out", "in"].into_iter().filter_map(|key| job?.root().get(key));
        let load: Load = |section| {
            let provider: P = match section {
                None => config::from_yaml("{}")?,
                // The job's own loader says what is wrong with the section.
                Some(section) => {
                    Loader::default().load(section).map_or_else(|| section.load(), Ok)?
                }
            };
            Ok(Arc::new(provider))
        };
        Self {
            session: session.clone(),
            scheme,
            sections: sections.filter(is_own).cloned().collect(),
            load,
            buckets: Mutex::default(),
            seen: Mutex::default(),
            locks: Mutex::default(),
            publishing: Mutex::default(),
        }
    }

    /// The bucket of `path`, whose calls go on when the run is stopped, and the key.
    fn locate<'a>(&self, path: &'a Path) -> Result<(Bucket, &'a str)> {
        let url = ObjectUrl::parse(self.scheme, path.to_str().unwrap_or_default())?;
        if url.key.is_empty() || url.key.ends_with('/') {
            return Err(Error::config(format_args!(
                "{url} is a folder; add the name of an object"
            )));
        }
        path_of(url.key)?;
        let mut buckets = lock(&self.buckets);
        if let Some(bucket) = buckets.get(url.bucket) {
            return Ok((bucket.clone(), url.key));
        }
        let names_it = |section: &&Node| {
            let text = |key| section.get(key).and_then(Node::text);
            let in_path = || Some(ObjectUrl::parse(self.scheme, text("path")?).ok()?.bucket);
            text("bucket").or_else(in_path) == Some(url.bucket)
        };
        let provider = (self.load)(self.sections.iter().find(names_it))?;
        let bucket = Buckets::new(provider).get(&self.session, url.bucket)?.regardless();
        buckets.insert(url.bucket.to_owned(), bucket.clone());
        Ok((bucket, url.key))
    }

    /// Fails unless this run still has every lock that it took.
    fn check_locks(&self) -> Result<()> {
        lock(&self.locks).iter().filter_map(Weak::upgrade).try_for_each(|held| held.renew())
    }
}

impl StateStore for BucketState {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let (bucket, key) = self.locate(path)?;
        let (head, bytes) = bucket.get(key)?.unzip();
        let mode = head.map_or(PutMode::Create, |head| PutMode::Update(head.version));
        lock(&self.seen).insert(path.to_owned(), mode);
        Ok(bytes.map(Vec::from))
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let (bucket, key) = self.locate(path)?;
        self.check_locks()?;
        let mode = lock(&self.seen).get(path).cloned().unwrap_or(PutMode::Overwrite);
        let version = match bucket.put(key, Bytes::copy_from_slice(bytes), &mode)? {
            Some(version) => Some(version),
            None => bucket.get(key)?.filter(|(_, now)| now == bytes).map(|(head, _)| head.version),
        };
        let version = version.ok_or_else(|| {
            let url = bucket.url(key);
            Error::temporary(format_args!("{url} was changed by something else during the run"))
                .never_retried()
        })?;
        lock(&self.seen).insert(path.to_owned(), PutMode::Update(version));
        Ok(())
    }

    fn lock(&self, path: &Path) -> Result<Option<Box<dyn LockedFile>>> {
        let (bucket, key) = self.locate(path)?;
        let Some(journal) = Journal::lock(&self.session, bucket, key)? else { return Ok(None) };
        lock(&self.locks).push(journal.held());
        Ok(Some(Box::new(journal)))
    }
}

impl RemoteStore for BucketState {
    fn check(&self, path: &Path) -> Result<()> {
        let (bucket, key) = self.locate(path)?;
        bucket.head(key).map(drop)
    }

    fn stage(&self, path: &Path, id: &str, local: &Path) -> Result<()> {
        let (bucket, key) = self.locate(path)?;
        self.check_locks()?;
        rejects::stage(&bucket, key, id, local)
    }

    fn publish(&self, path: &Path, id: &str, appends: bool) -> Result<()> {
        let (bucket, key) = self.locate(path)?;
        self.check_locks()?;
        let _turn = lock(&self.publishing);
        rejects::publish(&bucket, key, id, appends)
    }

    fn unstage(&self, path: &Path, id: &str) -> Result<()> {
        let (bucket, key) = self.locate(path)?;
        bucket.remove(&rejects::staged_key(key, id), None)
    }
}
