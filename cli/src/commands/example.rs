//! `bulk example`.

use std::{
    io::{self, Read},
    path::{self, PathBuf},
};

use bulk_core::{Error, Result, config::to_yaml, printable};
use clap::Args;
use flate2::{Compression, read::GzEncoder};

use super::{create, print, shell_word};

const ORDERS: &str = "\
id,item,price,paid,ordered,note
1,Kettle,24.90,true,2025-03-14 09:26:53,
2,\"Cups, set of 6\",18.00,true,2025-03-14 11:05:10,gift
3,Teapot,31.50,false,2025-03-15 16:40:02,\"engrave \"\"Tea time\"\"\"
4,Crème jug,7.25,true,2025-03-17 08:12:45,
";

/// Write a sample file and a seed job to try guess, preview and run on
#[derive(Args)]
pub struct ExampleCommand {
    /// The folder to write them to
    #[arg(value_name = "DIR", default_value = "bulk-example")]
    folder: PathBuf,
}

impl ExampleCommand {
    pub fn execute(self) -> Result<()> {
        let folder = self.folder.display().to_string();
        let unwritable = |why| Error::io(format_args!("cannot write to {folder}"), why);
        let (seed, sample) = self.contents().map_err(unwritable)?;
        create(&self.folder.join("seed.yml"), seed.as_bytes())?;
        create(&self.folder.join("csv/sample_01.csv.gz"), &sample)?;
        let word = |name| shell_word(&printable(&self.folder.join(name).display().to_string()));
        let (seed, job) = (word("seed.yml"), word("job.yml"));
        print(&format!(
            "Wrote a sample file and a seed job. Try:\n\n  bulk guess {seed} -o {job}\n  \
             bulk preview {job}\n  bulk run {job}\n"
        ))
    }

    /// The seed job and the sample file.
    fn contents(&self) -> io::Result<(String, Vec<u8>)> {
        let prefix = path::absolute(self.folder.join("csv/sample_"))?;
        let prefix = to_yaml(&prefix.to_string_lossy().into());
        let seed = format!("in:\n  type: file\n  path_prefix: {prefix}out:\n  type: stdout\n");
        let mut sample = Vec::new();
        GzEncoder::new(ORDERS.as_bytes(), Compression::default()).read_to_end(&mut sample)?;
        Ok((seed, sample))
    }
}
