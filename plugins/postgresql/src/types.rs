//! PostgreSQL's types, and how the values of each travel.

use bulk_core::Type;
use bulk_plugin_sql::dialect::{Class, NewColumn, SqlType};
use serde::Deserialize;
use tokio_postgres::types::Type as Pg;

/// A type as the catalogue describes it. A domain is given as the type beneath it.
#[derive(Debug, Deserialize)]
pub(crate) struct Described {
    oid: u32,
    /// The length, the digits or the like, packed as the type packs them, or -1.
    modifier: i32,
    declaration: String,
    is_enum: bool,
    is_array: bool,
}

impl Described {
    pub fn sql_type(self, money: &Money) -> SqlType {
        let (jdbc_name, class) = match Pg::from_oid(self.oid) {
            _ if self.is_enum => ("VARCHAR", Class::TEXT),
            _ if self.is_array => ("ARRAY", Class::Other),
            Some(ty) => built_in(&ty, self.modifier, money),
            None => ("OTHER", Class::Other),
        };
        SqlType { declaration: self.declaration, jdbc_name: jdbc_name.into(), class }
    }
}

/// The JDBC name and the class of one of the server's own types.
pub(crate) fn built_in(ty: &Pg, modifier: i32, money: &Money) -> (&'static str, Class) {
    let integer = |min: i32, max: u32| Class::Integer { min: min.into(), max: max.into() };
    let digits = u8::try_from(modifier).unwrap_or(6);
    // The modifier of these types counts the four bytes of a value's header.
    let size = u32::try_from(modifier - 4).ok();
    let text = Class::Text { max_chars: size.map(u64::from) };
    match *ty {
        Pg::BOOL => ("BIT", Class::Boolean),
        Pg::BIT => ("BIT", if modifier == 1 { Class::Boolean } else { Class::Other }),
        Pg::INT2 => ("SMALLINT", integer(i16::MIN.into(), 0x7fff)),
        Pg::INT4 => ("INTEGER", integer(i32::MIN, 0x7fff_ffff)),
        Pg::INT8 => ("BIGINT", Class::LONG),
        Pg::OID => ("BIGINT", integer(0, u32::MAX)),
        Pg::FLOAT4 => ("REAL", Class::Float),
        Pg::FLOAT8 => ("DOUBLE", Class::Double),
        Pg::MONEY => ("DOUBLE", Class::Decimal { precision: 19, scale: money.scale.into() }),
        Pg::NUMERIC => ("NUMERIC", size.map_or(Class::Number, decimal)),
        Pg::BPCHAR => ("CHAR", text),
        Pg::VARCHAR | Pg::TEXT | Pg::NAME => ("VARCHAR", text),
        Pg::BYTEA => ("BINARY", Class::Binary { max_bytes: None }),
        Pg::DATE => ("DATE", Class::Date),
        Pg::TIME => ("TIME", Class::Time { digits }),
        Pg::TIMETZ => ("TIME", Class::Other),
        Pg::TIMESTAMP => ("TIMESTAMP", Class::Timestamp { zoned: false, digits }),
        Pg::TIMESTAMPTZ => ("TIMESTAMP", Class::Timestamp { zoned: true, digits }),
        Pg::JSON | Pg::JSONB => ("OTHER", Class::Json),
        _ => ("OTHER", Class::Other),
    }
}

/// The precision is the high half, and the scale the low 11 bits, with a sign.
fn decimal(packed: u32) -> Class {
    Class::Decimal { precision: (packed >> 16) as u16, scale: (packed << 5) as i16 >> 5 }
}

/// The type alone, from a declaration that may have a collation.
pub(crate) fn without_collation(declaration: &str) -> &str {
    declaration.split_once(" COLLATE ").map_or(declaration, |(ty, _)| ty)
}

/// The type for a new column whose source has no type that this server knows.
pub(crate) fn usual(column: NewColumn<'_>) -> String {
    let name = match (column.ty, column.source.map(|source| source.class)) {
        (Type::String, Some(Class::Number | Class::Decimal { .. })) => "NUMERIC",
        (Type::Timestamp, Some(Class::Time { .. })) => "TIME",
        (Type::Decimal(ty), _) if ty.padded => {
            return format!("NUMERIC({},{})", ty.precision, ty.scale);
        }
        (Type::Decimal(_), _) => "NUMERIC",
        (Type::Boolean, _) => "BOOLEAN",
        (Type::Long, _) => "BIGINT",
        (Type::Double, _) => "DOUBLE PRECISION",
        (Type::String, _) => "TEXT",
        (Type::Timestamp, _) => "TIMESTAMP WITH TIME ZONE",
        // `json` has no equality.
        (Type::Json, _) if column.is_key => "JSONB",
        (Type::Json, _) => "JSON",
        (Type::Date, _) => "DATE",
        (Type::Binary, _) => "BYTEA",
    };
    name.into()
}

/// How the server's locale writes `money`.
#[derive(Clone, Debug)]
pub(crate) struct Money {
    pub scale: u8,
    pub point: String,
}

impl Money {
    /// From how the server prints zero, such as `$0.00` or `0,00 €`.
    pub fn from_zero(zero: &str) -> Self {
        let parts: Vec<_> = zero.split('0').collect();
        let scale = parts.len().saturating_sub(2) as u8;
        Self { scale, point: parts.get(1).filter(|_| scale > 0).unwrap_or(&".").to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numeric_modifier_may_hold_a_negative_scale() {
        let class = |modifier| built_in(&Pg::NUMERIC, modifier, &Money::from_zero("$0.00")).1;
        assert_eq!(class(786_438), Class::Decimal { precision: 12, scale: 2 });
        assert_eq!(class(329_730), Class::Decimal { precision: 5, scale: -2 });
        assert_eq!(class(-1), Class::Number);
    }

    #[test]
    fn money_follows_the_locale() {
        for (zero, scale, point) in [("$0.00", 2, "."), ("0,00 €", 2, ","), ("￥0", 0, ".")] {
            let money = Money::from_zero(zero);
            assert_eq!((money.scale, money.point.as_str()), (scale, point));
        }
    }
}
