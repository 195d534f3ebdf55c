//! Choosing objects by when they were written: `use_modified_time`.
//!
//! An object's time is when its upload began, so it may appear after a run whose watermark has passed
//! it. With `-c` the first watermark therefore stays as a floor, and above that the memory of files
//! decides.

use std::time::SystemTime;

use bulk_core::{
    Error, Result, Session,
    config::FromText,
    plugin::{Data, Diff, InputRequest, Listing, LoadedFile},
    time::machine_is_in_utc,
};
use bulk_plugin_storage::{Found, ListingOptions, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The time from which objects are new.
#[derive(Clone, Copy, Debug)]
pub struct Watermark {
    time: Timestamp,
    ends_in_z: bool,
}

impl FromText for Watermark {
    const EXPECTED: &'static str = "a time such as 2024-01-02T03:04:05.000Z";

    fn from_text(text: &str) -> Result<Self, String> {
        let time = text.parse().map_err(|_| format!("expected {}", Self::EXPECTED))?;
        Ok(Self { time, ends_in_z: text.ends_with('Z') })
    }
}

/// What a run leaves for the next. Times are seconds since 1970.
#[derive(Default, Serialize, Deserialize)]
struct Mark {
    watermark: i64,
    floor: Option<i64>,
    last_path: Option<String>,
    files: Data,
}

pub(super) fn select(
    since: Option<Watermark>,
    options: &ListingOptions,
    session: &Session,
    request: &InputRequest<'_>,
    store: &dyn Store,
    mut found: Vec<Found>,
) -> Result<Listing> {
    let seconds = since.map(|since| since.time.as_second());
    let earlier = request.memory.read::<Option<Mark>>().ok().flatten();
    let mark = match earlier.filter(|mark| Some(mark.watermark) == seconds) {
        Some(mark) => mark,
        None if since.is_some_and(|since| since.ends_in_z) && !machine_is_in_utc() => {
            return Err(Error::config(
                "Embulk reads and writes `last_modified_time` in the machine's zone, which is not \
                 UTC here; replace its Z with the offset that is meant, such as +09:00 or +00:00",
            ));
        }
        None => Mark { floor: seconds, ..Mark::default() },
    };
    // Stores keep whole seconds.
    let (watermark, has_only_time) =
        (session.time().seconds(), !request.remember && session.keeps_cursor());
    let age = |time: SystemTime| Timestamp::try_from(time).map_or(i64::MAX, Timestamp::as_second);
    found.retain(|it| {
        Some(age(it.modified)) >= mark.floor && (!has_only_time || age(it.modified) < watermark)
    });
    let mut wanted = 0;
    for file in &found {
        wanted += usize::from(options.matches(&file.entry.path)?);
    }
    let (options, request) =
        (options.by_time(mark.last_path), InputRequest { memory: &mark.files, ..*request });
    let listing = options.select(session, &request, store, found)?;
    if has_only_time && listing.has_cursor && listing.tasks.iter().flatten().count() < wanted {
        return Err(Error::config(
            "`last_modified_time` would pass the objects that this run leaves for a later one; \
             keep the cursor with -c, or remove `total_file_count_limit` and `min_file_age`",
        ));
    }
    let mark = Mark { watermark, floor: mark.floor, last_path: None, files: listing.data.clone() };
    Ok(Listing { data: Data::new(listing.has_cursor.then_some(mark))?, ..listing })
}

pub(super) fn next_diff(listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
    let Some(mark) = listing.read::<Option<Mark>>()? else { return Ok(Diff::default()) };
    let Diff { options, memory: files } = bulk_plugin_storage::next_diff(&mark.files, loaded)?;
    let last_path = options.get("last_path").and_then(|it| it.as_str()).map(str::to_owned);
    let time = Timestamp::from_second(mark.watermark).map_err(Error::bug)?;
    let zone = if machine_is_in_utc() { "Z" } else { "+00:00" };
    let text = format!("{}.000{zone}", time.strftime("%Y-%m-%dT%H:%M:%S"));
    Ok(Diff {
        options: [("last_modified_time".to_owned(), text.into())].into_iter().collect(),
        memory: Data::new(Mark { last_path, files, ..mark })?,
    })
}
