//! Gets instants into `TIMESTAMP` columns, which the server fills only from wall clocks.
//!
//! A block has them in UTC. They are exact under a pinned offset, but there the server's own SQL
//! would see the wrong wall clock in an instant of the other season.

use std::collections::BTreeSet;

use bulk_core::{Error, ErrorKind, Result};
use bulk_plugin_sql::dialect::{Class, Field, Load, TableName};

use super::{Transport, Wrapper, names, run};
use crate::{catalogue, clock, instants, qualified, types::Declared, upsert_clause, wire::Wire};

impl Transport {
    /// Writes a block in the open transaction, and leaves the session in its own `time_zone`.
    pub fn send(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        if !load.fields.iter().any(is_instant) {
            return self.write(wire, load, Shift::ToOwnZone);
        }
        let names: Vec<_> = load.fields.iter().map(|field| field.name.as_str()).collect();
        let has_rule = load.upsert.is_some_and(|clause| clause != upsert_clause(&names, &[]));
        let is_seen = has_rule || catalogue::computes(wire, load.table)?;
        match is_seen && has_seasons(wire)? {
            true => self.write_by_detour(wire, load),
            false => self.write_pinned(wire, load),
        }
    }

    fn write_pinned(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        let moves_text = load.fields.iter().any(is_timestamp_text) && has_seasons(wire)?;
        let offset = clock::pin(wire)?;
        self.write(wire, load, Shift::Pinned { offset, moves_text })?;
        clock::unpin(wire)
    }

    /// The rows go into a temporary table under a pinned offset, and from there in the session's
    /// zone. Where no such table may be made, they go as that zone's wall clocks.
    fn write_by_detour(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        // Under other names, the incoming columns leave the job's rule no ambiguity.
        let rename =
            |(at, field): (usize, &Field)| Field::new(format!("_bulk_{at}"), field.ty.clone());
        let fields: Vec<_> = load.fields.iter().enumerate().map(rename).collect();
        let columns = fields.iter().map(|it| format!("{} {}", it.name, it.ty.declaration));
        let table = &TableName { name: "_bulk_instants".into(), ..load.table.clone() };
        let (detour, columns) = (qualified(table), Vec::from_iter(columns).join(", "));
        let created = wire.execute(&format!(
            "CREATE TEMPORARY TABLE {detour} ({columns}, _bulk_place BIGINT AUTO_INCREMENT PRIMARY KEY)"
        ));
        if let Err(refusal) = created {
            check_wall_clocks(wire, load, refusal)?;
            return self.write(wire, load, Shift::ToOwnZone);
        }
        self.write_pinned(wire, Load { table, fields: &fields, upsert: None, ..load })?;
        let insert = format!(
            "INSERT INTO {} ({}) SELECT {} FROM {detour} ORDER BY _bulk_place {}",
            qualified(load.table),
            names(load.fields),
            names(&fields),
            load.upsert.unwrap_or_default()
        );
        run(wire, insert)?;
        wire.execute(&format!("DROP TEMPORARY TABLE {detour}"))
    }
}

/// What takes times to the wall clock of the session.
#[derive(Clone, Copy)]
pub(super) enum Shift {
    /// The session is in its own zone.
    ToOwnZone,
    Pinned {
        /// The seconds to add to a time in UTC.
        offset: i64,
        /// Whether text, which is in the session's own zone, may have another offset.
        moves_text: bool,
    },
}

impl Shift {
    pub fn wrapper(self, field: &Field) -> Wrapper {
        match self {
            Self::ToOwnZone if is_instant(field) => {
                Some(("CONVERT_TZ(", ", '+00:00', @@time_zone)".into()))
            }
            Self::Pinned { offset, .. } if is_instant(field) && offset != 0 => {
                Some(("", format!(" + INTERVAL {offset} SECOND")))
            }
            Self::Pinned { moves_text: true, .. } if is_timestamp_text(field) => {
                Some(("CONVERT_TZ(", ", @_bulk_zone, @@time_zone)".into()))
            }
            _ => None,
        }
    }
}

/// Fails, with the `refusal` of a temporary table, unless the block's wall clocks in the session's
/// zone lead back to its instants.
fn check_wall_clocks(wire: &mut Wire, load: Load<'_>, refusal: Error) -> Result<()> {
    if refusal.kind() != ErrorKind::Config {
        return Err(refusal);
    }
    let block = String::from_utf8_lossy(load.block);
    let cells = block.split_terminator('\n').flat_map(|line| line.split('\t').zip(load.fields));
    let times = cells.filter(|(_, field)| is_instant(field));
    // Clocks change on the minute.
    let minutes = times.filter_map(|(cell, _)| cell.get(.."YYYY-MM-DD hh:mm".len()));
    let strays = Vec::from_iter(BTreeSet::from_iter(minutes).into_iter().map(|minute| {
        let utc = format!("{minute}:01");
        let back = format!("CONVERT_TZ({}, @@time_zone, '+00:00')", instants::literal(&utc));
        format!("IF({back} = '{utc}', NULL, '{minute}')")
    }));
    for strays in strays.chunks(1000) {
        let [minute] = wire.row(&format!("SELECT COALESCE({}, '')", strays.join(", ")))?;
        if !minute.is_empty() {
            return Err(refusal.at(format_args!(
                "{minute} UTC is in the hour that repeats when the server's clocks go back, and is \
                 loaded exactly only by a user who has `CREATE TEMPORARY TABLES`"
            )));
        }
    }
    Ok(())
}

fn is_instant(field: &Field) -> bool {
    matches!(field.ty.class, Class::Timestamp { zoned: true, .. })
}

fn has_seasons(wire: &mut Wire) -> Result<bool> {
    Ok(clock::only_offset(wire, "@@time_zone")?.is_none())
}

/// Whether it is a `TIMESTAMP` whose text the job leaves to the server.
fn is_timestamp_text(field: &Field) -> bool {
    field.ty.class == Class::Other && Declared::new(&field.ty.declaration).name == "timestamp"
}
