//! `bulk preview`.

use std::iter;

use bulk_core::{
    Error, JobInput, Preview, Result, Schema, Session, Type,
    convert::{Notation, TextWriter},
    page::Values,
    printable,
    tables::Tables,
};
use clap::Args;
use unicode_width::UnicodeWidthStr;

use super::print;
use crate::{Context, job::JobArguments};

/// Show the first rows that a job would load, and change nothing
#[derive(Args)]
pub struct PreviewCommand {
    #[command(flatten)]
    job: JobArguments,
    /// Give each value a line of its own
    #[arg(short = 'G', long)]
    vertical: bool,
}

/// The text of each value in a row, unless it is null.
type Row = Vec<Option<String>>;

impl PreviewCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let mut file = self.job.read(context)?;
        let tables = Tables::load(&file, &context.registry)?;
        let tables = tables.map(|tables| tables.list(&Session::default())).transpose()?;
        if let Some((table, job)) = tables.into_iter().flatten().next() {
            tracing::info!("the first table is {:?}", table.name);
            file = job;
        }
        let job = JobInput::load(&file, &context.registry)?;
        job.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let Preview { schema, pages } = Preview::read(&job, &Session::default())?;
        if pages.is_empty() && job.preview_sample_rows > 0 {
            return Err(Error::data("there are no rows to show; check `in` and the filters"));
        }
        let mut rows = Vec::new();
        for page in &pages {
            let columns = page.columns().iter().map(|values| self.texts(values));
            let columns = columns.collect::<Result<Vec<_>>>()?;
            rows.extend(
                (0..page.rows()).map(|at| columns.iter().map(|it| it[at].clone()).collect()),
            );
        }
        print(&if self.vertical { list(&schema, &rows) } else { table(&schema, &rows) })
    }

    fn texts(&self, values: &Values) -> Result<Vec<Option<String>>> {
        let (format, zone) = if self.vertical { ("%FT%T.%9N", "Z") } else { ("%F %T.%9N", " UTC") };
        let default_timestamp_format = Some(format.parse().map_err(Error::bug)?);
        let notation = Notation { default_timestamp_format, ..Notation::default() };
        let show = |text: &str| match values.ty() {
            Type::Long if !self.vertical => grouped(text),
            Type::Timestamp => {
                format!("{}{zone}", text.trim_end_matches("000").trim_end_matches('.'))
            }
            _ => printable(text),
        };
        let texts = TextWriter::new(values.ty(), &notation).write(values);
        Ok(texts.iter().map(|text| Some(show(&String::from_utf8_lossy(&text?)))).collect())
    }
}

/// A whole number with commas between its thousands.
fn grouped(number: &str) -> String {
    let digits = number.trim_start_matches('-');
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}", &number[..number.len() - digits.len()], groups.collect::<Vec<_>>().join(","))
}

fn right_aligned(text: &str, width: usize) -> String {
    " ".repeat(width - text.width()) + text
}

fn table(schema: &Schema, rows: &[Row]) -> String {
    let heading = |it: &bulk_core::Column| Some(format!("{}:{}", printable(&it.name), it.ty));
    let header: Row = schema.iter().map(heading).collect();
    let width = |column: usize| {
        let cells = iter::once(&header).chain(rows).filter_map(|row| row[column].as_deref());
        cells.map(str::width).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..schema.len()).map(width).collect();
    let rule: String = widths.iter().map(|width| format!("+{}", "-".repeat(width + 2))).collect();
    let line = |row: &Row| {
        let cell = |(text, width): (&Option<String>, &usize)| {
            format!("| {} ", right_aligned(text.as_deref().unwrap_or_default(), *width))
        };
        row.iter().zip(&widths).map(cell).collect::<String>() + "|\n"
    };
    let body: String = rows.iter().map(line).collect();
    format!("{rule}+\n{}{rule}+\n{body}{rule}+\n", line(&header))
}

fn list(schema: &Schema, rows: &[Row]) -> String {
    let labels: Vec<_> = schema.iter().map(|it| (printable(&it.name), it.ty.name())).collect();
    let names = labels.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    let types = labels.iter().map(|(_, ty)| ty.len()).max().unwrap_or(0);
    let (stars, mut text) = ("*".repeat(27), String::new());
    for (number, row) in rows.iter().enumerate() {
        text += &format!("{stars} {number} {stars}\n");
        for ((name, ty), value) in labels.iter().zip(row) {
            let (name, value) = (right_aligned(name, names), value.as_deref().unwrap_or("null"));
            text += &format!("{name} ({ty:>types$}) : {value}\n");
        }
    }
    text
}
