//! What a declared type promises, and what new columns are declared as.

use bulk_core::{DecimalType, Type};
use bulk_plugin_sql::dialect::{Class, NewColumn, SqlType};

/// The most digits that survive a trip through a double.
const DOUBLE_DIGITS: u8 = 15;

const TIMESTAMP: Class = Class::Timestamp { zoned: false, digits: 9 };
pub(crate) const BINARY: Class = Class::Binary { max_bytes: None };

/// The type of a column that is declared as `declared`, and compares text by `collation`.
pub(crate) fn sql_type(declared: &str, collation: Option<&str>) -> SqlType {
    // Outside a strict table, the word `ANY` would turn text into numbers.
    let declared = if declared.eq_ignore_ascii_case("ANY") { "" } else { declared };
    let declaration = match collation.filter(|name| !name.eq_ignore_ascii_case("BINARY")) {
        Some(collation) => format!("{declared} COLLATE {}", crate::quote(collation)),
        None => declared.into(),
    };
    with_class(declaration, class(&declared.to_ascii_uppercase()))
}

pub(crate) fn with_class(declaration: String, class: Class) -> SqlType {
    let jdbc_name = match class {
        Class::Boolean | Class::Flag { .. } => "BOOLEAN",
        Class::Integer { .. } => "INTEGER",
        Class::Float | Class::Double => "DOUBLE",
        Class::Decimal { .. } | Class::Number => "NUMERIC",
        Class::Text { .. } => "VARCHAR",
        Class::Binary { .. } => "BLOB",
        Class::Date => "DATE",
        Class::Time { .. } => "TIME",
        Class::Timestamp { .. } => "TIMESTAMP",
        Class::Json | Class::Other => "OTHER",
    };
    SqlType { declaration, jdbc_name: jdbc_name.into(), class }
}

fn class(declared: &str) -> Class {
    let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    match declared {
        "DATE" => Class::Date,
        _ if has(&["BOOL"]) => Class::Flag { min: i64::MIN, max: i64::MAX },
        _ if has(&["TIMESTAMP", "DATETIME"]) => TIMESTAMP,
        _ if has(&["JSON"]) => Class::Json,
        _ if has(&["DECIMAL", "NUMERIC"]) => digits(declared).unwrap_or(Class::Number),
        _ if has(&["INTERVAL", "POINT"]) => Class::Other,
        _ if has(&["INT"]) => Class::LONG,
        _ if has(&["CHAR", "CLOB", "TEXT"]) => Class::TEXT,
        _ if has(&["BLOB", "BINARY", "BYTEA"]) => BINARY,
        _ if has(&["REAL", "FLOA", "DOUB"]) => Class::Double,
        _ => Class::Other,
    }
}

fn digits(declared: &str) -> Option<Class> {
    let inside = declared.split_once('(')?.1.split_once(')')?.0;
    let (precision, scale) = inside.split_once(',').unwrap_or((inside, "0"));
    Some(Class::Decimal {
        precision: precision.trim().parse().ok()?,
        scale: scale.trim().parse().ok()?,
    })
}

/// The declared type without its collation, in upper case.
fn bare(ty: &SqlType) -> String {
    ty.declaration.split(" COLLATE ").next().unwrap_or_default().to_ascii_uppercase()
}

/// Whether SQLite stores every value as it is given.
pub(crate) fn is_untyped(ty: &SqlType) -> bool {
    bare(ty).is_empty()
}

/// Whether SQLite turns text that looks like a number into one, by its rules of affinity.
pub(crate) fn makes_numbers(ty: &SqlType) -> bool {
    let declared = bare(ty);
    let keeps_text = ["CHAR", "CLOB", "TEXT", "BLOB"].iter().any(|word| declared.contains(word));
    declared.contains("INT") || !keeps_text && !declared.is_empty()
}

/// The class in which values of `ty` are written to a column with no type.
pub(crate) fn class_for(ty: Type) -> Class {
    let column = NewColumn { ty, source: None, same_dialect: false, is_key: false };
    class(&declare(column))
}

/// A type that has `TEXT` in its name keeps text as it is.
pub(crate) fn declare(column: NewColumn<'_>) -> String {
    match (column.source.map(|source| (source, source.class)), column.ty) {
        (Some((source, _)), _) if column.same_dialect => source.declaration.clone(),
        (Some((_, Class::Time { .. })), _) => "TIME".into(),
        (Some((_, Class::Decimal { .. } | Class::Number)), Type::String) => "DECIMAL_TEXT".into(),
        (_, Type::Decimal(DecimalType { precision, scale, padded })) => match padded {
            true if precision <= DOUBLE_DIGITS => format!("DECIMAL({precision},{scale})"),
            true => format!("DECIMAL_TEXT({precision},{scale})"),
            false => "DECIMAL_TEXT".into(),
        },
        (_, Type::Boolean) => "BOOLEAN".into(),
        (_, Type::Long) => "INTEGER".into(),
        (_, Type::Double) => "REAL".into(),
        (_, Type::String) => "TEXT".into(),
        (_, Type::Timestamp) => "TIMESTAMP".into(),
        (_, Type::Json) => "JSON_TEXT".into(),
        (_, Type::Date) => "DATE".into(),
        (_, Type::Binary) => "BLOB".into(),
    }
}
