//! Which field of a file each column takes, by its position or by its name in the header.

use std::collections::HashSet;

use bulk_core::{BadValue, Error, Result, config::did_you_mean};

use super::{
    MatchBy,
    dialect::Dialect,
    explain,
    format::Rules,
    header::{Heading, Top, names, positions},
};

/// Where the columns are in a file's records.
pub(super) struct Binding {
    /// How many fields a record has.
    pub(super) width: usize,
    /// Each column's field, unless the file lacks it.
    pub(super) fields: Vec<Option<usize>>,
}

impl Heading {
    /// Places the columns, which are called `wanted`, in the file that starts with `top`.
    pub(super) fn bind(&self, top: &Top, wanted: &[String], rules: &Rules) -> Result<Binding> {
        let in_order =
            Binding { width: wanted.len(), fields: (0..wanted.len()).map(Some).collect() };
        if self.match_by == MatchBy::Header {
            let Some(found) = top.names(self.charset)? else { return Ok(in_order) };
            return self.bind_by_name(top, wanted, &found, rules);
        }
        let found = top.header.as_ref().and_then(|header| header.values.as_ref());
        let found = found.map(names).unwrap_or_default();
        let fields = positions(wanted, &found);
        let named = fields.iter().flatten().count();
        let is_moved =
            |(column, field): (usize, &Option<usize>)| field.is_some_and(|it| it != column);
        if rules.allow_optional && found.len() == 1 {
            // Each record would load whole into the first column.
            self.check_delimiter(&found[0], &top.dialect)?;
        }
        let moved = fields.iter().enumerate().filter(|&it| is_moved(it)).count();
        if rules.allow_optional && named > 1 && named == found.len() && moved > 0 {
            Ok(Binding { width: named, fields })
        } else if let Some(lacked) = fields.iter().position(Option::is_none)
            && moved > 1
            && (found.len() >= wanted.len() || rules.allow_optional)
        {
            Err(Error::data(format_args!(
                "the header has {moved} of the job's columns at other positions, and no column \
                 {:?}; call the columns as the header does, and set `match_by: header`",
                wanted[lacked]
            )))
        } else if named < wanted.len() || moved == 0 {
            Ok(in_order)
        } else if found.len() == wanted.len() {
            Ok(Binding { fields, ..in_order })
        } else {
            Err(Error::data(
                "the header has the job's columns at other positions, among other names; \
                 set `match_by: header` to match them by name",
            ))
        }
    }

    /// Fails if a header of the one field `name` is the job's names with another delimiter.
    fn check_delimiter(&self, name: &str, dialect: &Dialect) -> Result<()> {
        let is_named = || name.to_lowercase().starts_with(&self.names[0].to_lowercase());
        let fits =
            |count| count > 1 && (self.names.is_empty() || count == self.names.len() && is_named());
        explain::other_delimiter(name.as_bytes(), dialect, fits).map_or(Ok(()), |advice| {
            Err(Error::data(format_args!("the header has only one field{advice}")))
        })
    }

    fn bind_by_name(
        &self,
        top: &Top,
        wanted: &[String],
        found: &[String],
        rules: &Rules,
    ) -> Result<Binding> {
        let fields = positions(wanted, found);
        if let ([name], []) = (found, self.names.as_slice()) {
            self.check_delimiter(name, &top.dialect)?;
        }
        let required = &fields[..self.names.len()];
        let lacks_all = required.iter().all(Option::is_none);
        let lacked = required.iter().position(Option::is_none);
        if let Some(lacked) = lacked.filter(|_| lacks_all || !rules.allow_optional) {
            let name = &wanted[lacked];
            let near = did_you_mean(name, found.iter().map(String::as_str).filter(is_printable));
            let advice = match explain::other_delimiter(
                found.concat().as_bytes(),
                &top.dialect,
                |n| n > 1,
            ) {
                Some(advice) if found.len() == 1 => advice,
                _ if !near.is_empty() => near,
                _ if lacks_all => {
                    "; set `skip_header_lines` to the line number of the header".into()
                }
                _ => "; set `allow_optional_columns: true` to load it as null".into(),
            };
            return Err(Error::data(format_args!("the header has no column {name:?}{advice}")));
        }
        if fields.iter().flatten().count() < found.len() && !rules.allow_extra {
            let taken: HashSet<_> = fields.iter().flatten().collect();
            let new = (0..found.len()).find(|field| !taken.contains(field)).unwrap_or_default();
            let reason = "the header has a column that the job lacks; add it to `columns`, \
                          or set `allow_extra_columns: true`";
            return Err(Error::data(BadValue::new(&found[new], reason)));
        }
        Ok(Binding { width: found.len(), fields })
    }
}

fn is_printable(name: &&str) -> bool {
    !name.contains(char::is_control)
}
