//! The parameters of each request: every combination of the expanded values, for every page.

use bulk_core::{Error, PluginTask, Result};

use crate::braces;

/// The most requests that one run makes.
pub(crate) const MAX_REQUESTS: usize = 100_000;

#[derive(PluginTask)]
#[task(check = Self::check)]
pub(crate) struct Param {
    /// The parameter's name.
    name: String,
    /// Its value.
    value: Option<String>,
    /// Several values, in place of `value`.
    values: Option<Vec<String>>,
    /// Whether to make a request for each of `values`, or for each text that the braces in `value`
    /// stand for, as in `2024-{01,02}`.
    #[task(default)]
    expand: bool,
}

impl Param {
    fn check(&self) -> Result<()> {
        self.choices().map(drop)
    }

    /// The values that it has in each request of a round.
    fn choices(&self) -> Result<Vec<Vec<String>>> {
        let values = match (&self.value, &self.values) {
            (Some(value), _) if self.expand => braces::expand(value)
                .map_err(|why| Error::config(format_args!("cannot expand `value`: {why}")))?,
            (Some(value), _) => vec![value.clone()],
            (None, Some(values)) => values.clone(),
            (None, None) => return Err(Error::config("`value` or `values` is required")),
        };
        Ok(if self.expand { values.into_iter().map(|it| vec![it]).collect() } else { vec![values] })
    }
}

#[derive(Clone, PluginTask)]
pub(crate) struct Pager {
    /// The parameter that has the number of a page, or of its first row.
    from_param: String,
    /// The parameter that has the number of a page's last row.
    to_param: Option<String>,
    /// The first page's `from_param`.
    #[task(default = 0)]
    start: i64,
    /// How much `from_param` grows by.
    #[task(default = 1)]
    step: i64,
    /// How many pages are read.
    pages: usize,
    /// Whether pages may be left unread. If not, a last page whose `Link` header names a next one
    /// stops the job.
    #[task(default, operational)]
    partial: bool,
}

/// The requests of a run, which are numbered from 0.
pub(crate) struct Rounds {
    params: Vec<(String, Vec<Vec<String>>)>,
    pager: Option<Pager>,
    count: usize,
}

impl Rounds {
    pub(crate) fn new(params: &[Param], pager: Option<&Pager>) -> Result<Self> {
        let params = params.iter().map(|param| Ok((param.name.clone(), param.choices()?)));
        let params: Vec<_> = params.collect::<Result<_>>()?;
        let counts = params.iter().map(|(_, choices)| choices.len());
        let count = counts.fold(pager.map_or(1, |pager| pager.pages), usize::saturating_mul);
        if count > MAX_REQUESTS {
            return Err(Error::config("`params` and `pager` make more than 100,000 requests"));
        }
        Ok(Self { params, pager: pager.cloned(), count })
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Whether request `number` is for a page that the job takes to be the last.
    pub(crate) fn must_be_last(&self, number: usize) -> bool {
        self.pager.as_ref().is_some_and(|it| !it.partial && (number + 1).is_multiple_of(it.pages))
    }

    /// The parameters of request `number`. Pages vary fastest, and then the first parameter.
    pub(crate) fn pairs(&self, mut number: usize) -> Vec<(&str, String)> {
        let mut digit = |base: usize| {
            let digit = number % base;
            number /= base;
            digit
        };
        let page = self.pager.as_ref().map(|pager| (pager, digit(pager.pages)));
        let mut pairs = Vec::new();
        for (name, choices) in &self.params {
            pairs.extend(choices[digit(choices.len())].iter().map(|it| (&**name, it.clone())));
        }
        if let Some((Pager { from_param, to_param, start, step, .. }, page)) = page {
            let (start, step) = (i128::from(*start), i128::from(*step));
            let from = start + page as i128 * step;
            pairs.push((from_param, from.to_string()));
            pairs.extend(to_param.as_deref().map(|name| (name, (from + step - 1).to_string())));
        }
        pairs
    }
}
