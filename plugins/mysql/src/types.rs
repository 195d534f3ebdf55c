//! The server's column types, and how their values travel.

use bulk_core::Type;
use bulk_plugin_sql::dialect::{Class, Field, NewColumn, SqlType};
use mysql_async::{
    Column,
    consts::{ColumnFlags, ColumnType},
};

/// The number of the character set that stands for bytes.
const BINARY: u16 = 63;

/// An integer of 64 bits with no sign.
const UNSIGNED_LONG: Class = Class::Decimal { precision: 20, scale: 0 };

/// The parts of a declaration such as `decimal(10,2) unsigned` or `enum('a') COLLATE latin1_bin`.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub name: &'a str,
    /// What is in the parentheses.
    arguments: &'a str,
    pub is_unsigned: bool,
    pub collation: Option<&'a str>,
}

impl<'a> Declared<'a> {
    pub fn new(declaration: &'a str) -> Self {
        let (name, rest) =
            declaration.split_at(declaration.find(['(', ' ']).unwrap_or(declaration.len()));
        let parts = rest.strip_prefix('(').and_then(|rest| rest.rsplit_once(')'));
        let (arguments, rest) = parts.unwrap_or(("", rest));
        let collation = rest.split_once(" COLLATE ").map(|(_, collation)| collation);
        Self { name, arguments, is_unsigned: rest.contains("unsigned"), collation }
    }

    /// One of the numbers in the parentheses.
    pub fn number<T: std::str::FromStr>(self, at: usize) -> Option<T> {
        self.arguments.split(',').nth(at)?.parse().ok()
    }

    pub fn charset(self) -> Option<&'a str> {
        self.collation?.split('_').next()
    }

    /// The most bytes in a `TEXT` or a `BLOB` of any size.
    pub fn max_bytes(self) -> Option<u64> {
        match self.name.strip_suffix("text").or(self.name.strip_suffix("blob"))? {
            "tiny" => Some(0xff),
            "" => Some(0xffff),
            "medium" => Some(0xff_ffff),
            _ => None,
        }
    }

    /// The labels of an `ENUM` or a `SET`.
    pub fn labels(self) -> Vec<String> {
        let (mut labels, mut letters) = (Vec::new(), self.arguments.chars().peekable());
        while letters.any(|letter| letter == '\'') {
            let mut label = String::new();
            while let Some(letter) = letters.next() {
                label.push(match letter {
                    '\'' if letters.next_if_eq(&'\'').is_none() => break,
                    '\\' => letters.next().map_or('\\', unescape),
                    letter => letter,
                });
            }
            labels.push(label);
        }
        labels
    }

    fn integer(self, bits: u32) -> Class {
        match (self.is_unsigned || self.name == "bit", bits) {
            (true, 64..) => UNSIGNED_LONG,
            (true, _) => Class::Integer { min: 0, max: i64::MAX >> (63 - bits) },
            (false, _) => {
                Class::Integer { min: i64::MIN >> (64 - bits), max: i64::MAX >> (64 - bits) }
            }
        }
    }

    /// The class, and the name that JDBC has for the type.
    fn classify(self) -> (Class, &'static str) {
        let digits = self.number(0).unwrap_or(0);
        let flag = |class| match class {
            Class::Integer { min, max } => (Class::Flag { min, max }, "BIT"),
            other => (other, "BIT"),
        };
        match self.name {
            "tinyint" if self.arguments == "1" => flag(self.integer(8)),
            "bit" if self.arguments == "1" => flag(self.integer(1)),
            "bit" => (self.integer(digits.into()), "BIT"),
            "tinyint" => (self.integer(8), "TINYINT"),
            "smallint" => (self.integer(16), "SMALLINT"),
            "mediumint" => (self.integer(24), "INTEGER"),
            "int" => (self.integer(32), "INTEGER"),
            "bigint" => (self.integer(64), "BIGINT"),
            "float" => (Class::Float, "REAL"),
            "double" => (Class::Double, "DOUBLE"),
            "decimal" => (self.decimal().unwrap_or(Class::Number), "DECIMAL"),
            "date" | "year" => (Class::Date, "DATE"),
            "time" => (Class::Time { digits }, "TIME"),
            "datetime" => (Class::Timestamp { zoned: false, digits }, "TIMESTAMP"),
            "timestamp" => (Class::Timestamp { zoned: true, digits }, "TIMESTAMP"),
            "json" => (Class::Json, "OTHER"),
            "char" => (Class::Text { max_chars: self.number(0) }, "CHAR"),
            "varchar" => (Class::Text { max_chars: self.number(0) }, "VARCHAR"),
            "enum" | "set" => (Class::TEXT, "CHAR"),
            "uuid" | "inet4" | "inet6" => (Class::Other, "CHAR"),
            "tinytext" => (Class::TEXT, "VARCHAR"),
            "text" | "mediumtext" | "longtext" => (Class::TEXT, "LONGVARCHAR"),
            "binary" => (Class::Binary { max_bytes: self.number(0) }, "BINARY"),
            "varbinary" => (Class::Binary { max_bytes: self.number(0) }, "VARBINARY"),
            // Blobs, and geometries and vectors in the form that they are stored in.
            _ => (Class::Binary { max_bytes: self.max_bytes() }, "LONGVARBINARY"),
        }
    }

    fn decimal(self) -> Option<Class> {
        Some(Class::Decimal { precision: self.number(0)?, scale: self.number(1)? })
    }
}

/// What a letter means after a backslash.
pub(crate) fn unescape(letter: char) -> char {
    match letter {
        '0' => '\0',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        letter => letter,
    }
}

/// The type that the catalogue spells as `column_type`.
pub(crate) fn of_catalogue(column_type: &str, collation: &str) -> SqlType {
    let declared = Declared::new(column_type);
    let (class, jdbc_name) = declared.classify();
    let declaration = match (declared.name, collation) {
        // Otherwise an older server makes it NOT NULL, and stores the time of day for a NULL.
        ("timestamp", _) => format!("{column_type} NULL"),
        (_, "" | "binary") => column_type.into(),
        _ => format!("{column_type} COLLATE {collation}"),
    };
    SqlType { declaration, jdbc_name: jdbc_name.into(), class }
}

/// The type of a result's column, as far as the protocol tells it.
pub(crate) fn of_result(column: &Column) -> SqlType {
    use ColumnType::*;
    let (length, decimals) = (column.column_length(), u32::from(column.decimals()));
    let is_unsigned = column.flags().contains(ColumnFlags::UNSIGNED_FLAG);
    let number = |name: &str| format!("{name}{}", if is_unsigned { " unsigned" } else { "" });
    let clock = |name: &str| format!("{name}({})", decimals.min(6));
    let spelled = match column.column_type() {
        MYSQL_TYPE_TINY if length == 1 => number("tinyint(1)"),
        MYSQL_TYPE_TINY => number("tinyint"),
        MYSQL_TYPE_SHORT => number("smallint"),
        MYSQL_TYPE_INT24 => number("mediumint"),
        MYSQL_TYPE_LONG => number("int"),
        MYSQL_TYPE_LONGLONG => number("bigint"),
        MYSQL_TYPE_BIT => format!("bit({})", length.clamp(1, 64)),
        MYSQL_TYPE_FLOAT => "float".into(),
        MYSQL_TYPE_DOUBLE => "double".into(),
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => {
            let marks = u32::from(decimals > 0) + u32::from(!is_unsigned);
            format!(
                "decimal({},{decimals})",
                length.saturating_sub(marks).clamp(decimals.clamp(1, 65), 65)
            )
        }
        MYSQL_TYPE_YEAR => "year".into(),
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => "date".into(),
        MYSQL_TYPE_TIME => clock("time"),
        MYSQL_TYPE_DATETIME => clock("datetime"),
        MYSQL_TYPE_TIMESTAMP => clock("timestamp"),
        MYSQL_TYPE_JSON => "json".into(),
        MYSQL_TYPE_NULL => "text".into(),
        kind => string_type(kind, length, column.character_set() == BINARY),
    };
    of_catalogue(&spelled, "")
}

/// `length` is in bytes, of which a character has up to four.
fn string_type(kind: ColumnType, length: u32, is_binary: bool) -> String {
    match (kind, is_binary, length) {
        (ColumnType::MYSQL_TYPE_STRING, true, ..=255) => format!("binary({length})"),
        (ColumnType::MYSQL_TYPE_STRING, false, ..=1020) => format!("char({})", length / 4),
        (ColumnType::MYSQL_TYPE_VAR_STRING, true, ..=4096) => format!("varbinary({length})"),
        (ColumnType::MYSQL_TYPE_VAR_STRING, false, ..=4096) => format!("varchar({})", length / 4),
        (_, true, _) => "longblob".into(),
        (_, false, _) => "longtext".into(),
    }
}

/// The class in which `values` are written to a column of type `ty`.
pub(crate) fn class_for(ty: &SqlType, values: Type) -> Class {
    let declared = Declared::new(&ty.declaration);
    match declared.name {
        "year" if !matches!(values, Type::Date | Type::Timestamp) => {
            Class::Integer { min: 1901, max: 2155 }
        }
        // The server rounds to their digits, and does not warn.
        "float" | "double" => declared.decimal().unwrap_or(ty.class),
        _ => ty.class,
    }
}

/// The types that a job's JDBC properties have read as plain integers.
#[derive(Clone, Copy)]
pub(crate) struct AsNumbers {
    /// `TINYINT(1)`.
    pub flags: bool,
    pub years: bool,
}

impl AsNumbers {
    pub fn apply(self, fields: &mut [Field]) {
        for Field { ty, .. } in fields {
            let (class, jdbc_name) = match (Declared::new(&ty.declaration).name, ty.class) {
                ("tinyint", Class::Flag { min, max }) if self.flags => {
                    (Class::Integer { min, max }, "TINYINT")
                }
                ("year", _) if self.years => (Class::Integer { min: 0, max: 2155 }, "SMALLINT"),
                _ => continue,
            };
            (ty.class, ty.jdbc_name) = (class, jdbc_name.into());
        }
    }
}

/// What one server differs in from another.
pub(crate) struct Flavor {
    pub is_mariadb: bool,
    /// The last second since 1970 that a `TIMESTAMP` holds.
    pub last_timestamp: i64,
    /// Whether the database's own character set holds every character.
    is_unicode: bool,
}

impl Flavor {
    pub fn new(version: &str, charset: &str) -> Self {
        let is_mariadb = version.contains("MariaDB");
        let release: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
        let is_extended = is_mariadb && release[..] >= [11, 5][..];
        let last_timestamp = if is_extended { u32::MAX.into() } else { i32::MAX.into() };
        Self { is_mariadb, last_timestamp, is_unicode: charset == "utf8mb4" }
    }

    /// The type for values that have none of this server's.
    pub fn declare(&self, column: NewColumn<'_>) -> String {
        let source = column.source.map(|source| source.class);
        let text = |name: &str| match self.is_unicode {
            true => name.to_owned(),
            false => format!("{name} CHARACTER SET utf8mb4"),
        };
        match (column.ty, source) {
            (Type::Boolean, _) => "BOOLEAN".into(),
            (Type::Long, _) => "BIGINT".into(),
            (Type::Double, _) => "DOUBLE".into(),
            (Type::Decimal(ty), _) if ty.scale <= 30 => {
                format!("DECIMAL({},{})", ty.precision, ty.scale)
            }
            (
                Type::String,
                Some(Class::Decimal { precision: digits @ ..=65, scale: scale @ 0..=30 }),
            ) if scale.cast_unsigned() <= digits => {
                format!("DECIMAL({digits},{scale})")
            }
            (Type::Date, _) => "DATE".into(),
            (Type::Timestamp, Some(Class::Time { .. })) => "TIME(6)".into(),
            // A `TIMESTAMP` ends in 2038.
            (Type::Timestamp, _) => "DATETIME(6)".into(),
            (Type::Binary, _) if column.is_key => "VARBINARY(1020)".into(),
            (Type::Binary, _) => "LONGBLOB".into(),
            // Keys that differ only in case, accents or final spaces must stay apart.
            _ if column.is_key => {
                let collation = if self.is_mariadb { "nopad_bin" } else { "0900_bin" };
                format!("VARCHAR(255) COLLATE utf8mb4_{collation}")
            }
            (_, None | Some(Class::Text { max_chars: Some(..=16_383) })) => text("TEXT"),
            _ => text("LONGTEXT"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_have_the_ranges_of_their_widths() {
        let class = |spelled| of_catalogue(spelled, "").class;
        assert_eq!(class("mediumint(9)"), Class::Integer { min: -8_388_608, max: 8_388_607 });
        assert_eq!(class("int unsigned zerofill"), Class::Integer { min: 0, max: 4_294_967_295 });
        assert_eq!(class("tinyint(1)"), Class::Flag { min: -128, max: 127 });
        assert_eq!(class("bit(63)"), Class::Integer { min: 0, max: i64::MAX });
        assert_eq!(class("bigint(20)"), Class::LONG);
        assert_eq!(class("bit(64)"), UNSIGNED_LONG);
    }

    #[test]
    fn labels_may_look_like_syntax() {
        let declared =
            Declared::new(r"enum('it''s','a,b) unsigned','','c\\d\n') COLLATE latin1_bin");
        assert_eq!(declared.labels(), ["it's", "a,b) unsigned", "", "c\\d\n"]);
        assert_eq!((declared.is_unsigned, declared.charset()), (false, Some("latin1")));
    }
}
