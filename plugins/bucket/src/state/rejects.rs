//! The rejects file in a bucket.
//!
//! A run's lines wait in a hidden object beside it. That is removed once they are published, so
//! lines that are no longer staged have been.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
    sync::Arc,
};

use bulk_core::{Error, Result, durable::STAGING_PREFIX, plugin::FileSink};
use bulk_plugin_storage::split_path;
use object_store::PutMode;

use crate::{
    bucket::{Bucket, Head},
    upload::{Completion, TRANSACTION, Upload},
};

pub(super) fn staged_key(key: &str, id: &str) -> String {
    format!("{}{STAGING_PREFIX}{id}.rejects", split_path(key).0)
}

pub(super) fn stage(bucket: &Bucket, key: &str, id: &str, local: &Path) -> Result<()> {
    let file = File::open(local).map_err(|why| Error::io("cannot read the staged rejects", why))?;
    write(bucket, &staged_key(key, id), id, vec![Box::new(file)], &PutMode::Overwrite)
}

pub(super) fn publish(bucket: &Bucket, key: &str, id: &str, appends: bool) -> Result<()> {
    let staged_key = staged_key(key, id);
    let Some(staged) = bucket.head(&staged_key)? else { return Ok(()) };
    let earlier = bucket.head(key)?;
    let is_done =
        |earlier: &Head| earlier.metadata(TRANSACTION) == Some(id) || appends && staged.size == 0;
    if !earlier.as_ref().is_some_and(is_done) {
        let read = |key: &str, head: &Head| bucket.read(key, head.tag(), 0..head.size);
        let lines = read(&staged_key, &staged)?;
        match earlier {
            _ if !appends => write(bucket, key, id, vec![lines], &PutMode::Overwrite)?,
            None => write(bucket, key, id, vec![lines], &PutMode::Create)?,
            Some(head) => {
                let files = vec![read(key, &head)?, lines];
                write(bucket, key, id, files, &PutMode::Update(head.version))?;
            }
        }
    }
    bucket.remove(&staged_key, None)
}

/// Writes the lines of `files`, and ends the last of each if an editor has not.
fn write(
    bucket: &Bucket,
    key: &str,
    id: &str,
    files: Vec<Box<dyn Read + Send>>,
    mode: &PutMode,
) -> Result<()> {
    let mut upload = Upload::new(&Arc::default(), bucket.clone(), key, 0, id);
    for file in files {
        let (mut file, mut last) = (BufReader::with_capacity(256 << 10, file), b'\n');
        while let bytes @ [.., end] =
            file.fill_buf().map_err(|why| Error::io("cannot read the rejects", why))?
        {
            upload.write(bytes)?;
            let count = bytes.len();
            last = *end;
            file.consume(count);
        }
        if last != b'\n' {
            upload.write(b"\n")?;
        }
    }
    let staged = upload.stage()?;
    let error = match staged.complete(bucket, mode) {
        Ok(Completion::Done) => return Ok(()),
        Ok(_) => Error::temporary(format_args!("{} changed while it was written", bucket.url(key))),
        Err(error) => error,
    };
    drop(staged.unfinished().abort(bucket));
    Err(error)
}
