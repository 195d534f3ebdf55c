//! The `s3` output.

use std::sync::Arc;

use bulk_core::{
    Result, bulk_plugin,
    config::{FromText, Ignored},
    plugin::FileOutputPlugin,
};
use bulk_plugin_bucket::{ObjectOutput, OutputOptions, forward_output, output_names};
use bulk_plugin_storage::{Made, Names, SequenceFormat};
use http::{HeaderMap, HeaderValue};

use crate::{Connection, SCHEME, connection::HttpProxy};

/// Writes an object for each task to Amazon S3 or a compatible store. The objects appear when the
/// run commits, each whole.
#[bulk_plugin(file_output, name = "s3", schemes = ["s3"])]
#[task(check = Self::check)]
pub struct S3Output {
    /// The bucket, unless `path` is a URL.
    bucket: Option<String>,
    /// The start of each object's key.
    path_prefix: Option<String>,
    /// The end of each object's key. No dot is added.
    file_ext: Option<String>,
    /// The middle of each object's key: a printf pattern that is given the task's number and 0.
    #[task(default = ".%03d.%02d")]
    sequence_format: SequenceFormat,
    /// The one object to write, in place of `path_prefix` and `file_ext`: its `s3://` URL, or with
    /// `bucket` its key.
    path: Option<String>,
    /// The access control list of the objects, such as `BucketOwnerFullControl`.
    canned_acl: Option<CannedAcl>,
    /// The `Content-Type` of the objects.
    content_type: Option<String>,
    #[task(flatten)]
    options: OutputOptions,
    #[task(flatten)]
    connection: Connection,
    /// The older spelling of `http_proxy.host`.
    #[task(operational)]
    proxy_host: Option<String>,
    /// The older spelling of `http_proxy.port`.
    #[task(operational)]
    proxy_port: Option<u16>,
    /// Has no effect, since nothing is kept on the disk.
    tmp_path: Ignored,
    /// Has no effect.
    tmp_path_prefix: Ignored,
    #[task(flatten)]
    objects: Made<ObjectOutput>,
}

/// One of the access control lists that S3 has a name for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CannedAcl(pub &'static str);

impl FromText for CannedAcl {
    const EXPECTED: &'static str = "Private, PublicRead, PublicReadWrite, AuthenticatedRead, \
        LogDeliveryWrite, BucketOwnerRead, BucketOwnerFullControl or AwsExecRead";

    fn from_text(text: &str) -> Result<Self, String> {
        const NAMES: [&str; 8] = [
            "private",
            "public-read",
            "public-read-write",
            "authenticated-read",
            "log-delivery-write",
            "bucket-owner-read",
            "bucket-owner-full-control",
            "aws-exec-read",
        ];
        let is_meant =
            |name: &&str| name.replace('-', "").eq_ignore_ascii_case(&text.replace('-', ""));
        NAMES
            .into_iter()
            .find(is_meant)
            .map(Self)
            .ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

impl S3Output {
    fn check(&self) -> Result<()> {
        self.target().map(drop)
    }

    fn connection(&self) -> Connection {
        let mut connection = self.connection.clone();
        if self.bucket.is_some() {
            connection.credentials.default_to_basic();
        }
        let older = |host| HttpProxy {
            host,
            port: None,
            user: None,
            password: None,
            https: true,
            protocol: None,
        };
        let proxy = connection.http_proxy.or(self.proxy_host.clone().map(older));
        connection.http_proxy =
            proxy.map(|proxy| HttpProxy { port: proxy.port.or(self.proxy_port), ..proxy });
        connection
    }

    fn target(&self) -> Result<&ObjectOutput> {
        self.objects.get(|| {
            let (path, prefix) = (self.path.as_deref(), self.path_prefix.as_deref());
            let (bucket, extension) = (self.bucket.as_deref(), self.file_ext.as_deref());
            let names =
                output_names(SCHEME, bucket, path, prefix, &self.sequence_format, extension)?;
            let headers = headers(self.canned_acl);
            ObjectOutput::new(
                Arc::new(self.connection()),
                names,
                self.options,
                headers,
                self.content_type.clone(),
            )
        })
    }
}

forward_output!(S3Output);

/// The output to the `s3://` URLs `names`, for a plugin that has options of its own.
pub fn objects(
    connection: Connection,
    names: Names,
    options: OutputOptions,
    acl: Option<CannedAcl>,
) -> Result<Arc<dyn FileOutputPlugin>> {
    Ok(Arc::new(ObjectOutput::new(Arc::new(connection), names, options, headers(acl), None)?))
}

/// What each upload starts with.
fn headers(acl: Option<CannedAcl>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if let Some(CannedAcl(name)) = acl {
        headers.insert("x-amz-acl", HeaderValue::from_static(name));
    }
    headers
}
