//! The server's time zone.
//!
//! A `TIMESTAMP` travels as a wall clock in the session's zone, where the hour in which clocks go
//! back happens twice. Setting that zone to UTC would also move `NOW()` in the table's defaults.
//! So while rows are written it is [`pin`]ned to the offset that it has now. Reading never changes
//! it: see [`instants`](crate::instants).

use bulk_core::{Error, Result, page::Timestamp, time::Zone};

use crate::{string, wire::Wire};

/// Half a mean year, in seconds.
const SEASON: usize = 15_778_476;

/// The zone of `DATETIME` columns.
pub(crate) enum WallZone {
    /// The job names it.
    Named(Zone),
    /// The job says that it is not the server's.
    Unstated,
    Server,
}

pub(crate) fn now(wire: &mut Wire) -> Result<Timestamp> {
    let [seconds] = wire.row("SELECT UNIX_TIMESTAMP()")?;
    let now = seconds.parse().ok().and_then(|seconds| Timestamp::new(seconds, 0));
    now.ok_or_else(|| Error::config("the server's clock is outside the years 1970 to 9999"))
}

/// Fixes the session's offset from UTC, and returns it in seconds. `@_bulk_zone` keeps its own zone.
pub(crate) fn pin(wire: &mut Wire) -> Result<i64> {
    let offset = "TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())";
    let [minutes] = wire.row(&format!(
        "SET @_bulk_zone = @@time_zone; SET time_zone = CONCAT(IF({offset} < 0, '-', '+'), \
         ABS({offset}) DIV 60, ':', LPAD(ABS({offset}) MOD 60, 2, '0')); SELECT {offset}"
    ))?;
    Ok(minutes.parse::<i64>().map_err(Error::bug)? * 60)
}

/// Gives the session its own `time_zone` again, which hooks count on.
pub(crate) fn unpin(wire: &mut Wire) -> Result<()> {
    wire.execute("SET time_zone = @_bulk_zone")
}

/// The offset in seconds of the zone that the SQL `zone` gives, if it has had the same in every
/// January and July since 1970.
pub(crate) fn only_offset(wire: &mut Wire, zone: &str) -> Result<Option<i32>> {
    let instants = (14 * 86_400..=now(wire)?.seconds()).step_by(SEASON);
    let offsets = instants.map(|at| {
        format!(
            "TIMESTAMPDIFF(SECOND, '1970-01-01', CONVERT_TZ('1970-01-01' + INTERVAL {at} \
                 SECOND, '+00:00', {zone})) - {at}"
        )
    });
    let offsets = offsets.collect::<Vec<_>>().join(", ");
    let [least, most] = wire.row(&format!("SELECT LEAST({offsets}), GREATEST({offsets})"))?;
    Ok(least.parse().ok().filter(|_| least == most))
}

/// The zone that the server means by the `time_zone` called `name`.
///
/// Of its machine's zone it tells only an abbreviation, and `CST` is Chicago or Shanghai. Then the
/// zone is known only if it has only one offset.
pub(crate) fn server_zone(wire: &mut Wire, name: &str) -> Result<Zone> {
    let [abbreviation] = wire.row("SELECT @@system_time_zone")?;
    let fixed = only_offset(wire, &string(name))?.map(|seconds| {
        let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
        format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    });
    name.parse().or_else(|_| fixed.unwrap_or_default().parse()).map_err(|_| {
        Error::config(format_args!(
            "the server calls its time zone {:?}, which does not say when its clocks change; name \
             the zone of its DATETIME columns, as in `options: {{serverTimezone: Europe/Paris}}`",
            if name == "SYSTEM" { &abbreviation } else { name }
        ))
    })
}
