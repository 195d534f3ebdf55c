//! Completing the uploads: once, however often it is tried.
//!
//! Every upload is checked, and then the first is completed before any other. So while the first is
//! still an upload, nothing shows and the decision can be withdrawn. After that the only way is
//! forward, and an object's metadata proves which upload it was.

use std::iter;

use bulk_core::{Error, ErrorKind, Result, plugin::Unpublished};
use bulk_plugin_storage::{Earlier, Names, OnMissingUpload, Placement};
use object_store::PutMode;

use super::{Plan, present::Present};
use crate::{
    bucket::Bucket,
    concurrently::concurrently,
    upload::{Completion, Staged},
};

/// One try at publishing.
pub(super) struct Publication<'a> {
    pub bucket: &'a Bucket,
    pub plan: &'a Plan,
    pub uploads: &'a [Staged],
    /// Whether it is certain that no try came before.
    pub is_first_try: bool,
    pub on_missing: Option<OnMissingUpload>,
}

/// What has become of an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Waiting,
    /// The credentials may not ask, so completing it will tell.
    Unseen,
    Published,
    Missing,
}

impl Publication<'_> {
    pub fn run(&self) -> Result<(), Unpublished> {
        let failed = |is_untouched| {
            if is_untouched { Unpublished::NotCommitted } else { Unpublished::Unknown }
        };
        let states =
            concurrently(self.uploads, |it| self.state(it)).map_err(failed(self.is_first_try))?;
        let is_untouched = self.is_first_try
            || states.first() == Some(&State::Waiting) && !states.contains(&State::Published);
        let among = |wanted: &[State]| -> Vec<&Staged> {
            let all = iter::zip(self.uploads, &states);
            all.filter(|(_, state)| wanted.contains(state)).map(|(upload, _)| upload).collect()
        };
        if let Some(missing) = among(&[State::Missing]).first() {
            self.settle_missing(missing, is_untouched)?;
        }
        let waiting = among(&[State::Waiting, State::Unseen]);
        if let Some(taken) = self.first_taken(&waiting).map_err(failed(is_untouched))? {
            return Err(self.taken(taken, is_untouched));
        }
        let (first, rest) = waiting.split_at(waiting.len().min(1));
        self.complete(first, is_untouched)?;
        self.complete(rest, false)?;
        self.remove_surplus().map_err(Unpublished::Unknown)
    }

    fn state(&self, upload: &Staged) -> Result<State> {
        Ok(match upload.is_there(self.bucket)? {
            Some(true) => State::Waiting,
            _ if !self.is_first_try && upload.is_published(self.bucket)? => State::Published,
            None => State::Unseen,
            Some(false) => State::Missing,
        })
    }

    fn overwrites(&self) -> bool {
        matches!(self.plan.placement, Placement::Replace { .. })
    }

    /// The first of `uploads` whose key another writer has taken since the plan.
    fn first_taken<'a>(&self, uploads: &[&'a Staged]) -> Result<Option<&'a Staged>> {
        if self.overwrites() || uploads.is_empty() {
            return Ok(None);
        }
        let present = Present::list(self.bucket, &self.plan.names, &[])?;
        for &upload in uploads {
            if present.exists(&self.bucket.url(&upload.key))?
                && (self.is_first_try || !upload.is_published(self.bucket)?)
            {
                return Ok(Some(upload));
            }
        }
        Ok(None)
    }

    fn complete(&self, uploads: &[&Staged], is_untouched: bool) -> Result<(), Unpublished> {
        let mode = if self.overwrites() { PutMode::Overwrite } else { PutMode::Create };
        let completions = concurrently(uploads, |upload| upload.complete(self.bucket, &mode));
        let completions = completions.map_err(|error| {
            // Only a refusal can be final, and an attempt before it may have got through.
            let still_waits = |upload: &&Staged| upload.is_there(self.bucket) == Ok(Some(true));
            match is_untouched
                && error.kind() == ErrorKind::Config
                && uploads.iter().all(still_waits)
            {
                true => Unpublished::NotCommitted(error),
                false => Unpublished::Unknown(error),
            }
        })?;
        iter::zip(uploads, completions).try_for_each(|(upload, completion)| match completion {
            Completion::Done => Ok(()),
            Completion::Refused => Err(self.taken(upload, is_untouched)),
            Completion::Gone { repeated } => self.settle_missing(upload, is_untouched && !repeated),
        })
    }

    fn taken(&self, upload: &Staged, is_untouched: bool) -> Unpublished {
        let url = self.bucket.url(&upload.key);
        match self.plan.placement {
            Placement::Append { .. } if is_untouched => Unpublished::NotCommitted(Error::outdated(
                format_args!("another run has written {url} since this one chose its names"),
            )),
            _ if is_untouched => Unpublished::NotCommitted(Names::taken(&url)),
            _ => Unpublished::Unknown(Error::config(format_args!(
                "{url} was written by something else during this commit, which keeps the names \
                 that it began with; move that object away"
            ))),
        }
    }

    /// Succeeds if the commit may go on without an upload that is gone, and has left no object.
    fn settle_missing(&self, upload: &Staged, is_untouched: bool) -> Result<(), Unpublished> {
        let url = self.bucket.url(&upload.key);
        let gone =
            Error::outdated(format_args!("the upload of {url} was aborted before the commit"));
        match self.on_missing {
            _ if is_untouched => Err(Unpublished::NotCommitted(gone)),
            Some(OnMissingUpload::Published) => Ok(()),
            Some(OnMissingUpload::Reload) => {
                self.take_back().map_err(Unpublished::Unknown)?;
                Err(Unpublished::NotCommitted(gone))
            }
            None => Err(Unpublished::Unknown(
                Error::temporary(format_args!(
                    "an interrupted commit left neither the upload of {url} nor its object; set \
                 `out.on_missing_upload` to `published` if a reader has taken the object away, or \
                 to `reload` if the upload was aborted"
                ))
                .never_retried(),
            )),
        }
    }

    /// Removes the objects that the commit has added. Those that it has overwritten stay until the
    /// rows are loaded again.
    fn take_back(&self) -> Result<()> {
        let added = if self.overwrites() { &[] } else { self.uploads };
        let remove = |upload: &Staged| match upload.is_published(self.bucket)? {
            true => self.bucket.remove(&upload.key, None),
            false => Ok(()),
        };
        concurrently(added, remove).map(drop)
    }

    fn remove_surplus(&self) -> Result<()> {
        let surplus: Vec<_> = self.plan.placement.surplus().zip(&self.plan.surplus).collect();
        if surplus.is_empty() {
            return Ok(());
        }
        let present = Present::list(self.bucket, &self.plan.names, &[])?;
        let remove = |&(number, tag): &(usize, &String)| {
            let url = self.plan.names.name(number);
            match present.tag(&url)?.as_ref() == Some(tag) {
                true => self.bucket.remove(self.bucket.key(&url), None),
                false => Ok(()),
            }
        };
        match self.bucket.session.is_journaled() {
            true => concurrently(&surplus, remove).map(drop),
            // Last to first, so that a crash leaves no gap to hide the rest from a later run.
            false => surplus.iter().rev().try_for_each(remove),
        }
    }
}
