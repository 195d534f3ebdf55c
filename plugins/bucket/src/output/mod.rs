//! The output to a bucket.
//!
//! Each output is an upload under its final key, which the commit completes. Nothing else is written
//! to the bucket, so nothing shows, and no notification fires, before then.

mod present;
mod publish;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use bulk_core::{
    Error, ErrorKind, PluginTask, Result, Session, lock,
    plugin::{
        Data, FileOutputPlugin, FileSink, Lease, Needs, Outline, OutputReport, OutputRequest,
        Target, Unpublished,
    },
};
use bulk_plugin_storage::{IfExists, Names, OnMissingUpload, Placement, SequenceFormat};
use http::{HeaderMap, HeaderValue};
use serde::{Deserialize, Serialize};

use self::{present::Present, publish::Publication};
use crate::{
    ObjectUrl, Provider,
    bucket::{Bucket, Buckets},
    concurrently::concurrently,
    upload::{Staged, Upload, Uploader},
    url::path_of,
};

/// The options of every output to a bucket.
#[derive(Clone, Copy, Debug, Default, PluginTask)]
pub struct OutputOptions {
    /// What to do with the objects of earlier runs. By default they are replaced, unless the input
    /// continues from a config diff or the job has `path`: then they stop the job.
    #[task(operational)]
    pub if_exists: Option<IfExists>,
    /// Whether a run that rejects every row may commit.
    #[task(default, operational)]
    pub allow_empty: bool,
    /// What to do when an interrupted commit finds neither an upload nor its object. By default
    /// that stops the job.
    #[task(operational)]
    pub on_missing_upload: Option<OnMissingUpload>,
}

/// The URLs that an output's options give. `path` is a URL itself, or else a key in `bucket`.
pub fn output_names(
    scheme: &'static str,
    bucket: Option<&str>,
    path: Option<&str>,
    path_prefix: Option<&str>,
    sequence_format: &SequenceFormat,
    file_ext: Option<&str>,
) -> Result<Names> {
    let url = |key: &str| match (bucket, ObjectUrl::is_url(scheme, key)) {
        (Some(bucket), false) => Ok(ObjectUrl::new(scheme, bucket, key)?.to_string()),
        (_, true) => Ok(ObjectUrl::parse(scheme, key)?.within(bucket)?.to_string()),
        (None, false) => Err(Error::config(format_args!(
            "the option `bucket` is required, unless `path` is a URL that starts with {scheme}://"
        ))),
    };
    let (path, prefix) = (path.map(url).transpose()?, path_prefix.map(url).transpose()?);
    Names::new(path.as_deref(), prefix.as_deref(), sequence_format, file_ext)
}

/// Writes an object for each output.
pub struct ObjectOutput {
    buckets: Buckets,
    /// As URLs.
    names: Names,
    options: OutputOptions,
    uploader: Arc<Uploader>,
    /// The transaction that this process has begun, until it first tries to publish.
    unpublished: Mutex<Option<String>>,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    names: Names,
    outputs: usize,
    placement: Placement,
    /// The ETag of each surplus object, so that one that is written later is not removed.
    surplus: Vec<String>,
}

impl Plan {
    fn url(&self, number: usize) -> String {
        self.placement.name(&self.names, number)
    }
}

impl ObjectOutput {
    /// Writes objects whose `names` are URLs. Each upload starts with `headers`.
    pub fn new(
        provider: Arc<dyn Provider>,
        names: Names,
        options: OutputOptions,
        headers: HeaderMap,
        content_type: Option<String>,
    ) -> Result<Self> {
        path_of(ObjectUrl::parse(provider.scheme(), &names.name(0))?.key)?;
        if content_type.as_deref().is_some_and(|it| HeaderValue::from_str(it).is_err()) {
            return Err(Error::config("`content_type` has a character that a header cannot hold"));
        }
        let uploader = Arc::new(Uploader { headers, content_type, ..Uploader::default() });
        Ok(Self {
            buckets: Buckets::new(provider),
            names,
            options,
            uploader,
            unpublished: Mutex::default(),
        })
    }

    fn open(&self, session: &Session, plan: &Data) -> Result<(Plan, Bucket)> {
        let plan: Plan = plan.read()?;
        let (bucket, _) = self.buckets.locate(session, &plan.names.prefix)?;
        Ok((plan, bucket))
    }

    /// The objects of earlier runs. Credentials that may only write cannot show them, and so serve
    /// only a job that asks to overwrite whatever is there.
    fn present<'a>(&self, bucket: &'a Bucket, sources: &'a [String]) -> Result<Present<'a>> {
        Present::list(bucket, &self.names, sources).or_else(|error| {
            let stem = self.names.stem();
            if error.kind() != ErrorKind::Config || !bucket.denies_listing(bucket.key(&stem))? {
                return Err(error);
            } else if !matches!(self.options.if_exists, Some(IfExists::Replace)) {
                return Err(error.note(
                    "If these credentials may only write, set `out.if_exists: replace`. Objects of \
                     the same names are then overwritten, and an earlier run's others stay.",
                ));
            }
            tracing::info!("{stem} may not be listed, so no object of an earlier run is removed");
            Ok(Present::nothing(bucket))
        })
    }

    fn learn(&self, reports: &[&OutputReport]) -> Result<Vec<Staged>> {
        let staged = reports.iter().map(|report| report.receipt.data.read());
        let staged: Vec<Staged> = staged.collect::<Result<_>>()?;
        lock(&self.uploader.known).extend(staged.iter().map(Staged::unfinished));
        Ok(staged)
    }
}

impl Target for ObjectOutput {
    fn needs(&self) -> Needs {
        let (one_stream, allow_empty) = (self.names.exact, self.options.allow_empty);
        Needs { one_stream, allow_empty, remote: true, numbered: true, ..Needs::default() }
    }

    fn writes(&self, path: &std::path::Path) -> bool {
        path.to_str().is_some_and(|url| self.names.has(url))
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        let (bucket, _) = self.buckets.locate(session, &self.names.prefix)?;
        let present = self.present(&bucket, request.sources)?;
        let placement = self.names.place(self.options.if_exists, request, &present)?;
        if let Placement::Append { .. } = placement {
            self.names.check_unread(&present)?;
        }
        let tag = |number| present.tag(&self.names.name(number)).map(Option::unwrap_or_default);
        let surplus = placement.surplus().map(tag).collect::<Result<_>>()?;
        Data::new(Plan { names: self.names.clone(), outputs: request.outputs, placement, surplus })
    }

    fn outline(
        &self,
        session: &Session,
        _request: &OutputRequest<'_>,
        plan: &Data,
    ) -> Result<Outline> {
        let (Plan { names, outputs, placement, .. }, bucket) = self.open(session, plan)?;
        names.outline(&placement, outputs, &self.present(&bucket, &[])?)
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        *lock(&self.unpublished) = Some(session.id().to_owned());
        let (_, bucket) = self.open(session, plan)?;
        let orphans = || Orphans { bucket: bucket.regardless(), uploader: self.uploader.clone() };
        Ok(Lease::new((!session.is_journaled()).then(orphans)))
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        let (plan, bucket) = self.open(session, plan)?;
        let staged: Staged = report.receipt.data.read()?;
        let has_its_name = bucket.url(&staged.key) == plan.url(staged.number);
        Ok(has_its_name && staged.is_there(&bucket)? == Some(true))
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        let is_first_try = lock(&self.unpublished).take().is_some_and(|id| id == session.id());
        let (plan, bucket) = self.open(session, plan).map_err(Unpublished::Unknown)?;
        let staged = self.learn(reports).map_err(Unpublished::Unknown)?;
        let appends = matches!(plan.placement, Placement::Append { .. });
        let wanted = staged.into_iter().zip(reports).filter(|(_, it)| !appends || it.rows > 0);
        let uploads: Vec<Staged> = wanted.map(|(staged, _)| staged).collect();
        let on_missing = self.options.on_missing_upload;
        Publication { bucket: &bucket, plan: &plan, uploads: &uploads, is_first_try, on_missing }
            .run()?;
        let mut known = lock(&self.uploader.known);
        uploads.iter().for_each(|staged| _ = known.remove(&staged.unfinished()));
        // Other uploads to these keys are what killed runs and repeated tasks left. Only between
        // runs that overwrite, and hold no lock, could one still be wanted.
        let overwrites = matches!(plan.placement, Placement::Replace { .. });
        if !overwrites || session.is_journaled() || session.is_spread() {
            abort_others(&bucket, &plan, uploads.iter().map(|it| bucket.url(&it.key)).collect());
        }
        Ok(())
    }

    fn discard(&self, _session: &Session, _plan: &Data, reports: &[&OutputReport]) -> Result<()> {
        self.learn(reports).map(drop)
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        let (plan, bucket) = self.open(session, plan)?;
        abort_known(&bucket, &self.uploader)?;
        // Only a listing shows the uploads of a worker whose outcome has not counted.
        if session.is_cleanup() || session.is_spread() {
            abort_others(&bucket, &plan, (0..plan.outputs).map(|it| plan.url(it)).collect());
        }
        Ok(())
    }
}

impl FileOutputPlugin for ObjectOutput {
    fn create(&self, session: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        let url = plan.read::<Plan>()?.url(number);
        let (bucket, key) = self.buckets.locate(session, &url)?;
        Ok(Box::new(Upload::new(&self.uploader, bucket, key, number, session.id())))
    }
}

fn abort_known(bucket: &Bucket, uploader: &Uploader) -> Result<()> {
    let known: Vec<_> = lock(&uploader.known).iter().cloned().collect();
    concurrently(&known, |upload| {
        upload.abort(bucket).map(|()| lock(&uploader.known).remove(upload))
    })
    .map(drop)
}

/// Aborts every upload to one of `urls`, as far as the store and the credentials allow.
fn abort_others(bucket: &Bucket, plan: &Plan, urls: HashSet<String>) {
    if urls.is_empty() {
        return;
    }
    let aborted = bucket.unfinished(bucket.key(&plan.names.stem())).and_then(|mut uploads| {
        uploads.retain(|upload| urls.contains(&bucket.url(&upload.key)));
        concurrently(&uploads, |upload| upload.abort(bucket))
    });
    if let Err(error) = aborted {
        tracing::debug!("the uploads of earlier attempts are left to the bucket: {error}");
    }
}

/// Aborts what a transaction with no journal leaves, which no later run could complete.
struct Orphans {
    bucket: Bucket,
    uploader: Arc<Uploader>,
}

impl Drop for Orphans {
    fn drop(&mut self) {
        if let Err(error) = abort_known(&self.bucket, &self.uploader) {
            tracing::warn!("{error}");
        }
    }
}
