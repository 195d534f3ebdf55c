//! The databases that are servers, under failures and beside other clients.

mod failures;
mod hooks;
mod mysql;
mod postgresql;
mod writers;

/// Makes a test of a function for each server, or for each server and each of the named loads.
macro_rules! for_engines {
    (@each $engine:ident, $kind:ident, $test:ident) => {
        #[test]
        fn $engine() {
            super::$test(&bulk_tests::Engine::$kind.lease());
        }
    };
    (@each $engine:ident, $kind:ident, $test:ident, $($load:ident),+) => {
        mod $engine {
            $(
                #[test]
                fn $load() {
                    let server = bulk_tests::Engine::$kind.lease();
                    super::super::$test(&server, super::super::$load(&server));
                }
            )+
        }
    };
    ($test:ident $(: $($load:ident),+)?) => {
        mod $test {
            super::for_engines!(@each postgresql, Postgresql, $test $($(, $load)+)?);
            super::for_engines!(@each mysql, Mysql, $test $($(, $load)+)?);
        }
    };
}
use for_engines;
