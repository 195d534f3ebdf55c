//! A formatter, its encoders and a file output, as one output.

use std::{iter, path::Path, sync::Arc};

use crate::{
    Result, Schema, Session,
    page::Page,
    plugin::{
        Appender, Block, Data, EncoderPlugin, FileOutputPlugin, FileSink, Formatter,
        FormatterPlugin, Framing, Lease, Needs, Note, Outline, Output, OutputPlugin, OutputReport,
        OutputRequest, PageEncoder, Receipt, Target, Unpublished,
    },
    reject::Rejects,
};

/// The output that a job gets when `out` names a file output.
pub struct FileTarget {
    output: Arc<dyn FileOutputPlugin>,
    formatter: Arc<dyn FormatterPlugin>,
    /// In the order that bytes pass through them.
    encoders: Arc<[Arc<dyn EncoderPlugin>]>,
}

impl FileTarget {
    /// Writes files to `output` through `encoders`, the first of which is nearest the file.
    pub fn new(
        output: Arc<dyn FileOutputPlugin>,
        formatter: Arc<dyn FormatterPlugin>,
        encoders: Vec<Arc<dyn EncoderPlugin>>,
    ) -> Self {
        Self { output, formatter, encoders: encoders.into_iter().rev().collect() }
    }
}

impl Target for FileTarget {
    fn needs(&self) -> Needs {
        Needs { chunk_bytes: self.formatter.chunk_bytes(), ..self.output.needs() }
    }

    fn writes(&self, path: &Path) -> bool {
        self.output.writes(path)
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        self.output.plan(session, request)
    }

    fn outline(
        &self,
        session: &Session,
        request: &OutputRequest<'_>,
        plan: &Data,
    ) -> Result<Outline> {
        self.output.outline(session, request, plan)
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        self.output.begin(session, plan)
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        self.output.holds(session, plan, report)
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        self.output.publish(session, plan, reports)
    }

    fn discard(&self, session: &Session, plan: &Data, reports: &[&OutputReport]) -> Result<()> {
        self.output.discard(session, plan, reports)
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        self.output.cleanup(session, plan)
    }

    fn sweep(&self, session: &Session) -> Result<()> {
        self.output.sweep(session)
    }
}

impl OutputPlugin for FileTarget {
    fn open(&self, _session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        Ok(Box::new(OpenTarget {
            output: self.output.clone(),
            formatter: self.formatter.open(schema)?,
            encoders: self.encoders.clone(),
            plan: plan.clone(),
        }))
    }
}

struct OpenTarget {
    output: Arc<dyn FileOutputPlugin>,
    formatter: Box<dyn Formatter>,
    encoders: Arc<[Arc<dyn EncoderPlugin>]>,
    plan: Data,
}

impl Output for OpenTarget {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(ChunkEncoder {
            formatter: self.formatter.encoder(buffer),
            encoders: &self.encoders,
        })
    }

    fn appender(&self, session: &Session, number: usize) -> Result<Box<dyn Appender + '_>> {
        let encoders = self.encoders.iter().map(|encoder| encoder.framing());
        let mut file = FileAppender {
            sink: self.output.create(session, &self.plan, number)?,
            layers: iter::once(self.formatter.framing()).chain(encoders).collect(),
            encoders: &self.encoders,
            bytes: 0,
        };
        for layer in (0..file.layers.len()).rev() {
            let head = file.layers[layer].head()?;
            file.write_framing(layer, head)?;
        }
        Ok(Box::new(file))
    }
}

/// The length and the note of a block as it left each layer.
type Trail = Vec<(usize, Note)>;

/// Passes `bytes` through `encoders`, and adds to the trail.
fn encode(
    encoders: &[Arc<dyn EncoderPlugin>],
    bytes: &mut Vec<u8>,
    trail: &mut Trail,
) -> Result<()> {
    for encoder in encoders {
        if bytes.is_empty() {
            break;
        }
        let block = encoder.encode(bytes)?;
        // The copy keeps the large buffer, which is the one worth reusing.
        bytes.clone_from(&block.bytes);
        trail.push((bytes.len(), block.note));
    }
    Ok(())
}

struct ChunkEncoder<'a> {
    formatter: Box<dyn PageEncoder + 'a>,
    encoders: &'a [Arc<dyn EncoderPlugin>],
}

impl PageEncoder for ChunkEncoder<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        self.formatter.push(page, rejects)
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        let Block { mut bytes, note } = self.formatter.finish()?;
        let mut trail = vec![(bytes.len(), note)];
        encode(self.encoders, &mut bytes, &mut trail)?;
        Ok(Block { bytes, note: Note::new(trail) })
    }
}

struct FileAppender<'a> {
    sink: Box<dyn FileSink>,
    /// The formatter's framing, then each encoder's.
    layers: Vec<Box<dyn Framing + 'a>>,
    encoders: &'a [Arc<dyn EncoderPlugin>],
    bytes: u64,
}

impl FileAppender<'_> {
    /// Writes a layer's head or tail, which is a block to the layers after it.
    fn write_framing(&mut self, layer: usize, mut bytes: Vec<u8>) -> Result<()> {
        let mut trail = Trail::new();
        encode(&self.encoders[layer..], &mut bytes, &mut trail)?;
        self.write(layer + 1, &bytes, trail)
    }

    fn write(&mut self, first_layer: usize, bytes: &[u8], trail: Trail) -> Result<()> {
        for (framing, (len, note)) in iter::zip(&mut self.layers[first_layer..], trail) {
            framing.add(len, note)?;
        }
        self.bytes += bytes.len() as u64;
        if bytes.is_empty() { Ok(()) } else { self.sink.write(bytes) }
    }
}

impl Appender for FileAppender<'_> {
    fn append(&mut self, bytes: &[u8], note: Note) -> Result<()> {
        self.write(0, bytes, note.take()?)
    }

    fn finish(mut self: Box<Self>) -> Result<Receipt> {
        for layer in 0..self.layers.len() {
            let tail = self.layers[layer].tail()?;
            self.write_framing(layer, tail)?;
        }
        Ok(Receipt { bytes: self.bytes, data: self.sink.finish()? })
    }
}
