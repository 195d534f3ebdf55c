//! A custom binary with an input, a filter, an output and an executor that fail on request.
//!
//! Each is named `faulty`, and does what its counterpart in `plain.yml` does, until it reaches the
//! call that the file `fault` names. That holds, say, `Cutter::next temporary 2`: the call, an error
//! kind or `panic`, and how many times.

use std::{
    fs,
    process::ExitCode,
    sync::atomic::{AtomicUsize, Ordering},
};

use bulk_core::{
    Error, Job, JobFile, Registry, Result, Schema, Session, bulk_plugin,
    config::Secret,
    exec::{LocalExecutor, Work},
    page::Page,
    plugin::*,
    reject::Rejects,
};

fn main() -> ExitCode {
    bulk_cli::main()
}

fn reach(call: &str) -> Result<()> {
    static REACHED: AtomicUsize = AtomicUsize::new(0);
    let fault = fs::read_to_string("fault").unwrap_or_default();
    let [named, how, times] = fault.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    if named != call {
        return Ok(());
    }
    let count = REACHED.fetch_add(1, Ordering::Relaxed) + 1;
    match how {
        _ if count > times.parse().unwrap() => Ok(()),
        "panic" => panic!("{call} gave way"),
        _ => Err(Error::new(serde_yaml::from_str(how).unwrap(), format!("{call} failure {count}"))),
    }
}

/// The plugins of `plain.yml`, with the cursor that the diff gave to the faulty input.
fn plain(last_path: Option<&str>) -> Job {
    let mut file = JobFile::read("plain.yml").unwrap();
    last_path.inspect(|path| file.set("in.last_path", path).unwrap());
    Job::load(&file, &Registry::new().unwrap()).unwrap()
}

/// What a plain plugin has opened.
struct Faulty<T: ?Sized>(Box<T>);

/// An input that fails on request.
#[bulk_plugin(input, name = "faulty")]
struct FaultyInput {
    /// The cursor.
    last_path: Option<String>,
    /// Stands for a credential. `expired` is refused.
    password: Option<Secret>,
}

impl InputPlugin for FaultyInput {
    fn plan(&self, session: &Session, request: &InputRequest<'_>) -> Result<InputPlan> {
        reach("InputPlugin::plan")?;
        if self.password.as_ref().is_some_and(|password| password.expose() == "expired") {
            return Err(Error::config("the password is refused"));
        }
        plain(self.last_path.as_deref()).input.plan(session, request)
    }

    fn open(&self, session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>> {
        reach("InputPlugin::open")?;
        Ok(Box::new(Faulty(plain(None).input.open(session, plan)?)))
    }

    fn next_diff(&self, plan: &InputPlan, receipts: &[&Receipt]) -> Result<Diff> {
        reach("InputPlugin::next_diff")?;
        plain(self.last_path.as_deref()).input.next_diff(plan, receipts)
    }

    fn commit(&self, _: &Session, _: &InputPlan) -> Result<()> {
        reach("InputPlugin::commit")
    }

    fn cleanup(&self, _: &Session, _: &InputPlan) -> Result<()> {
        reach("InputPlugin::cleanup")
    }
}

impl Input for Faulty<dyn Input> {
    fn cut(&self, session: &Session, task: &InputTask, bytes: u64) -> Result<Box<dyn Cutter>> {
        reach("Input::cut")?;
        Ok(Box::new(Faulty(self.0.cut(session, task, bytes)?)))
    }
}

impl Cutter for Faulty<dyn Cutter> {
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        reach("Cutter::next")?;
        Ok(self.0.next()?.map(|chunk| Box::new(Faulty(chunk)) as _))
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        reach("Cutter::finish")?;
        self.0.finish()
    }
}

impl Chunk for Faulty<dyn Chunk> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read(&mut self, before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let seam = self.0.read(before, pages)?;
        reach("Chunk::read").map(|()| seam)
    }
}

/// A filter that fails on request.
#[bulk_plugin(filter, name = "faulty")]
struct FaultyFilter {
    /// Whether it sees pages in order.
    ordered: bool,
}

impl FilterPlugin for FaultyFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        reach("FilterPlugin::open")?;
        let filter = match self.ordered {
            true => Filter::Ordered(Box::new(|| Box::new(InOrder))),
            false => Filter::parallel(|page, _| reach("PageFilter::apply").map(|()| page)),
        };
        Ok((input.clone(), filter))
    }

    fn commit(&self, _: &Session) -> Result<()> {
        reach("FilterPlugin::commit")
    }
}

struct InOrder;

impl OrderedFilter for InOrder {
    fn apply(&mut self, page: Page, _: &mut Rejects) -> Result<Page> {
        reach("OrderedFilter::apply").map(|()| page)
    }

    fn finish(&mut self) -> Result<()> {
        reach("OrderedFilter::finish")
    }
}

/// An output that fails on request.
#[bulk_plugin(output, name = "faulty")]
struct FaultyOutput;

impl Target for FaultyOutput {
    fn needs(&self) -> Needs {
        plain(None).output.needs()
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        reach("Target::plan")?;
        plain(None).output.plan(session, request)
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        let lease = plain(None).output.begin(session, plan)?;
        reach("Target::begin").map(|()| lease)
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        plain(None).output.holds(session, plan, report)
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        reach("Target::publish").map_err(Unpublished::NotCommitted)?;
        plain(None).output.publish(session, plan, reports)?;
        reach("Target::publish/reply").map_err(Unpublished::Unknown)
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        reach("Target::cleanup")?;
        plain(None).output.cleanup(session, plan)
    }
}

impl OutputPlugin for FaultyOutput {
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        reach("OutputPlugin::open")?;
        Ok(Box::new(Faulty(plain(None).output.open(session, schema, plan)?)))
    }
}

impl Output for Faulty<dyn Output> {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Faulty(self.0.encoder(buffer)))
    }

    fn appender(&self, session: &Session, number: usize) -> Result<Box<dyn Appender + '_>> {
        reach("Output::appender")?;
        Ok(Box::new(Faulty(self.0.appender(session, number)?)))
    }
}

impl PageEncoder for Faulty<dyn PageEncoder + '_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        reach("PageEncoder::push")?;
        self.0.push(page, rejects)
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        reach("PageEncoder::finish")?;
        self.0.finish()
    }
}

impl Appender for Faulty<dyn Appender + '_> {
    fn append(&mut self, bytes: &[u8], note: Note) -> Result<()> {
        self.0.append(bytes, note)?;
        reach("Appender::append")
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        let receipt = self.0.finish()?;
        reach("Appender::finish").map(|()| receipt)
    }
}

/// An executor that fails on request.
#[bulk_plugin(executor, name = "faulty")]
struct FaultyExecutor;

impl ExecutorPlugin for FaultyExecutor {
    fn begin(&self, _: &Session, _: &InputPlan) -> Result<()> {
        reach("ExecutorPlugin::begin")
    }

    fn execute(&self, work: &Work<'_>) -> Result<()> {
        LocalExecutor.execute(work)?;
        reach("ExecutorPlugin::execute")
    }

    fn commit(&self, _: &Session) -> Result<()> {
        reach("ExecutorPlugin::commit")
    }
}
